# A .zstd log is zstd frames end to end: one for the header, then one for each batch of events.

views:
  frame_fault:
    description: The kind of fault at which reading had to stop, or null.
    value: log.fault.?kind.orValue(null)

  is_plain_text:
    description: Whether a log with the name of a zstd one does not even begin with a frame.
    value: frame_fault == 'magic' && log.fault.offset == 0

  at_frame_fault:
    description: The place of that fault.
    value: {path: log.path, line: log.fault.line}

  at_first_line:
    description: The place of the header.
    value: {path: log.path, line: 1}

fixtures:
  two_frames:
    files:
      session.jsonl.zstd: [{type: session}, {type: turn/start}]

rules:
  - code: F-01
    name: no-header
    severity: error
    description: The file is empty, or ends before its first frame or line does. Nothing of the session was saved.
    final: true
    when: 'log.fault == null && (log.compressed ? log.frames : log.lines) == 0'
    at: at_first_line
    subject: header
    message: "the log has no complete {log.compressed ? 'frame' : 'line'}"
    fix: Restore it from a backup, or remove the session's folder.
    examples:
      flags:
        - files: {session.jsonl.zstd: {base64: ''}}
        - files: {session.jsonl: '{"type": "sess'}
      passes:
        - given: two_frames

  - code: F-02
    name: not-a-frame
    severity: error
    description: Where a frame should begin there is something else, such as plain text, zeros or a damaged frame.
    at: at_frame_fault
    subject: frame
    details: {offset: log.fault.offset}
    checks:
      - when: frame_fault == 'padding'
        message: from byte {log.fault.offset} on the file holds only zeros, as after a power cut
        fix: '{repair_advice(log.frames > 0)}'
        repair: X-02-cut-zeros
      - when: frame_fault in ['magic', 'header']
        message: '{log.fault.message}'
        fix: '{repair_advice(is_plain_text)}'
        repair: X-01-compress
    examples:
      flags:
        - about: The plain text `{}` under the name of a zstd log.
          files: {session.jsonl.zstd: {base64: e30gCg==}}
        - about: A frame, then zeros.
          files: {session.jsonl.zstd: {base64: KLUv/SQDGQAAe30KutMRnAAAAAAAAAAA}}
      passes:
        - given: two_frames

  - code: F-03
    name: damaged-frame
    severity: error
    description: A complete frame does not decompress, or fails its checksum.
    when: frame_fault == 'content'
    at: at_frame_fault
    subject: frame
    details: {offset: log.fault.offset}
    message: '{log.fault.message}'
    fix: '{constants.advice.restore}'
    examples:
      flags:
        - files: {session.jsonl.zstd: {base64: KLUv/SQDGQAAe30KutMRAA==}}
      passes:
        - given: two_frames

  - code: F-04
    name: header-shares-its-frame
    severity: error
    description: The first frame must hold the header's line and nothing else. Recompressing a log by hand breaks this.
    unless: log.first_frame_is_line
    at: at_first_line
    subject: header
    message: the first frame is not exactly one line
    fix: '{repair_advice(is_header)}'
    repair: X-01-reframe
    examples:
      flags:
        - about: Two lines in one frame.
          files: {session.jsonl.zstd: {base64: KLUv/SQGMQAAe30Ke30K+sXgbg==}}
      passes:
        - given: two_frames

  - code: F-05
    name: last-line-unfinished
    severity: error
    description: The text of the complete frames must end in a newline.
    requires: [F-02, F-03, F-04]
    unless: log.ends_in_newline
    at: {path: log.path, line: log.lines + 1}
    subject: newline
    message: the last complete frame does not end in a newline
    fix: '{repair_advice(is_header)}'
    repair: X-01-reframe
    examples:
      flags:
        - files: {session.jsonl.zstd: "{\"type\":\"session\"}\n{}"}
          repaired: {session.jsonl.zstd: [{type: session}, {}]}
      passes:
        - given: two_frames

  - code: F-06
    name: torn-tail
    severity: info
    description: >-
      The file ends in the middle of a write, because DSH is writing now or was stopped. This is not damage:
      DSH keeps the whole lines, and tidies the rest when the session is resumed.
    when: log.torn != null
    at: {path: log.path, line: log.torn.line}
    subject: tail
    details: {offset: log.torn.offset, size: log.torn.size}
    message: the last {log.torn.size} bytes are an unfinished write
    examples:
      flags:
        - files: {session.jsonl: "{}\n{\"type\": \"tu"}
      passes:
        - given: two_frames

repairs:
  X-01-compress:
    description: Compress plain text that has the name of a zstd log.
    safety: safe
    independent: true
    when: is_plain_text
    steps:
      - reframe: '{log.path}'

  X-01-reframe:
    description: Give the header a frame of its own, and the last line its newline.
    safety: safe
    independent: true
    when: is_header
    steps:
      - reframe: '{log.path}'

  X-02-cut-zeros:
    description: Remove the zero bytes after the last complete frame.
    safety: safe
    independent: true
    when: log.frames > 0
    steps:
      - reframe: '{log.path}'
