# A turn answers one prompt, in steps of one model request each. Format 4 checks the order of events on every load,
# and so does an upgrade to it; the releases that wrote older formats do not.

views:
  is_ordered:
    description: Whether the order of events is checked in this log.
    value: version >= 4 || is_converted

  names_open_turn:
    description: Whether the event's `turn` is the one that is open.
    value: in_turn && field('turn') == turn

  names_open_step:
    description: Whether the event's `turn` and `step` are those that are open.
    value: in_turn && in_step && has(data.turn) && has(data.step) && data.turn == turn && data.step == step

  order_advice:
    description: What to do about an event that is out of order.
    value: 'is_converted ? constants.advice.keep_release : constants.advice.report'

  position:
    description: Which turn and step are open, in words.
    cases:
      - {when: in_turn && in_step, text: 'step {step} of turn {turn} is open'}
      - {when: in_turn, text: 'turn {turn} is open, but no step'}
      - {text: no turn is open}

state:
  turn:
    description: The number of the latest turn.
    initial: 0
    updates:
      - {on: [turn/start], add: 1}

  step:
    description: The number of the latest step in that turn.
    initial: 0
    updates:
      - {on: [turn/start], set: 0}
      - {on: [step/start], add: 1}

  in_turn:
    initial: false
    updates:
      - {on: [turn/start, turn/end], set: event.key == 'turn/start'}

  in_step:
    initial: false
    updates:
      - {on: [step/start, step/end], set: event.key == 'step/start'}

  last_prompt_line:
    description: The line that last queued a prompt for the next turn.
    initial: 0
    updates:
      - on: [agent/inbox/spliced]
        when: [is_converted, "field('target') == 'next-turn' && size(list_at(data, 'inserted')) > 0"]
        set: event.line

rules:
  - code: T-01
    name: turn-out-of-order
    severity: error
    description: Turns are numbered 1, 2 and so on, and do not overlap. A turn ends only after its last step.
    requires: [R-03, P-13]
    when: is_ordered
    unless: derailed
    subject: '{culprit}'
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - on: [turn/start]
        # An upgrade closes a turn that was abandoned between steps for a new prompt.
        when: in_turn && (in_step || last_prompt_line != event.line - 1)
        message: '{the_event} comes while {position}'
      - {on: [turn/start], when: field('turn') != turn + 1, message: '{the_event} should start turn {turn + 1}'}
      - on: [turn/end]
        unless: names_open_turn && !in_step
        message: '{the_event} does not end a finished turn: {position}'
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, &second {type: turn/start, seq: 0, time: 0, data: {turn: 2}}]}
        - files:
            session.jsonl: [{version: 4}, {type: turn/start, seq: 0, time: 0, data: {turn: 1}}, {<<: *second, seq: 1}]
        - files: {session.jsonl: [{version: 4}, {type: turn/end, seq: 0, time: 0, data: {turn: 1}}]}
        - about: In an older format it is a warning that later releases refuse the log.
          files: {session.jsonl: [{version: 3}, *second]}
      passes:
        - files: {session.jsonl: [{version: 4}, &turn {type: turn/start, seq: 0, time: 0, data: {turn: 1}}]}
        - about: Format 3's own releases do not mind.
          params: {forecast: false}
          files: {session.jsonl: [{version: 3}, *second]}

  - code: T-02
    name: step-out-of-order
    severity: error
    description: Steps are numbered from 1 in each turn, name that turn, and do not overlap.
    requires: [R-03, P-13]
    when: is_ordered
    unless: derailed
    subject: '{culprit}'
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - {on: [step/start], unless: names_open_turn && !in_step, message: '{the_event} does not fit here: {position}'}
      - {on: [step/start], when: field('step') != step + 1, message: '{the_event} should start step {step + 1}'}
      - {on: [step/end], unless: names_open_step, message: '{the_event} does not end the open step: {position}'}
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, *turn, {type: step/start, seq: 1, time: 0, data: {turn: 1, step: 2}}]}
        - files: {session.jsonl: [{version: 4}, {type: step/start, seq: 0, time: 0, data: {turn: 1, step: 1}}]}
        - files: {session.jsonl: [{version: 4}, *turn, {type: step/end, seq: 1, time: 0, data: {turn: 1, step: 1}}]}
      passes:
        - files:
            session.jsonl: [{version: 4}, *turn, &step {type: step/start, seq: 1, time: 0, data: {turn: 1, step: 1}}]

  - code: T-03
    name: event-outside-its-step
    severity: error
    description: >-
      Replies, system and developer messages, tool calls and their results name the open turn and step.
      Requests, dispatches and shortened results need an open turn.
    requires: [R-03, C-05, P-03, P-08, P-10, P-12, P-13]
    when: is_ordered
    unless: derailed
    subject: '{culprit}'
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - on: constants.step_events.intersect(released_types) + packed_types
        unless: names_open_step || event.key == 'tool/result' && !appends
        message: '{the_event} does not name the open step: {position}'
      - on: constants.turn_events + [dispatch_start, dispatch_end]
        unless: in_turn
        message: '{the_event} is outside any turn'
      - {on: [request/context], unless: isMap(data), message: '{the_event} has no data object'}
    examples:
      flags:
        - files:
            session.jsonl: [{version: 4}, *turn, &call {type: tool/call, seq: 1, time: 0, data: {turn: 1, step: 1}}]
        - files: {session.jsonl: [{version: 4}, {type: request/context, seq: 0, time: 0, data: {}}]}
        - files: {session.jsonl: [{version: 4}, *turn, {type: request/context, seq: 1, time: 0, data: null}]}
      passes:
        - files: {session.jsonl: [{version: 4}, *turn, *step, {<<: *call, seq: 2}]}

constants:
  step_events:
    [assistant/message, assistant/attempt, assistant/chunk, system/message, developer/message, tool/call, tool/result]
  turn_events: [request/header, request/context, tool/result]
