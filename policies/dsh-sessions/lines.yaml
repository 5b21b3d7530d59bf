# Lines that DSH cannot read. In a plain log, in a torn frame and during an upgrade it takes such a line for a
# write that was cut short, unless a finished turn follows, and silently loads only what came before it.

patterns:
  blank_line:
    description: A line with nothing on it.
    regex: '^\x{FEFF}?\s*$'
    matches: ['', ' ']
    rejects: ['{}']
  byte_order_mark: '^\x{FEFF}'

constants:
  # In milliseconds: the end of the year 9999, and a day.
  latest_time: 253402300799999
  longest_usual_gap: 86400000
  packed_rows:
    text-chunks: &packed_text
      type: string
      seq0: count
      time0: whole
      data: {turn: number, step: number, index: number, dt: [whole], texts: [string]}
    reasoning-chunks: *packed_text
    tool-call-chunks:
      <<: *packed_text
      data: {turn: number, step: number, index: number, id: string, (name): string, dt: [whole], args: [string]}

functions:
  is_blank:
    args: [record]
    value: record.error != null && record.text.matches(patterns.blank_line)

  has_mark:
    args: [record]
    value: record.text.matches(patterns.byte_order_mark)

  is_forgiving:
    description: Whether DSH may drop a bad line, and all after it, instead of refusing the log.
    args: [torn]
    value: torn || !log.compressed || upgrading

  is_dropped:
    args: [finding]
    value: is_forgiving(finding.torn) && last_turn_end < finding.line

views:
  is_packed:
    description: Whether the row stands for a run of streamed tokens, each an event with a seq of its own.
    value: version <= 1 && event.key in constants.packed_rows

  is_usual_packed_row:
    description: Whether a packed row has its shape, a sound `index`, and times that cannot grow too large.
    let:
      shape: constants.packed_rows[event.key]
      time: {text: '0..{constants.latest_time}'}
      gap: {text: '0..{constants.longest_usual_gap}'}
    value: >-
      misfit(row, shape.merge({'time0': time, 'data': shape.data.merge({'index': 'count', 'dt': [gap]})})) == null

  packed_types:
    description: The types of packed row that this format has.
    value: 'version <= 1 ? constants.packed_rows.keys() : []'

  events_in_row:
    description: How many seqs this row takes up.
    cases:
      - {unless: is_packed, value: 1}
      - {when: event.key == 'tool-call-chunks', value: size(row.data.args)}
      - {value: size(row.data.texts)}

  dropped_note:
    description: The end of a warning about a log that loads only in part.
    text: DSH loads the log without this line or any after it, and resuming makes the loss permanent

state:
  last_turn_end:
    description: The line of the latest turn/end. An upgrade overlooks one that it cannot decode.
    initial: 0
    updates:
      - on: [turn/end]
        unless:
          - upgrading && version >= 2 && misfit(row, constants.envelope) != null
          - upgrading && has(row.sourceEventSeqs) && !is_citation_list
        set: event.line

rules:
  - code: C-01
    name: line-not-json
    severity: error
    description: Every line must be JSON. Blank lines, a byte order mark and `NaN` are not.
    on: [$invalid]
    final: is_forgiving(event.torn)
    fix: '{repair_advice(!event.torn)}'
    checks:
      - {when: is_blank(event), subject: blank line, message: the line is blank, repair: X-02-drop-blank-line}
      - when: has_mark(event)
        subject: byte order mark
        message: the line starts with a byte order mark
        repair: X-02-strip-mark
      - {subject: not JSON, message: 'the line is not JSON: {event.error}', fix: '{constants.advice.restore}'}
    settle: &dropped
      - {when: is_dropped(finding), severity: warning, message: '{finding.message}; {dropped_note}'}
    examples:
      flags:
        - files: {session.jsonl.zstd: "{}\n{\"type\": \"turn/st\n"}
        - files: {session.jsonl: "{}\n\n{}\n"}
          repaired: {session.jsonl: "{}\n{}\n"}
        - files: {session.jsonl: "{}\n\uFEFF{}\n"}
          repaired: {session.jsonl: "{}\n{}\n"}
      passes:
        - about: JavaScript reads all of this.
          files: {session.jsonl: "{}\r\n{\"a\": 1e999, \"a\": \"\\ud800\"}\r\n"}

  - code: R-01
    name: malformed-packed-row
    severity: error
    description: >-
      Formats 0 and 1 pack a run of streamed tokens into one row, with the time gap between each two of them in `dt`.
    on: packed_types
    final: is_forgiving(event.torn)
    let:
      mistake: misfit(row, constants.packed_rows[event.key])
      gaps: row.data.dt
    subject: '{culprit}'
    fix: '{constants.advice.restore}'
    checks:
      - {when: ['!is_usual_packed_row', mistake != null], message: '{the_event} is malformed: {mistake}'}
      - when: size(gaps) != events_in_row - 1
        message: '{the_event} has {events_in_row} tokens, but {size(gaps)} gaps between them'
      - let:
          last_time: 'gaps.fold(time, gap, row.time0, abs(time) > constants.largest_whole ? time : time + gap)'
        when: ['!is_usual_packed_row', abs(last_time) > constants.largest_whole]
        message: the times of {the_event} grow too large
    settle: *dropped
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - {type: text-chunks, seq0: 0, time0: 0, data: {turn: 1, step: 1, index: 0, dt: [], texts: [a, b]}}
        - files:
            session.jsonl:
              - {version: 0}
              - {type: text-chunks, seq0: 0, time0: 0, data: {turn: 1, step: 1, index: 0, dt: [], texts: [7]}}
        - files:
            session.jsonl:
              - {version: 0}
              - {type: text-chunks, seq0: 0, time0: 9007199254740991,
                 data: {turn: 1, step: 1, index: 0, dt: [9], texts: [a, b]}}
      passes:
        - files:
            session.jsonl:
              - {version: 0}
              - {type: text-chunks, seq0: 0, time0: 0, data: {turn: 1, step: 1, index: 0, dt: [9], texts: [a, b]}}

repairs:
  X-02-drop-blank-line:
    description: Remove a blank line.
    safety: safe
    independent: true
    unless: event.torn
    steps:
      - {drop_line: '{log.path}', line: event.line}

  X-02-strip-mark:
    description: Remove a byte order mark.
    safety: safe
    unless: event.torn
    steps:
      - {strip_from_line: '{log.path}', line: event.line, prefix: "\uFEFF"}
