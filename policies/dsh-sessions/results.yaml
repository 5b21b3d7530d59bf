# Tool results. A plugin whose tool returns a bare string in place of a list of blocks is the usual cause of a lost
# session. Up to format 3 the result is wrapped in the message's only block; in format 4 it is the message itself.

views:
  is_wrapped:
    description: Whether this format wraps a tool's result in a block.
    value: version < 4

  result:
    description: The object with the result's `toolCallId`, `content` and `isError`.
    value: 'is_wrapped ? content[?0].orValue(null) : message'

  call_id:
    description: The id of the call that this result answers, or null.
    value: source.?callId.orValue(null)

  output:
    description: What the tool returned, or null.
    value: result.?content.orValue(null)

  output_keys:
    description: Where the tool's output is in its line.
    cases:
      - {when: version == 0 && is_legacy_message, value: "['data', 'content']"}
      - {when: is_wrapped, value: "['data', 'message', 'content', 0, 'content']"}
      - {value: "['data', 'message', 'content']"}

  output_is_editable:
    description: Whether this is a tool result that a repair can reach.
    value: event.key == 'tool/result' && isMap(result) && !event.torn

  can_wrap_output:
    description: Whether one of D-01 to D-03 applies.
    value: output_is_editable && (isString(output) || output == null || isMap(output))

rules:
  - code: C-10
    name: result-without-call-id
    severity: error
    description: The source of a tool result is of kind `tool`, and has the `callId` of its call.
    on: [tool/result]
    requires: [C-08]
    unless: source.kind == 'tool' && has_text(source, 'callId')
    subject: '{culprit}'
    message: '{the_event} does not name its call in `source`'
    fix: '{constants.advice.report}'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - &result
                {type: tool/result, seq: 0, time: 0,
                 data: {message: {id: m1, role: user, source: {kind: tool, callId: ''}, content: []}}}
      passes:
        - &sound
          files:
            session.jsonl:
              - {version: 0}
              - <<: *result
                data:
                  message: &message
                    {id: m1, role: user, source: {kind: tool, callId: c1},
                     content: [&wrapper {type: tool-result, toolCallId: c1, content: []}]}

  - code: C-11
    name: result-not-one-block
    severity: error
    description: Up to format 3, the message of a tool result has exactly one block.
    on: [tool/result]
    requires: [C-10]
    when: [is_wrapped, size(content) != 1]
    subject: '{culprit}'
    message: '{the_event} has {size(content)} blocks, not one'
    fix: '{constants.advice.report}'
    examples:
      flags:
        - files: {session.jsonl: [{version: 0}, {<<: *result, data: {message: {<<: *message, content: []}}}]}
      passes: [*sound]

  - code: C-12
    name: result-not-wrapped
    severity: error
    description: Up to format 3, the one block in the message of a tool result is of type `tool-result`.
    on: [tool/result]
    requires: [C-11]
    when: [is_wrapped, "result.?type.orValue(null) != 'tool-result'"]
    subject: '{culprit}'
    message: the block of {the_event} is not of type `tool-result`
    fix: '{constants.advice.report}'
    examples:
      flags:
        - files:
            session.jsonl: [{version: 0}, {<<: *result, data: {message: {<<: *message, content: [{type: text}]}}}]
      passes: [*sound]

  - code: C-13
    name: output-not-a-list
    severity: error
    description: Up to format 3, a tool's output is a list of blocks, in the `content` of a `tool-result` block.
    on: [tool/result]
    requires: [C-12]
    when: is_wrapped
    unless: isList(output)
    subject: '{culprit}'
    message: the output of {the_event} is {what_is(result, 'content')}, not a list of blocks
    fix: >-
      {repair_advice(can_wrap_output)} Make the tool's `render` return a list of blocks. The policy dsh-plugins finds
      those that do not.
    repair: [D-01-wrap-string, D-02-fill-empty, D-03-wrap-block]
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - {<<: *result, data: {message: {<<: *message, content: [{<<: *wrapper, content: done}]}}}
          repaired:
            session.jsonl:
              - {version: 0}
              - <<: *result
                data: {message: {<<: *message, content: [{<<: *wrapper, content: [{type: text, text: done}]}]}}
        - files:
            session.jsonl:
              - {version: 0}
              - {<<: *result, data: {message: {<<: *message, content: [{<<: *wrapper, content: null}]}}}
          repaired: {session.jsonl: [{version: 0}, {<<: *result, data: {message: *message}}]}
        - files:
            session.jsonl:
              - {version: 0}
              - {<<: *result, data: {message: {<<: *message, content: [{<<: *wrapper, content: {type: image}}]}}}
          repaired:
            session.jsonl:
              - {version: 0}
              - {<<: *result, data: {message: {<<: *message, content: [{<<: *wrapper, content: [{type: image}]}]}}}
      passes: [*sound]

  - code: C-14
    name: call-ids-differ
    severity: error
    description: A result's `toolCallId` is the same as the `callId` in its source.
    on: [tool/result]
    requires: [C-13]
    when: result.?toolCallId.orValue(null) != call_id
    subject: '{culprit}'
    message: the `toolCallId` of {the_event} is not its `source.callId`
    fix: '{constants.advice.report}'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - {<<: *result, data: {message: {<<: *message, content: [{<<: *wrapper, toolCallId: c2}]}}}
      passes: [*sound]

  - code: P-09
    name: error-not-flagged
    severity: error
    description: From format 3 on, a result with an `error` has `isError` true. In format 4, `isError` is a boolean.
    on: [tool/result]
    requires: [C-14]
    final: version == 3 && is_forgiving(event.torn)
    subject: '{culprit}'
    fix: '{constants.advice.report}'
    checks:
      - when: [version >= 3, 'has(data.error) && result.?isError.orValue(null) != true']
        message: '{the_event} has an `error`, but `isError` is not true'
        settle:
          - {when: version == 3 && is_dropped(finding), severity: warning, message: '{finding.message}; {dropped_note}'}
      - when: [version >= 4, '!isBool(result.?isError.orValue(false))']
        message: the `isError` of {the_event} is not true or false
    examples:
      flags:
        - files: {session.jsonl: [{version: 3}, {<<: *result, data: {message: *message, error: {code: TIMEOUT}}}]}
        - files:
            session.jsonl:
              - {version: 4}
              - {<<: *result, data: {message: {<<: *message, role: tool, toolCallId: c1, isError: 1}}}
      passes:
        - files: {session.jsonl: [{version: 3}, {<<: *result, data: {message: *message}}]}

repairs:
  D-01-wrap-string:
    description: Turn a tool's bare string into a list of one text block.
    safety: safe
    when: output_is_editable && isString(output)
    steps:
      - wrap_in_line: '{log.path}'
        line: event.line
        keys: output_keys
        before: '[{"type":"text","text":'
        after: '}]'

  D-02-fill-empty:
    description: Give a tool that returned nothing an empty list of blocks.
    safety: safe
    when: output_is_editable && output == null
    steps:
      - {set_in_line: '{log.path}', line: event.line, keys: output_keys, value: '[]'}

  D-03-wrap-block:
    description: Put a tool's single block into a list.
    safety: safe
    when: output_is_editable && isMap(output)
    steps:
      - {wrap_in_line: '{log.path}', line: event.line, keys: output_keys, before: '[', after: ']'}
