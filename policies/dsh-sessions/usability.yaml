# Faults that do not stop a log's own release from loading it, but leave the session unusable in some way.

state:
  message_lines:
    description: The line of each message that was appended to the conversation, by its id.
    initial: {}
    updates:
      - {on: message_types, when: appended_id != null, put: appended_id, value: event.line}

  latest_compaction:
    description: The start of the compaction that has yet to end.
    initial: null
    updates:
      - {on: [compaction/start], set: this_event}
      - {on: [compaction/end, session/end-seed], set: null}

  abandoned_compaction:
    description: The first compaction that the session went on without. Its end, or a restart, clears it.
    initial: null
    updates:
      - on: [compaction/start, step/end, turn/start, turn/end]
        when: latest_compaction != null && abandoned_compaction == null
        set: latest_compaction
      - {on: [compaction/end, session/end-seed], when: abandoned_compaction == latest_compaction, set: null}

views:
  appended_id:
    description: The id of a message that is new to the conversation. One that replaces another may keep that one's.
    when: [appends, "has_text(message, 'id')"]
    unless: version == 0 && is_legacy_message
    value: message.id

rules:
  - code: M-01
    name: repeated-message-id
    severity: warning
    description: >-
      Two messages have one id. DSH loads the log, but its web view fails on it. A plugin that injects its message
      again after a restart, under a fixed id, is the usual cause.
    on: message_types
    requires: [C-08]
    when: appended_id != null && appended_id in message_lines && !surface_is_lost
    subject: '{culprit}'
    message: '{the_event} has the same id as the message on line {message_lines[appended_id]}'
    fix: >-
      Close DSH and give one of the two another id, or go on in a new session. Make the plugin that wrote it give each
      message a new id.
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &tip
                {type: user/message, seq: 0, time: 0, surfaceOp: append,
                 data: {id: tip, role: user, source: {kind: tips}, content: []}}
              - {<<: *tip, seq: 1}
      passes:
        - about: A message that replaces another may keep its id.
          files:
            session.jsonl:
              - {version: 4}
              - *tip
              - {<<: *tip, seq: 1, surfaceOp: {op: replace, startSeq: 0, endSeq: 0}, sourceEventSeqs: [0]}

  - code: M-02
    name: reply-outside-step
    severity: warning
    description: >-
      A reply comes while no step is open, as when a plugin rolls a conversation back between turns. The releases up
      to format 3 load the log, but can no longer count its tokens, so the session is never compacted again.
    on: [assistant/message]
    requires: [C-08]
    when: [version < 4 && !upgrading, '!in_step && !surface_is_lost']
    subject: '{culprit}'
    message: '{the_event} is outside any step, so DSH cannot count the tokens of this session, or compact it'
    fix: Go on in a new session, and report this to the maker of the plugin that wrote the reply.
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - &reply
                {type: assistant/message, seq: 0, time: 0, surfaceOp: append,
                 data: {message: {id: m1, role: assistant, source: {kind: model}, content: []}}}
      passes:
        - files: {session.jsonl: [{version: 0}, {type: step/start, seq: 0, time: 0, data: {}}, {<<: *reply, seq: 1}]}

  - code: M-03
    name: compaction-never-ended
    severity: warning
    description: >-
      A compaction started, and the session went on without its end. While it counts as running, every later
      compaction is refused.
    when: abandoned_compaction != null && !surface_is_lost
    # Where the order of events is binding, T-06 has said that the log is refused.
    unless: is_ordered && !forecasting && (crossing != null || abandoned_compaction != latest_compaction)
    at: abandoned_compaction
    subject: compaction
    details: {seq: abandoned_compaction.seq, type: abandoned_compaction.type, tool: null}
    message: '{abandoned_compaction.name} never ends, so this session cannot be compacted again'
    fix: Close the session and resume it in the release of DSH that wrote it, which cancels the compaction.
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - &start {type: compaction/start, seq: 0, time: 0, data: {}}
              - &step_end {type: step/end, seq: 1, time: 0, data: {}}
      passes:
        - about: It may still be running.
          files: {session.jsonl: [{version: 0}, *start]}
        - files: {session.jsonl: [{version: 0}, *start, *step_end, {<<: *start, type: session/end-seed, seq: 2}]}
