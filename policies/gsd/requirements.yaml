# REQUIREMENTS.md, against its own traceability table and against the roadmap.

params:
  met_statuses:
    default: [complete, done]
    items: string
    description: The statuses, in lower case, of a requirement that is met.
  unmet_statuses:
    default: [pending]
    items: string
    description: The statuses, in lower case, of a requirement that is still to be met.

patterns:
  # API-01, UI-NAV-3b. All before the last hyphen is its family.
  requirement_id: '(?<![A-Za-z0-9-])(?<family>[A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*)-\d+[a-z]?(?![A-Za-z0-9-])'
  # The line under a phase's heading that lists what it delivers.
  requirements_line: '(?i)^requirements:'
  # Each id in a cell such as "Phase 2, Phase 3".
  phase_in_cell: '(?<![\w.-])(?&phase_id)'

views:
  defined_requirements:
    description: The checkbox rows of REQUIREMENTS.md that start with an id.
    for: requirements.checkboxes
    as: row
    let:
      found: row.clean.capture(patterns.requirement_id)
    when: [found != null, found.start == 0]
    value: {id: found.match, family: found.family, box: 'constants.box_states[row.box]'}

  traced_requirements:
    description: The requirements that have one kind of box, and exactly one table row.
    let:
      rows_by_id: requirements.tables.flatMap(table, table.rows).groupBy(row, row.cells.first().orValue(null))
      rows: rows_by_id[?definitions[0].id].orValue([])
    for: defined_requirements.groupBy(each, each.id).values()
    as: definitions
    when: [size(rows) == 1, 'definitions.all(each, each.box == definitions[0].box)']
    value:
      id: definitions[0].id
      box: definitions[0].box
      row: rows[0]
      status: rows[0].named.?status.orValue('').lower()

  cited_requirements:
    description: The ids on the "Requirements:" lines of the phases in play.
    let:
      keys: body_lines.keys().filter(key, !is_sentinel(key) && is_in_play(key))
      lines: keys.flatMap(key, body_of(key)).filter(part, part.clean.matches(patterns.requirements_line))
    value: >-
      lines.flatMap(part, part.clean.captureAll(patterns.requirement_id).map(found,
        {'id': found.match, 'family': found.family, 'path': part.path, 'line': part.line}))

functions:
  is_delivered:
    description: Whether a row names phases, and all of them are ticked.
    args: [row]
    let:
      keys: row.named.?phase.orValue('').captureAll(patterns.phase_in_cell).map(found, key_of(found.id))
    value: size(keys) > 0 && keys.all(key, is_ticked(key) && !is_retired(key))

  is_stale:
    args: [requirement]
    let:
      is_pending: requirement.status in params.unmet_statuses
    cases:
      - when: requirement.box == 'ticked'
        value: is_pending
      - when: requirement.box == 'empty'
        value: requirement.status in params.met_statuses || (is_pending && is_delivered(requirement.row))
      - value: false

rules:
  - code: X010
    name: stale-requirement
    severity: info
    description: >-
      A requirement's box and its status in the traceability table disagree, or it is still pending although all its
      phases are ticked. A milestone audit will then report the wrong coverage.
    let:
      stale: traced_requirements.filter(requirement, is_stale(requirement))
      ids: stale.map(requirement, requirement.id).sortNatural()
    when: size(stale) > 0
    subject: REQUIREMENTS.md
    message: In REQUIREMENTS.md, the box or the status is out of date for {ids}{in_workstream}
    fix: Tick each requirement that is met and mark it Complete in the table; leave the others unticked and Pending.
    at: stale[0].row
    details: {ids: ids}
    examples:
      flags:
        - files:
            .planning/REQUIREMENTS.md: |
              - [x] **LOAN-01**: Borrow a book

              | Requirement | Status |
              |---|---|
              | LOAN-01 | Pending |
        - given: loan_requirement
          files: {.planning/ROADMAP.md: "- [x] Phase 2: Loans\n- [x] Phase 3: Fines"}
      passes:
        - about: One of its phases is still open.
          given: loan_requirement
          files: {.planning/ROADMAP.md: "- [x] Phase 2: Loans\n- [ ] Phase 3: Fines"}

  - code: X011
    name: undefined-requirement
    severity: info
    description: A phase is to deliver a requirement that REQUIREMENTS.md does not have, so nothing says what it is.
    let:
      families: defined_requirements.map(each, each.family).toSet()
      written: requirements.prose.flatMap(part, part.text.findAll(patterns.requirement_id)).toSet()
    for: cited_requirements
    as: requirement
    when: requirement.family in families
    unless: requirement.id in written
    subject: '{requirement.id}'
    message: The roadmap cites {requirement.id}, which is not in REQUIREMENTS.md{in_workstream}
    fix: Correct the id, or add the requirement.
    examples:
      flags:
        - given: loan_requirement
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Requirements**: LOAN-01, LOAN-02"}
          subjects: [LOAN-02]
      passes:
        - about: No requirement has the family ISO, so that is some other kind of id.
          given: loan_requirement
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Requirements**: LOAN-01 (dates in ISO-8601)"}

fixtures:
  loan_requirement:
    files:
      .planning/REQUIREMENTS.md: |
        - [ ] **LOAN-01**: Borrow a book

        | Requirement | Phase | Status |
        |---|---|---|
        | LOAN-01 | Phase 2, Phase 3 | Pending |
