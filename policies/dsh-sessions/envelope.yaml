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
  ends_inheritance:
    description: Whether this event marks the end of what a forked session inherited.
    value: event.key == 'session/end-seed' && field('inherited') == true

  undecodable_result:
    description: Why an upgrade from format 3 stops at this tool result as it decodes the log, or null.
    when: event.key == 'tool/result'
    cases:
      - {unless: isMap(data), text: '`data` is not a map'}
      - when: has(data.error) && (size(content) != 1 || result.?type.orValue(null) != 'tool-result')
        text: it has an `error`, but not one `tool-result` block

  own_event_keys:
    description: The keys that a plugin added beside `type` and `data`, if they are all that is wrong with the event.
    let:
      faults: misfits(row, constants.envelope)
    value: "!event.torn && faults.all(each, each.problem == 'unexpected') ? faults.map(each, each.keys[0]) : []"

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
      in_envelope: misfit(row, constants.envelope)
      mistake: 'in_envelope == null && upgrading && version == 3 ? undecodable_result : in_envelope'
    when: mistake != null
    unless: is_packed
    subject: '{culprit}'
    message: '{the_event} is malformed: {mistake}'
    fix: >-
      {own_event_keys == [] ? constants.advice.report
        : 'Run --repair --unsafe-repairs to drop ' + show(own_event_keys) + '.'}
    repair: X-11-drop-event-keys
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
          repaired: {session.jsonl.zstd: [{version: 4}, {type: plan/mode, seq: 0, time: 0, data: {}}]}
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

repairs:
  X-11-drop-event-keys:
    description: Remove the keys of an event that no release knows. What they held stays only in the backup.
    safety: unsafe
    when: own_event_keys != []
    steps:
      - {unset_in_line: '{log.path}', for: own_event_keys, line: event.line, keys: '[item]'}
    detail: dropped {own_event_keys} from {event.key}
