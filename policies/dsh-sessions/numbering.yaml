# Events are numbered 0, 1, 2 and so on. Up to release 0.1.2 nothing stopped two processes from writing one session,
# so a number can be used twice.

constants:
  interrupted_result_id: interrupted-tool-result-

views:
  is_repeat: seq != next_seq && event.repeats != null

  is_interruption:
    description: Whether DSH wrote this event itself, on finding a turn that was cut short.
    cases:
      - when: event.key == 'turn/end'
        value: data.?reason.?kind.orValue(null) == 'interrupted'
      - value: >-
          event.key == 'tool/result' && has_text(message, 'id')
          && message.id.startsWith(constants.interrupted_result_id)

state:
  next_seq:
    description: The seq that the next row should have, or null after a row whose own is unknown.
    initial: 0
    updates:
      - {on: [$any], requires: [R-01], unless: is_repeat, set: 'seq == null ? null : seq + events_in_row'}
      - {on: packed_types, if_fired: [R-01], set: null}
      - {on: [$invalid], unless: is_blank(event), set: null}

  closers:
    description: The rows since the last step began that DSH may have written on loading the session.
    initial: []
    updates:
      - {on: [turn/start, step/start], set: '[]'}
      - on: [tool/result, step/end, turn/end, session/end-seed]
        when: is_interruption || event.key == 'step/end' || event.key == 'session/end-seed' && data == {}
        append: {line: event.line, seq: seq, type: event.key}

rules:
  - code: R-02
    name: wrong-seq
    severity: error
    description: A row's `seq` must be the number of events before it. A gap means lost events; a repeat, two writers.
    on: [$any]
    requires: [R-01]
    final: is_forgiving(event.torn)
    when: [seq == null || seq != next_seq, isMap(row)]
    fix: Run --repair --unsafe-repairs if a seq is used twice. Lost events must come from a backup.
    checks:
      - when: is_repeat
        subject: repeated lines
        message: '{the_event} repeats line {event.repeats}'
        repair: X-04-drop-repeat
      - {when: seq == null, subject: numbering, message: '{the_event} has no valid seq'}
      - when: next_seq != null
        subject: numbering
        message: '{the_event} comes where seq {next_seq} should'
        repair: X-05-drop-closers
    settle:
      - {when: is_dropped(finding), severity: warning, message: '{finding.message}; {dropped_note}'}
    examples:
      flags:
        - about: A gap.
          files: {session.jsonl.zstd: [{version: 0}, {type: turn/start, seq: 0}, {type: turn/end, seq: 5}]}
        - about: A line written twice.
          files: {session.jsonl.zstd: [{version: 0}, &start {type: turn/start, seq: 0}, *start]}
          repaired: {session.jsonl.zstd: [{version: 0}, *start]}
        - about: A second process opened the session, and marked the end of what it had read.
          files: {session.jsonl.zstd: [{version: 0}, {type: session/end-seed, seq: 0, data: {}}, *start]}
          repaired: {session.jsonl.zstd: [{version: 0}, *start]}
      passes:
        - files:
            session.jsonl.zstd:
              - {version: 0}
              - {type: text-chunks, seq0: 0, time0: 0, data: {turn: 1, step: 1, index: 0, dt: [9], texts: [a, b]}}
              - {type: step/end, seq: 2}

repairs:
  X-04-drop-repeat:
    description: Remove a line that repeats an earlier one byte for byte.
    safety: safe
    unless: event.torn
    steps:
      - {drop_line: '{log.path}', line: event.line}

  X-05-drop-closers:
    description: >-
      Remove the events with which a second process closed a turn, or marked the end of the log, while the first was
      still writing. Only DSH's own bookkeeping is lost.
    safety: unsafe
    let:
      overwritten: closers.filter(closer, closer.seq != null && closer.seq >= seq)
      types: overwritten.map(closer, closer.type)
    when:
      - seq < next_seq && !event.torn
      - size(overwritten) == next_seq - seq && overwritten[0].line == event.line - size(overwritten)
      # A step/end is DSH's own only if an interrupted turn/end follows it.
      - "!('step/end' in types) || 'turn/end' in types"
    steps:
      - {drop_line: '{log.path}', for: overwritten, as: closer, line: closer.line}
