# A tool that runs code can call other tools. Each such dispatch starts and then settles, under the call at its root.

constants:
  dispatch_ids: {rootCallId: text, parentCallId: text, subCallId: text, ...: any}
  dispatch_keys: [rootCallId, parentCallId, name, arguments]

views:
  dispatch_end:
    description: The type of the event that settles a dispatch, in this format.
    value: "version >= 3 ? 'tool/ptc-dispatch' : 'tool/code-dispatch'"

  dispatch_start:
    description: The type of the event that starts one.
    value: dispatch_end + '-start'

state:
  dispatch_roots:
    description: The root call of every dispatch so far.
    initial: {}
    updates:
      - on: '[dispatch_start]'
        when: [is_ordered, "has_text(data, 'subCallId')"]
        put: data.subCallId
        value: field('rootCallId')

  open_dispatches:
    initial: {}
    updates:
      - on: '[dispatch_start]'
        when: [is_ordered, "has_text(data, 'subCallId')"]
        put: data.subCallId
        value: data.pick(constants.dispatch_keys)
      - {on: '[dispatch_end]', when: "has_text(data, 'subCallId')", remove: data.subCallId}

rules:
  - code: T-08
    name: dispatch-out-of-order
    severity: error
    description: >-
      A dispatch starts with a new id, under its root call or another dispatch of that root. It settles at most once,
      with the same root, parent, name and arguments.
    on: '[dispatch_start, dispatch_end]'
    requires: [T-03]
    let:
      mistake: misfit(data, constants.dispatch_ids)
    when: is_ordered
    unless: derailed
    subject: dispatch
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - {when: mistake != null, message: '{the_event} is malformed: {mistake}'}
      - {on: '[dispatch_start]', when: data.subCallId in dispatch_roots, message: '{the_event} reuses a `subCallId`'}
      - on: '[dispatch_start]'
        unless: data.rootCallId in [data.parentCallId, dispatch_roots[?data.parentCallId].orValue(null)]
        message: the parent of {the_event} is not under its root call
      - on: '[dispatch_end]'
        when: open_dispatches[?data.subCallId].orValue(null) != data.pick(constants.dispatch_keys)
        message: '{the_event} does not match a dispatch that has started and not yet settled'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &turn {type: turn/start, seq: 0, time: 0, data: {turn: 1}}
              - &end {type: tool/ptc-dispatch, seq: 1, time: 0, data: {rootCallId: c1, parentCallId: c1, subCallId: d1}}
        - files: {session.jsonl: [{version: 4}, *turn, {<<: *end, data: {}}]}
        - files:
            session.jsonl: [{version: 4}, *turn, &start {<<: *end, type: tool/ptc-dispatch-start}, {<<: *start, seq: 2}]
        - files:
            session.jsonl: [{version: 4}, *turn, {<<: *start, data: {rootCallId: c1, parentCallId: c2, subCallId: d1}}]
      passes:
        - files: {session.jsonl: [{version: 4}, *turn, {<<: *end, type: tool/ptc-dispatch-start}, {<<: *end, seq: 2}]}
