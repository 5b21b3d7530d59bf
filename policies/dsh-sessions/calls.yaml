# A reply asks for tool calls. Each is started by a tool/call and answered by a tool/result, within the step.

patterns:
  closer_id:
    description: The id of a result that DSH made up for a call that was cut short.
    regex: '(?s)^(?<cause>interrupted|forked)-tool-result-(?<call>.+)-(?<seq>0|[1-9]\d*)$'
    matches: ['interrupted-tool-result-call-1-12']
    rejects: ['interrupted-tool-result-call']

constants:
  not_started_error: {name: =ToolNotStartedError, code: =TOOL_NOT_STARTED, ...: any}
  one_text_block: {type: =text, text: string, ...: any}
  # DSH compares this with what it would have written itself.
  not_started_text: >-
    The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.

views:
  closes_unstarted_call:
    description: Whether this is the result that DSH makes up for a call that it never started.
    let:
      id: message.id.capture(patterns.closer_id)
    value: >-
      id != null && id.call == call_id && misfit(field('error'), constants.not_started_error) == null
      && result.?isError.orValue(null) == true && !has(row.sourceEventSeqs)
      && isList(output) && size(output) == 1 && misfit(output[0], constants.one_text_block) == null
      && (id.cause == 'forked' ? id.seq == string(seq) : output[0].text == constants.not_started_text)

state:
  pending_calls:
    description: The calls that await a result, by id.
    initial: {}
    updates:
      - on: [assistant/message]
        for: calls_in_reply
        as: call
        when: [is_ordered, "has_text(call, 'id')"]
        unless: derailed
        put: call.id
        value: {asked: "call.pick(['name', 'arguments'])", started: false}
      - on: [tool/call]
        requires: [T-04]
        when: is_ordered
        unless: derailed
        put: data.callId
        value: {asked: 'pending_calls[data.callId].asked', started: true}
      - {on: [tool/result], when: [is_ordered, appends && isString(call_id)], remove: call_id}

rules:
  - code: T-04
    name: call-without-result
    severity: error
    description: >-
      Every call that a reply asks for has an id of its own, is started once with the same name and arguments,
      and gets its result before the step ends.
    requires: [C-08, C-10, T-02, T-03]
    when: is_ordered
    unless: derailed
    subject: '{culprit}'
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - on: [assistant/message]
        unless: content.all(block, isMap(block))
        message: '{the_event} has a block that is no object'
      - on: [assistant/message]
        let:
          ids: calls_in_reply.map(call, call.id)
        when: >-
          calls_in_reply.exists(call, !has_text(call, 'id') || call.id in pending_calls) || ids.duplicates() != []
        message: '{the_event} asks for a call without an id of its own'
      - on: [tool/call]
        let:
          call: pending_calls[data.callId]
        unless: >-
          has_text(data, 'callId') && data.callId in pending_calls
          && !call.started && call.asked == data.pick(['name', 'arguments'])
        message: '{the_event} does not match a call that a reply asked for and that has yet to start'
      - on: [tool/result]
        when: appends && !(call_id in pending_calls)
        message: '{the_event} answers no pending call'
      - on: [tool/result]
        when: appends && !pending_calls[call_id].started && !closes_unstarted_call
        message: '{the_event} answers a call that never started'
      - on: [step/end]
        let:
          call: pending_calls.values()[0].asked
          name: "has_text(call, 'name') ? call.name : null"
          unanswered: "name != null ? 'call of ' + name : 'call'"
        when: size(pending_calls) > 0
        subject: '{unanswered}'
        details: {tool: name}
        message: '{the_event} comes while a {unanswered} has no result'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &turn {type: turn/start, seq: 0, time: 0, data: {turn: 1}}
              - &step {type: step/start, seq: 1, time: 0, data: {turn: 1, step: 1}}
              - &reply
                type: assistant/message
                seq: 2
                time: 0
                surfaceOp: append
                data: &data
                  turn: 1
                  step: 1
                  stream: []
                  message: &message
                    id: m1
                    role: assistant
                    source: {kind: model, provider: acme, model: chat}
                    content: [{type: tool-call, id: c1}]
              - {<<: *step, type: step/end, seq: 3}
        - files:
            session.jsonl:
              - {version: 4}
              - *turn
              - *step
              - {<<: *reply, data: {<<: *data, message: {<<: *message, content: [hello]}}}
        - files: {session.jsonl: [{version: 4}, *turn, *step, *reply, {<<: *reply, seq: 3}]}
        - files: {session.jsonl: [{version: 4}, *turn, *step, {<<: *step, type: tool/call, seq: 2}]}
        - files:
            session.jsonl:
              - {version: 4}
              - *turn
              - *step
              - &result {type: tool/result, seq: 2, time: 0, surfaceOp: append, data: {turn: 1, step: 1,
                 message: {id: m2, role: tool, source: {kind: tool, callId: c1}, content: []}}}
        - files: {session.jsonl: [{version: 4}, *turn, *step, *reply, {<<: *result, seq: 3}]}
      passes:
        - about: A log may end with a call pending. DSH closes it on loading.
          files: {session.jsonl: [{version: 4}, *turn, *step, *reply]}
