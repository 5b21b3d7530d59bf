# Events are numbered 0, 1, 2 and so on. Up to release 0.1.2 nothing stopped two processes from writing one session,
# so a number can be used twice.

constants:
  interrupted_result_id: interrupted-tool-result-

views:
  is_next:
    description: Whether this row has the seq that is due.
    value: isInt(seq) && seq == next_seq

  is_repeat:
    description: Whether this row is out of place, and repeats an earlier line byte for byte.
    value: seq != next_seq && event.repeats != null

  overwritten_closers:
    description: The latest closers whose seqs this row, or the rows after it, use again.
    value: closers.filter(closer, closer.seq != null && closer.seq >= seq)

  overwrites_only_closers:
    description: Whether the rows just before this one, whose seqs it uses again, are all DSH's own bookkeeping.
    let:
      count: size(overwritten_closers)
      types: overwritten_closers.map(closer, closer.type)
    # A step/end is DSH's own only if an interrupted turn/end follows it.
    value: >-
      goes_back && !event.torn && count == next_seq - seq && overwritten_closers[0].line == event.line - count
      && (!('step/end' in types) || 'turn/end' in types)

  goes_back:
    description: Whether this row has a seq that was used before.
    value: seq != null && next_seq != null && seq < next_seq

  numbering_advice:
    description: What to do about a wrong seq in a log that is not to be split.
    cases:
      - when: overwrites_only_closers
        text: Run --repair --unsafe-repairs to remove the events with which a second process closed the turn.
      - when: goes_back && log.parent == '.'
        text: Check the whole store. If two processes wrote this log, it can be split there.
      - {value: constants.advice.restore}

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
      - {on: [$any], requires: [R-01], when: is_next || !is_repeat, set: 'seq == null ? null : seq + events_in_row'}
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
    requires: [R-01]
    final: is_forgiving(event.torn)
    subject: numbering
    checks:
      - on: [$any]
        when: '!is_next && isMap(row) && is_repeat'
        subject: repeated lines
        message: '{the_event} repeats line {event.repeats}'
        fix: '{repair_advice(!event.torn)}'
        repair: X-04-drop-repeat
      - on: [$any]
        when: '!is_next && (seq == null || next_seq != null) && isMap(row)'
        message: "{the_event} {seq == null ? 'has no valid seq' : 'comes where seq ' + string(next_seq) + ' should'}"
        fix: '{numbering_advice}'
        repair: X-05-drop-closers
      - &fork
        when: can_split && !fork_is_dropped
        at: fork
        details: {seq: fork.seq, type: fork.type, tool: null}
        message: '{fork_note}'
        fix: Run --repair --unsafe-repairs to split the log into two sessions with the same start.
        repair: X-12-split-fork
      - {<<: *fork, when: can_split && fork_is_dropped, severity: warning, message: '{fork_note}; {dropped_note}'}
    settle:
      # Only the whole log shows that it can be split. The finding of a fork then takes this one's place.
      - {when: finding.subject == 'numbering' && can_split, severity: off}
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
        - about: Two processes went on from seq 1, and took turns to write.
          files:
            --app--/s1/session.jsonl.zstd:
              - &header {type: session, version: 0, id: s1}
              - *start
              - &first {type: step/start, seq: 1, time: 1}
              - &second {type: step/start, seq: 1, time: 2}
              - &second_again [{type: plan/mode, seq: 2, time: 3}, {type: plan/mode, seq: 3, time: 4}]
              - &first_again {type: step/end, seq: 2, time: 5}
          repaired:
            --app--/s1/session.jsonl.zstd: [*header, *start, *first, *first_again]
            --app--/s1-fork-1/session.jsonl.zstd: [{<<: *header, id: s1-fork-1}, *start, *second, *second_again]
        - about: The second writer had read only one token of a packed row.
          files:
            --app--/s1/session.jsonl.zstd:
              - *header
              - &packed
                {type: text-chunks, seq0: 0, time0: 0, data: &run {turn: 1, step: 1, index: 0, dt: [9], texts: [a, b]}}
              - *second
          repaired:
            --app--/s1-fork-1/session.jsonl.zstd:
              - {<<: *header, id: s1-fork-1}
              - {<<: *packed, data: {<<: *run, dt: [], texts: [a]}}
              - *second
        - about: A plain log in which no turn ends after the fork loads without the second writer's events.
          files: {--app--/s1/session.jsonl: [*header, *start, *first, *second]}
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
    independent: true
    unless: event.torn
    steps:
      - {drop_line: '{log.path}', line: event.line}

  X-05-drop-closers:
    description: >-
      Remove the events with which a second process closed a turn, or marked the end of the log, while the first was
      still writing. Only DSH's own bookkeeping is lost.
    safety: unsafe
    independent: true
    when: overwrites_only_closers
    steps:
      - {drop_line: '{log.path}', for: overwritten_closers, as: closer, line: closer.line}
