# The earliest builds wrote some events of format 0 in other shapes. DSH converts these as it loads them,
# so they are not faults; near misses are.

constants:
  legacy_message_keys:
    user/message: {has: [content, source], lacks: [id, role, message]}
    steering/message: {has: [content, source], lacks: [message]}
    assistant/message: {has: [content, provenance], lacks: [message]}
    tool/result: {has: [callId, content, isError], lacks: [message]}
  legacy_steering: {turn: whole, content: any, source: any}
  steering: {turn: whole, message: map}
  legacy_turn_start: {turn: positive, trigger: {kind: text, ...: any}}
  turn_end_v0:
    turn: positive
    reason:
      $by: kind
      completed: {}
      blocked: {}
      max-tokens: {}
      interrupted: {}
      disposed: {}
      ...: {...: any}
  bare_abort: {kind: string}
  legacy_error: {kind: string, step: count, message: string, (code): string}
  legacy_failure:
    kind: string
    step: count
    failure: {message: string, code: string, (status): number, (providerRetryAfterMs): number, (requestId): string}

views:
  is_legacy_message:
    description: Whether this message has the shape that the earliest builds wrote.
    let:
      keys: constants.legacy_message_keys[event.key]
    value: >-
      event.key in constants.legacy_message_keys && has(data.content)
      && data.hasAll(keys.has) && !keys.lacks.exists(key, key in data)

  converted_message:
    description: The message that DSH makes of such an event.
    let:
      identity: {value: {id: "'legacy'", role: role}}
      provenance: 'isMap(data.provenance) ? data.provenance : {}'
      wrapper: {value: {type: "'tool-result'", toolCallId: data.callId, content: data.content, isError: data.isError}}
    cases:
      - when: event.key == 'assistant/message'
        value: "identity.merge({'content': data.content, 'source': provenance.merge({'kind': 'model'})})"
      - when: event.key == 'tool/result'
        value: "identity.merge({'content': [wrapper], 'source': {'kind': 'tool', 'callId': data.callId}})"
      - value: identity.merge(data.pick(['content', 'source']))

rules:
  - code: P-02
    name: malformed-v0-event
    severity: error
    description: >-
      In format 0, a turn/end has just `turn` and a `reason` with the keys of its kind. A turn/start with a `trigger`
      and a steering/message must be exactly as the earliest builds wrote them.
    requires: [R-03]
    when: [version == 0, mistake != null]
    subject: '{culprit}'
    message: '{the_event} is malformed: {mistake}'
    fix: '{constants.advice.restore}'
    checks:
      - on: [turn/end]
        let:
          mistake: 'isMap(data) ? misfit(data, constants.turn_end_v0) : null'
      - on: [turn/end]
        let:
          reason: field('reason')
          kind: reason.?kind.orValue(null)
          mistake:
            cases:
              - {when: kind == 'aborted' && !has(reason.reason), value: 'misfit(reason, constants.bare_abort)'}
              - {when: kind != 'error' || has(reason.error), value: null}
              - {when: has(reason.failure), value: 'misfit(reason, constants.legacy_failure)'}
              - {value: 'misfit(reason, constants.legacy_error)'}
        message: 'the reason of {the_event} is malformed: {mistake}'
      - on: [turn/start]
        let:
          mistake: 'has(data.trigger) ? misfit(data, constants.legacy_turn_start) : null'
      - on: [steering/message]
        let:
          mistake: 'misfit(data, has(data.message) ? constants.steering : constants.legacy_steering)'
    examples:
      flags:
        - files:
            session.jsonl: [{version: 0}, &end {type: turn/end, seq: 0, time: 0, data: {turn: 1, reason: completed}}]
        - files: {session.jsonl: [{version: 0}, {<<: *end, data: {turn: 1, reason: {kind: error, message: lost}}}]}
        - files: {session.jsonl: [{version: 0}, {<<: *end, type: turn/start, data: {turn: 1, trigger: {}}}]}
        - files: {session.jsonl: [{version: 0}, {<<: *end, type: steering/message, data: {message: {}}}]}
      passes:
        - files: {session.jsonl: [{version: 0}, {<<: *end, data: {turn: 1, reason: {kind: completed}}}]}
        - files:
            session.jsonl: [{version: 0}, {<<: *end, data: {turn: 1, reason: {kind: error, step: 1, message: lost}}}]
