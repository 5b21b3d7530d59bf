# What every event has in common, and the marker that ends the history that a forked session inherited.

constants:
  envelope:
    type: string
    seq: count
    time: whole
    data: any
    (ignorable): true
    (surfaceOp): any
    (sourceEventSeqs): any

views:
  ends_inheritance: event.key == 'session/end-seed' && field('inherited') == true

  inherited_events:
    description: How many events the session took over from its parent.
    cases:
      - {when: version >= 2, value: 'inheritance_marker != null ? inheritance_marker : 0'}
      - {when: 'isInt(header.?seedLength.orValue(null))', value: header.seedLength}
      - {value: 0}

state:
  inheritance_marker:
    description: The seq of the latest marker.
    initial: null
    updates:
      - {on: [session/end-seed], when: ends_inheritance, set: seq}

rules:
  - code: R-03
    name: malformed-event
    severity: error
    description: >-
      An event is an object with `type`, `seq`, `time` and `data`, perhaps `ignorable`, `surfaceOp` and
      `sourceEventSeqs`, and no other key.
    on: [$any]
    requires: [R-02]
    final: is_forgiving(event.torn) && (version >= 2 || !isMap(row))
    let:
      mistake: misfit(row, constants.envelope)
    when: mistake != null
    unless: is_packed
    subject: '{culprit}'
    message: '{the_event} is malformed: {mistake}'
    fix: '{constants.advice.report}'
    # Formats 0 and 1 forgive only a row that has no seq.
    settle:
      - when: is_dropped(finding) && (version >= 2 || finding.details.seq == null)
        severity: warning
        message: '{finding.message}; {dropped_note}'
    examples:
      flags:
        - files: {session.jsonl.zstd: [{version: 0}, null]}
        - files: {session.jsonl.zstd: [{version: 4}, {type: plan/mode, seq: 0, time: 0.5, data: {}}]}
        - files: {session.jsonl.zstd: [{version: 4}, {type: plan/mode, seq: 0, time: 0, data: {}, plugin: planner}]}
      passes:
        - files: {session.jsonl.zstd: [{version: 4}, {type: plan/mode, seq: 0, time: 0, data: {}}]}

  - code: H-02
    name: inheritance-mismatch
    severity: error
    description: >-
      From format 2 on, `isSeeded` in the header says whether the log has a session/end-seed with `inherited: true`.
    requires: [F-02, F-03, H-01, C-01, R-03]
    when: version >= 2
    fix: '{constants.advice.restore}'
    checks:
      - {on: [session/end-seed], unless: isMap(data), subject: '{culprit}', message: '{the_event} has no data object'}
      - when: is_header && header.isSeeded != (inheritance_marker != null)
        at: log.first
        subject: isSeeded
        message: "`isSeeded` is {header.isSeeded}, but the log has {header.isSeeded ? 'no' : 'an'} inheritance marker"
    examples:
      flags:
        - files:
            session.jsonl:
              - &seeded {type: session, version: 4, id: s1, createdAt: 0, delegationDepth: 0, isSeeded: true}
        - files: {session.jsonl: [{version: 3}, {type: session/end-seed, seq: 0, time: 0, data: null}]}
      passes:
        - files: {session.jsonl: [*seeded, {type: session/end-seed, seq: 0, time: 0, data: {inherited: true}}]}
