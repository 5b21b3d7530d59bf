# Slash commands, and the other events that refer to something earlier in the log.

constants:
  catalog_entry:
    $by: mode
    one-shot: &entry {version: count, childId: string, childCreatedAt: count, (label): string, ...: any}
    continuable: {version: count, childId: string, childCreatedAt: count, label: string, ...: any}
    unknown: *entry
    external: *entry
  newest_catalog_version: 1
  # Each of these modes has only one version. The others have any up to the one above.
  catalog_version_of_mode: {unknown: 1, external: 2}
  delivery_marker: {(sessionFormatVersion): count, ...: any}
  offload: {targets: [{seq: count, imageIndexes: [count]}]}

views:
  marks_this_format:
    description: Whether a delivery marker is about the format that the log is in.
    value: data.?sessionFormatVersion.orValue(0) == version

  images:
    description: The images of a prompt, or of a tool's output.
    let:
      shown: "event.key == 'tool/result' ? output_blocks : content"
    value: shown.filter(block, block.?type.orValue(null) == 'image')

functions:
  can_offload:
    description: Whether an offload names, in order, images that a message on the surface still shows.
    args: [named]
    value: >-
      named.seq in surface && named.imageIndexes != [] && named.imageIndexes.isAscending()
      && named.imageIndexes.isSubsetOf(shown_images[?named.seq].orValue([]))

state:
  command_ids:
    initial: {}
    updates:
      - {on: [command/run], when: "has_text(data, 'commandId')", put: data.commandId}

  command_seqs:
    initial: {}
    updates:
      - {on: [command/run, command/done], put: seq}

  shown_images:
    description: For each message with images, by seq, the positions of those that are not offloaded.
    initial: {}
    updates:
      - on: [user/message, tool/result]
        when: [version >= 3, is_ordered, "(version < 4 || 'image' in block_types) && size(images) > 0"]
        put: seq
        value: images.transformList(index, image, image.?offloaded.orValue(null) != true, index)
      - on: [image/offload]
        requires: [T-10]
        for: list_at(data, 'targets')
        when: [version >= 3, is_ordered]
        unless: derailed
        put: item.seq
        value: shown_images[item.seq].except(item.imageIndexes)

  children:
    description: The ids of the subagents in this session's own catalog.
    initial: {}
    updates:
      - {on: [subagent/catalog], when: isString(field('childId')), put: data.childId}
      - {on: [session/end-seed], when: ends_inheritance, set: '{}'}

rules:
  - code: T-09
    name: command-out-of-order
    severity: error
    description: >-
      Each command/run has an id of its own, which its command/done names. Only a successful command points to
      an event, and that is an earlier one that is no command.
    requires: [R-03]
    when: is_ordered
    unless: derailed
    subject: command
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - on: [command/run]
        unless: has_text(data, 'commandId') && !(data.commandId in command_ids)
        message: '{the_event} has no `commandId` of its own'
      - on: [command/done]
        unless: has_text(data, 'commandId') && data.commandId in command_ids
        message: '{the_event} follows no command/run'
      - on: [command/done]
        when: has(data.sourceEventSeq)
        unless: >-
          field('kind') == 'success' && [data.sourceEventSeq].allWhole(0, seq - 1)
          && !(data.sourceEventSeq in command_seqs)
        message: '{the_event} may point only to an earlier event that is no command, and only on success'
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, &done {type: command/done, seq: 0, time: 0, data: {commandId: k1}}]}
        - files: {session.jsonl: [{version: 4}, &run {<<: *done, type: command/run}, {<<: *run, seq: 1}]}
        - files:
            session.jsonl:
              - {version: 4}
              - *run
              - {<<: *done, seq: 1, data: {commandId: k1, kind: success, sourceEventSeq: 0}}
      passes:
        - files: {session.jsonl: [{version: 4}, {<<: *done, type: command/run}, {<<: *done, seq: 1}]}

  - code: T-10
    name: bad-bookkeeping
    severity: error
    description: >-
      A system message comes first on the surface, or after one that does. The catalog of subagents has one
      well-formed entry for each. A delivery marker names this session and an earlier event. An image/offload names
      images of messages on the surface.
    requires: [R-03]
    when: is_ordered
    unless: derailed
    subject: '{culprit}'
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - on: [system/message]
        when: [version >= 3, size(surface) > 0 && system_head == null]
        message: '{the_event} comes after a surface that began with no system message'
      - on: [subagent/catalog]
        let:
          only: constants.catalog_version_of_mode[?data.mode].orValue(null)
          has_known_version: 'only == null ? data.version <= constants.newest_catalog_version : data.version == only'
        unless: misfit(data, constants.catalog_entry) == null && has_known_version && !(data.childId in children)
        subject: 'catalog entry {seq}'
        message: '{the_event} is malformed, or the second entry for its subagent'
        settle:
          - {when: finding.details.seq < inherited_events, severity: off}
          - &forecast {when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}
      - on: [session-log-deepseek/delivery-accepted]
        unless: >-
          misfit(data, constants.delivery_marker) == null
          && (!marks_this_format || has_text(data, 'sessionId') && [field('throughSeq')].allWhole(0, seq - 1))
        message: '{the_event} does not name a session and an earlier event'
      - on: [session-log-deepseek/delivery-accepted]
        when: marks_this_format && data.sessionId != header.?id.orValue(null)
        subject: 'delivery of {data.sessionId}'
        message: '{the_event} names another session'
        settle:
          - {when: has(header.parentSession) && finding.details.seq < inherited_events, severity: off}
          - *forecast
      - on: [image/offload]
        when: version >= 3
        unless: >-
          misfit(data, constants.offload) == null && data.targets != []
          && data.targets.map(each, each.seq).duplicates() == [] && data.targets.all(each, can_offload(each))
        message: '{the_event} does not name images of messages on the surface'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &child
                {type: subagent/catalog, seq: 0, time: 0,
                 data: {version: 0, childId: s2, childCreatedAt: 0, mode: one-shot}}
              - {<<: *child, seq: 1}
        - files:
            session.jsonl:
              - {version: 4}
              - &prompt {type: user/message, seq: 0, time: 0, surfaceOp: append, data: {content: [{type: image}]}}
              - {<<: *prompt, type: system/message, seq: 1}
        - about: A delivery of an event to come.
          files:
            session.jsonl:
              - {version: 0}
              - &delivery {type: session-log-deepseek/delivery-accepted, seq: 0, time: 0,
                 data: {sessionId: s2, throughSeq: 0}}
        - about: A delivery of another session.
          files: {session.jsonl: [{version: 0}, *prompt, {<<: *delivery, seq: 1}]}
        - about: One image, offloaded twice.
          files:
            session.jsonl:
              - {version: 4}
              - *prompt
              - &offload {type: image/offload, seq: 1, time: 0, data: {targets: [{seq: 0, imageIndexes: [0]}]}}
              - {<<: *offload, seq: 2}
      passes:
        - files: {session.jsonl: [{version: 4}, *child]}
        - files: {session.jsonl: [{version: 4}, *prompt, *offload]}
