# A title is made from what the user typed, and cites those messages.

constants:
  title: {messageSeqs: [count], source: map, ...: any}
  title_request:
    messageSeqs: [count]
    messages: [{role: =user, content: [{type: =text, ...: any}], source: map, ...: any}]
    ...: any
  title_writer: dsh-session-title-llm

functions:
  writer_of:
    description: The part of DSH that a source names. Up to format 3 those parts were plugins.
    args: [origin]
    value: "origin[?version < 4 && origin.?kind.orValue(null) == 'plugin' ? 'plugin' : 'kind'].orValue(null)"

state:
  typed_messages:
    description: The seqs of the messages that the user typed.
    initial: {}
    updates:
      - {on: message_types, when: [is_ordered, is_from_user, source_kind == 'user'], put: seq}

rules:
  - code: T-05
    name: bad-title-citation
    severity: error
    description: >-
      A title cites distinct messages that the user typed, or none if the user chose it. A request for a title cites
      at least one, and holds a single message with one text block.
    on: [session/title, session/title-llm-request]
    requires: [R-03, P-10]
    let:
      is_request: event.key == 'session/title-llm-request'
      mistake: 'misfit(data, is_request ? constants.title_request : constants.title)'
      is_chosen: "!is_request && data.source.?kind.orValue(null) == 'user'"
    when: is_ordered
    unless: derailed
    subject: '{culprit}'
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - {when: mistake != null, message: '{the_event} is malformed: {mistake}'}
      - when: is_chosen != (data.messageSeqs == [])
        message: '{the_event} must cite messages unless the user chose the title, and then none'
      - unless: data.messageSeqs.all(cited, cited in typed_messages) && data.messageSeqs.duplicates() == []
        message: '{the_event} cites something other than distinct messages that the user typed'
      - when: is_request
        unless: size(messages) == 1 && size(blocks) == 1 && writer_of(messages[0].source) == constants.title_writer
        message: '{the_event} does not hold a single text from {constants.title_writer}'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &title {type: session/title, seq: 0, time: 0, data: {messageSeqs: [], source: {kind: fallback}}}
        - files: {session.jsonl: [{version: 4}, {<<: *title, data: {}}]}
        - files: {session.jsonl: [{version: 4}, {<<: *title, data: {messageSeqs: [0], source: {kind: fallback}}}]}
        - files:
            session.jsonl:
              - {version: 4}
              - {type: user/message, seq: 0, time: 0, data: {id: m1, role: user, source: {kind: user}, content: []}}
              - {type: session/title-llm-request, seq: 1, time: 0, data: {messageSeqs: [0], messages: []}}
      passes:
        - files: {session.jsonl: [{version: 4}, {<<: *title, data: {messageSeqs: [], source: {kind: user}}}]}
