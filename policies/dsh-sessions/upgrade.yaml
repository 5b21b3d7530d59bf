# A later release converts an older log on opening it, and is much stricter than the release that wrote it: it
# refuses many logs that are not damaged. The file is then left as it was. The order rules, T-01 to T-10, apply as
# well. The repairs of these obstacles run only under `--upgrade`, since the log's own release needs none of them.

constants:
  descriptor_version: 3
  old_descriptor_version: 2

views:
  upgrades_strictly:
    description: Up to format 2, the upgrade takes only what DSH's own releases wrote.
    value: is_converted && version <= 2

  chunk_types:
    description: The types of row that hold streamed tokens in this format.
    value: "version <= 1 ? ['assistant/chunk'] + packed_types : []"

  output_blocks:
    description: The blocks that a tool returned; none for any other event.
    value: "event.key == 'tool/result' ? list_at(result, 'content') : []"

  can_raise_descriptor:
    description: Whether a descriptor differs from one that the upgrade takes only in its version.
    value: >-
      field('version') == constants.old_descriptor_version && !event.torn
      && misfit(data, constants.released_data['subagent/descriptor']) == null

  own_sources:
    description: The sources in this event whose kind a plugin made up.
    for: range(size(messages))
    as: index
    let:
      origin: messages[index].?source.orValue(null)
      as_plugin: "origin.merge({'kind': 'plugin', 'plugin': origin.kind})"
    when: has_text(origin, 'kind') && !(origin.kind in constants.released_sources)
    value:
      kind: origin.kind
      keys: source_keys(index)
      has_other_name: origin.?plugin.orValue(origin.kind) != origin.kind
      has_own_keys: misfit(as_plugin, constants.released_sources) != null || plugin_source_fault(as_plugin) != null

rules:
  - code: U-01
    name: unknown-type-blocks-upgrade
    severity: error
    description: A log of format 0 to 2 is not upgraded if it has an event of unknown type, even an ignorable one.
    on: [$any]
    requires: [R-04, R-05]
    when: upgrades_strictly
    unless: event.key in released_types
    subject: '{culprit}'
    message: '{the_event} is of a type that the upgrade does not know'
    fix: '{constants.advice.keep_release}'
    settle: &forecast [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    examples:
      flags:
        - files: {session.jsonl: [{version: 0}, &meter {type: meter/tick, seq: 0, time: 0, data: {}, ignorable: true}]}
      passes:
        - files: {session.jsonl: [{version: 3}, *meter]}

  - code: U-03
    name: old-subagent-descriptor
    severity: error
    description: >-
      The upgrade takes only version 3 of a subagent's descriptor. Releases 0.1.0 and 0.1.1 wrote version 2,
      so none of their subagent sessions can be upgraded.
    on: [subagent/descriptor]
    requires: [R-03]
    when: [upgrades_strictly, field('version') != constants.descriptor_version]
    subject: '{culprit}'
    message: '{the_event} is not of version {constants.descriptor_version}'
    fix: "{upgrade_advice(can_raise_descriptor ? 'mark it as version 3' : null, false)}"
    repair: X-13-raise-descriptor
    settle: *forecast
    examples:
      flags:
        - files: {session.jsonl: [{version: 0}, &old {type: subagent/descriptor, seq: 0, time: 0, data: {version: 2}}]}
        - options: {upgrade: true}
          files: {session.jsonl: [{version: 0}, {<<: *old, data: &agent {version: 2, mode: one-shot, provider: spawn}}]}
          repaired: {session.jsonl: [{version: 0}, {<<: *old, data: {<<: *agent, version: 3}}]}
      passes:
        - files: {session.jsonl: [{version: 0}, {<<: *old, data: {version: 3}}]}

  - code: U-04
    name: unknown-kind-blocks-upgrade
    severity: error
    description: A log of format 0 to 2 is not upgraded if a plugin made up a kind of source or a type of block.
    requires: [R-03, C-08, C-09, C-10]
    when: upgrades_strictly
    settle: *forecast
    checks:
      - on: message_holders.except(['assistant/message', 'tool/result'])
        for: own_sources
        as: own
        subject: 'source {own.kind}'
        message: '{the_event} has a source of kind `{own.kind}`, which the upgrade does not know'
        fix: >-
          {upgrade_advice(event.torn ? null : 'make it the source of a plugin of that name',
            !own.has_other_name && !own.has_own_keys)}
        repair: [X-14-name-as-plugin, X-14-rename-plugin]
      - on: block_holders + [dispatch_end, 'assistant/chunk']
        let:
          type: >-
            (block_types + output_blocks.map(block, block.?type.orValue(null)))
              .find(each, isString(each) && !(each in constants.released_blocks) && each != 'tool-result')
        when: '!is_usual_chunk && !has_usual_blocks && type != null'
        subject: 'block {type}'
        message: '{the_event} has a block of type `{type}`, which the upgrade does not know'
        fix: '{constants.advice.keep_release}'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - &user
                {type: user/message, seq: 0, time: 0, surfaceOp: append,
                 data: &message {id: m1, role: user, content: [], source: {kind: notes}}}
        - options: {upgrade: true}
          files: {session.jsonl: [{version: 0}, *user]}
          repaired: &as_plugin
            session.jsonl: [{version: 0}, {<<: *user, data: {<<: *message, source: {kind: plugin, plugin: notes}}}]
        - options: {upgrade: true}
          files: {session.jsonl: [{version: 0}, {<<: *user, data: {<<: *message, source: {kind: notes, plugin: pad}}}]}
          repaired: *as_plugin
        - files:
            session.jsonl:
              - {version: 2}
              - {<<: *user, data: {<<: *message, source: {kind: user}, content: [{type: chart}]}}
        - files:
            session.jsonl:
              - {version: 0}
              - {type: assistant/chunk, seq: 0, time: 0, data: {chunk: {type: block-start, blockType: chart}}}
      passes:
        - files: {session.jsonl: [{version: 3}, *user]}

repairs:
  X-13-raise-descriptor:
    description: >-
      Mark a subagent's descriptor of version 2 as version 3, if it has the shape of one. The releases that wrote it
      may no longer continue that subagent.
    safety: unsafe
    when: upgrading && can_raise_descriptor
    steps:
      - {set_in_line: '{log.path}', line: event.line, keys: "['data', 'version']", value: constants.descriptor_version}

  X-14-name-as-plugin:
    description: 'Turn a source of a plugin''s own kind into `{kind: plugin, plugin: KIND}`.'
    safety: safe
    as: own
    when: upgrading && !event.torn && !own.has_other_name
    steps: &name_as_plugin
      - {set_in_line: '{log.path}', line: event.line, keys: "own.keys + ['kind']", value: "'plugin'"}
      - {set_in_line: '{log.path}', line: event.line, keys: "own.keys + ['plugin']", value: own.kind}
    detail: the source kind `{own.kind}` is now the name of a plugin

  X-14-rename-plugin:
    description: The same for a source that also has a `plugin` of another name, which is lost.
    safety: unsafe
    as: own
    when: upgrading && !event.torn
    steps: *name_as_plugin
    detail: the source kind `{own.kind}` is now the name of a plugin, and its earlier `plugin` is dropped
