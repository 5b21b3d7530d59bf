# `--upgrade`. A later release converts an older log on opening it, and is much stricter than the release that wrote
# it: it refuses many logs that are not damaged. The file is then left as it was. The order rules, T-01 to T-10,
# apply as well.

constants:
  descriptor_version: 3

views:
  upgrades_strictly:
    description: Up to format 2, the upgrade takes only what DSH's own releases wrote.
    value: upgrading && version <= 2

  chunk_types: "version <= 1 ? ['assistant/chunk'] + packed_types : []"

  output_blocks: "event.key == 'tool/result' ? list_at(result, 'content') : []"

state:
  system_prompt:
    description: The system prompt of the latest request, or an empty string.
    initial: ''
    updates:
      - {on: [request/header], when: upgrades_strictly, set: "request.?system.orValue('')"}

  has_stepped:
    initial: false
    updates:
      - {on: [step/start], set: true}

  attempt:
    description: The seqs of the chunks that were streamed in the latest attempt at a reply.
    initial: []
    updates:
      - {on: [assistant/message, llm/retry, llm/retry-started, step/end, turn/end], set: '[]'}
      - on: chunk_types
        requires: [R-02]
        unless: derailed
        splice: 'attempt_is_over ? 0 : size(attempt)'
        count: 'attempt_is_over ? size(attempt) : 0'
        value: range(seq, seq + events_in_row)

  attempt_is_over:
    initial: false
    updates:
      - {on: chunk_types, set: "data.?chunk.?type.orValue(null) == 'finish'"}

  other_seqs:
    description: The seqs of all the events that are not chunks.
    initial: {}
    updates:
      - {on: [$any], when: version <= 1, unless: event.key in chunk_types, put: seq}

rules:
  - code: U-01
    name: unknown-type-blocks-upgrade
    severity: error
    description: A log of format 0 to 2 is not upgraded if it has an event of unknown type, even an ignorable one.
    modes: [upgrade]
    on: [$any]
    requires: [R-04, R-05]
    when: upgrades_strictly
    unless: event.key in released_types
    subject: '{culprit}'
    message: '{the_event} is of a type that the upgrade does not know'
    fix: '{constants.advice.keep_release}'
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
    modes: [upgrade]
    on: [subagent/descriptor]
    requires: [R-03]
    when: [upgrades_strictly, field('version') != constants.descriptor_version]
    subject: '{culprit}'
    message: '{the_event} is not of version {constants.descriptor_version}'
    fix: '{constants.advice.keep_release}'
    examples:
      flags:
        - files: {session.jsonl: [{version: 0}, &old {type: subagent/descriptor, seq: 0, time: 0, data: {version: 2}}]}
      passes:
        - files: {session.jsonl: [{version: 0}, {<<: *old, data: {version: 3}}]}

  - code: U-04
    name: unknown-kind-blocks-upgrade
    severity: error
    description: A log of format 0 to 2 is not upgraded if a plugin made up a kind of source or a type of block.
    modes: [upgrade]
    on: block_holders + [dispatch_end, 'assistant/chunk']
    requires: [R-03, C-08]
    when: upgrades_strictly
    fix: '{constants.advice.keep_release}'
    checks:
      - for: messages.map(each, each.?source.?kind.orValue(null))
        as: kind
        when: isString(kind) && !(kind in constants.released_sources)
        subject: 'source {kind}'
        message: '{the_event} has a source of kind `{kind}`, which the upgrade does not know'
      - for: block_types + output_blocks.map(block, block.?type.orValue(null))
        as: type
        when: isString(type) && !(type in constants.released_blocks) && type != 'tool-result'
        subject: 'block {type}'
        message: '{the_event} has a block of type `{type}`, which the upgrade does not know'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - &user
                {type: user/message, seq: 0, time: 0, surfaceOp: append,
                 data: &message {id: m1, role: user, content: [], source: {kind: notes}}}
      passes:
        - files: {session.jsonl: [{version: 3}, *user]}

  - code: U-05
    name: no-place-for-system-prompt
    severity: error
    description: >-
      The upgrade from format 2 or older turns the system prompt into a message inside a step. It fails if another
      message comes before the first step, or if the prompt changes between steps.
    modes: [upgrade]
    requires: [R-03]
    when: upgrades_strictly
    unless: derailed
    subject: '{culprit}'
    fix: '{constants.advice.keep_release}'
    checks:
      - {on: message_types, unless: has_stepped, message: '{the_event} comes before the first step'}
      - on: [request/header]
        when: "!in_step && request.?system.orValue('') != system_prompt"
        message: '{the_event} changes the system prompt outside a step'
    examples:
      flags:
        - files: {session.jsonl: [{version: 0}, *user]}
      passes:
        - files: {session.jsonl: [{version: 0}, {type: step/start, seq: 0, time: 0, data: {}}, {<<: *user, seq: 1}]}

  - code: U-06
    name: chunks-not-accounted-for
    severity: error
    description: >-
      The upgrade from format 0 or 1 folds streamed chunks into their reply. So a reply cites exactly the chunks of
      its attempt, in order, or none; nothing else cites a chunk; and a fork does not split an attempt.
    modes: [upgrade]
    requires: [R-03, P-04]
    when: upgrading && version <= 1
    unless: derailed
    subject: '{culprit}'
    fix: '{constants.advice.keep_release}'
    checks:
      - on: [assistant/message]
        unless: cited == attempt || row.?sourceEventSeqs.orValue(null) == []
        message: '{the_event} does not cite exactly the chunks of its attempt'
      - on: message_types.except(['assistant/message'])
        unless: cited.all(each, each in other_seqs)
        message: '{the_event} cites a chunk'
      - on: [assistant/message]
        when: size(cited) > 0 && cited[0] < inherited_events && inherited_events <= seq
        message: the header's `seedLength` splits the attempt of {the_event}
      - on: [tool-call-chunks]
        when: field('id') == ''
        message: '{the_event} has an empty call id'
        settle:
          - {when: is_dropped(finding), severity: warning, message: '{finding.message}; {dropped_note}'}
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - &chunk {type: assistant/chunk, seq: 0, time: 0, data: {}}
              - {<<: *chunk, seq: 1}
              - &reply {type: assistant/message, seq: 2, time: 0, data: {}, surfaceOp: append, sourceEventSeqs: [1]}
      passes:
        - files: {session.jsonl: [{version: 0}, *chunk, {<<: *chunk, seq: 1}, {<<: *reply, sourceEventSeqs: [0, 1]}]}
