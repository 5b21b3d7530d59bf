# Line 1 describes the session.

patterns:
  absolute_path:
    description: An absolute path of any system. Which of these DSH takes depends on the machine that reads the log.
    regex: '^(?:[/\\]|[A-Za-z]:[/\\])'
    matches: ['/srv/app', 'C:\app']
    rejects: ['app', 'C:app']

constants:
  # Shapes, for `misfit`. A key in parentheses may be left out, `=word` is that very word, and `...` is all other keys.
  header:
    common: &common
      type: =session
      version: count
      id: string
      createdAt: count
      delegationDepth: count
      (cwd): string
      (parentSession): string
      (agentPreset): string
      (origin): =subagent
    in_v0_releases: {<<: *common, (seedLength): count, ...: any}
    until_v1: {<<: *common, (seedLength): count}
    since_v2: {<<: *common, isSeeded: bool}
  retired_header_keys: [sandboxMode, approvalPolicy]

views:
  is_header:
    description: Whether line 1 is a session's header.
    value: header.?type.orValue(null) == 'session'

  has_untidy_start:
    description: Whether a blank line or a byte order mark comes before the header.
    value: is_blank(log.first) || has_mark(log.first)

  own_header_keys:
    description: The keys that a plugin added to a header of format 0. Only its own releases allow them.
    let:
      is_sound: version == 0 && misfit(header, constants.header.in_v0_releases) == null
    value: 'is_sound ? misfits(header, constants.header.until_v1).map(each, each.keys[0]) : []'

  header_fault:
    description: What is wrong with the header's fields, or null.
    let:
      shape:
        cases:
          - {when: version >= 2, value: constants.header.since_v2}
          - {when: version == 0 && !upgrading, value: constants.header.in_v0_releases}
          - {value: constants.header.until_v1}
      mistake: misfit(header, shape)
      retired: constants.retired_header_keys.find(key, key in header)
    cases:
      - {when: mistake != null, value: mistake}
      - {when: retired != null, text: '`{retired}` is no longer allowed'}
      - {when: has(header.cwd) && !header.cwd.matches(patterns.absolute_path), text: '`cwd` is not an absolute path'}

rules:
  - code: C-02
    name: not-a-header
    severity: error
    description: Line 1 must be a JSON object of type `session`. Without it the format is unknown.
    final: true
    when: log.first != null && !is_header
    at: log.first
    subject: header
    message: "line 1 is {log.first.error != null ? 'not JSON' : 'not a session header'}"
    fix: '{repair_advice(has_untidy_start)}'
    repair: X-02-tidy-start
    examples:
      flags:
        - files: {session.jsonl: [{type: turn/start}]}
        - files: {session.jsonl: "\uFEFF{\"type\":\"session\"}\n"}
          repaired: {session.jsonl: "{\"type\":\"session\"}\n"}
      passes:
        - files: {session.jsonl: [{type: session}]}

  - code: H-01
    name: malformed-header
    severity: error
    description: A field of the header is missing, mistyped or unknown. Only format 0's own releases allow extra keys.
    when: is_header
    at: log.first
    subject: header
    checks:
      - &own_keys
        when: upgrading && own_header_keys != []
        message: 'the header is malformed: {header_fault}'
        fix: "{upgrade_advice('drop ' + show(own_header_keys), false)}"
        repair: X-11-drop-header-keys
      - when: header_fault != null
        message: 'the header is malformed: {header_fault}'
        fix: Correct that key in line 1, or restore the log from a backup.
      - <<: *own_keys
        when: forecasting && own_header_keys != []
        severity: warning
        message: 'the header has keys of its own ({own_header_keys}); {refusal_note}'
    examples:
      flags:
        - files: {session.jsonl: [{type: session, version: 0, id: s1, createdAt: 0}]}
        - files:
            session.jsonl:
              - {type: session, version: 4, id: s1, createdAt: 0, delegationDepth: 0, isSeeded: false, pinned: true}
        - &pinned
          files: {session.jsonl: [{type: session, version: 0, id: s1, createdAt: 0, delegationDepth: 0, pinned: true}]}
        - <<: *pinned
          options: {upgrade: true}
          repaired: {session.jsonl: [{type: session, version: 0, id: s1, createdAt: 0, delegationDepth: 0}]}
      passes:
        - {<<: *pinned, params: {forecast: false}}

repairs:
  X-02-tidy-start:
    description: Remove a byte order mark or a blank line from before the header.
    safety: safe
    independent: true
    when: has_untidy_start
    steps:
      - {drop_line: '{log.path}', line: 1, when: is_blank(log.first)}
      - {strip_from_line: '{log.path}', line: 1, prefix: "\uFEFF", unless: is_blank(log.first)}

  X-11-drop-header-keys:
    description: Remove the keys of a format 0 header that later releases do not know. Their values are lost.
    safety: unsafe
    when: upgrading
    steps:
      - {unset_in_line: '{log.path}', for: own_header_keys, line: 1, keys: '[item]'}
    detail: dropped {own_header_keys} from the header
