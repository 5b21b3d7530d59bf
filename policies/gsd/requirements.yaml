# REQUIREMENTS.md, against its own traceability table and against the roadmap.

rules:
  - code: X010
    name: stale-requirement
    severity: warning
    description: >-
      A requirement's box and its status in the traceability table disagree, or it is still pending although all its
      phases are finished. A milestone audit will then report the wrong coverage.
    let:
      stale: stale_requirements
      ids: stale.map(requirement, requirement.id).sortNatural()
    when: size(stale) > 0
    unless: conflict_in(requirements_file) != null
    subject: REQUIREMENTS.md
    message: In REQUIREMENTS.md, the box or the status is out of date for {ids}{in_workstream}
    fix: Tick each requirement that is met and mark it Complete in the table; leave the others unticked and Pending.
    at: stale[0].row
    details: {ids: ids}
    items: ids
    waits: true
    repair: [markVerifiedRequirements, markDeliveredRequirements]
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
          repaired:
            .planning/REQUIREMENTS.md: |
              - [x] **LOAN-01**: Borrow a book

              | Requirement | Phase | Status |
              |---|---|---|
              | LOAN-01 | Phase 2, Phase 3 | Complete |
        - about: Its status is that of a requirement whose phase is open.
          files:
            .planning/ROADMAP.md: "- [x] Phase 2: Lainat\n- [ ] Phase 3: Sakot"
            .planning/REQUIREMENTS.md: |
              - [ ] LOAN-01
              - [ ] FINE-01

              | ID | Phase | Status |
              |---|---|---|
              | LOAN-01 | 2 | Odottaa |
              | FINE-01 | 3 | Odottaa |
        - about: Whatever its status means, its box is empty. That is reported, and left for the owner to mend.
          files:
            .planning/ROADMAP.md: '- [x] Phase 2: Loans'
            .planning/REQUIREMENTS.md: "- [ ] LOAN-01\n\n| ID | Phase | Status |\n|-|-|-|\n| LOAN-01 | 2 | Drafted |"
          repaired:
            .planning/REQUIREMENTS.md: "- [ ] LOAN-01\n\n| ID | Phase | Status |\n|-|-|-|\n| LOAN-01 | 2 | Drafted |"
        - about: The project keeps no boxes.
          files:
            .planning/ROADMAP.md: '- [x] Phase 2: Loans'
            .planning/REQUIREMENTS.md: "| ID | Phase | Status |\n|-|-|-|\n| LOAN-01 | 2 | To do |"
        - about: The columns are in another order, and the status is a symbol.
          given: verified_loans
          files:
            .planning/ROADMAP.md: '- [x] Phase 2: Loans'
            .planning/REQUIREMENTS.md: "- [ ] F-1.2\n\n| Phase | ID | State |\n|-|-|-|\n| 2 (of 3) | F-1.2 | ⏳ |"
          repaired:
            .planning/REQUIREMENTS.md: "- [x] F-1.2\n\n| Phase | ID | State |\n|-|-|-|\n| 2 (of 3) | F-1.2 | Complete |"
        - about: The table gives no status.
          files:
            .planning/ROADMAP.md: '- [x] Phase 2: Loans'
            .planning/REQUIREMENTS.md: "- [ ] LOAN-01\n\n| ID | Where |\n|-|-|\n| LOAN-01 | Phase 2 |"
          repaired: {.planning/REQUIREMENTS.md: "- [x] LOAN-01\n\n| ID | Where |\n|-|-|\n| LOAN-01 | Phase 2 |"}
        - about: There is no table, and the list is numbered.
          given: verified_loans
          files:
            .planning/ROADMAP.md: "- [x] Phase 2: Loans\n### Phase 2: Loans\n**Requirements**: LOAN-01, LOAN-02"
            .planning/REQUIREMENTS.md: "1. [ ] **LOAN-01**\n2. [ ] LOAN-02 (deferred)\n3. [ ] FINE-01"
          repaired: {.planning/REQUIREMENTS.md: "1. [x] **LOAN-01**\n2. [ ] LOAN-02 (deferred)\n3. [ ] FINE-01"}
        - about: What somebody held back is left for them to decide.
          given: verified_loans
          files:
            .planning/ROADMAP.md: '- [x] Phase 2: Loans'
            .planning/REQUIREMENTS.md: |
              - [ ] LOAN-01
              - [x] LOAN-02

              | ID | Fase | Estado |
              |---|---|---|
              | `LOAN-01` | 2 | Pendiente (mayo) |
              | `LOAN-02` | 2 | ⚠️ Blocked |
          repaired:
            .planning/REQUIREMENTS.md: |
              - [x] LOAN-01
              - [x] LOAN-02

              | ID | Fase | Estado |
              |---|---|---|
              | `LOAN-01` | 2 | Complete (mayo) |
              | `LOAN-02` | 2 | ⚠️ Blocked |
      passes:
        - about: The verification of one of its phases found gaps, which is X009.
          given: loan_requirement
          files:
            .planning/ROADMAP.md: "- [x] Phase 2: Loans\n- [x] Phase 3: Fines"
            .planning/phases/03-fines/03-VERIFICATION.md: "---\nstatus: gaps_found\n---"
        - files:
            .planning/STATE.md: 'Milestone: v1.0'
            .planning/ROADMAP.md: '- [x] Phase 2: Loans'
            .planning/REQUIREMENTS.md: |
              - [ ] LOAN-01
              - [ ] LOAN-02
              - [x] LOAN-03
              - [x] LOAN-04

              | ID | Phase | Status |
              |---|---|---|
              | LOAN-01 | 2 | Not applicable |
              | LOAN-02 | 2 | Implemented, awaiting review |
              | LOAN-03 | 2 | Gaps closed in 02-03 |
              | LOAN-04 | 2 | v1.0 |
        - about: One of its phases is still open.
          given: loan_requirement
          files: {.planning/ROADMAP.md: "- [x] Phase 2: Loans\n- [ ] Phase 3: Fines"}

  - code: X011
    name: undefined-requirement
    severity: info
    description: A phase is to deliver a requirement that REQUIREMENTS.md does not have, so nothing says what it is.
    let:
      families: defined_requirements.map(each, each.family).toSet()
      written: requirements.prose.flatMap(part, part.text.findAll(patterns.id_stem)).map(id, key_of(id)).toSet()
    for: cited_requirements
    as: requirement
    when: requirement.family in families
    unless: key_of(requirement.id.capture(patterns.id_stem).match) in written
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
        - about: The requirement was split into parts.
          files:
            .planning/REQUIREMENTS.md: "- [ ] LOAN-01: Borrow\n- [ ] LOAN-02A: At the desk\n- [ ] LOAN-02B: By post"
            .planning/ROADMAP.md: "### Phase 2: Loans\n**Requirements**: LOAN-02"

  - code: X036
    name: untraced-requirement
    severity: info
    description: A requirement has no row in the traceability table, so an audit will not ask whether it was delivered.
    let:
      # After a blank line, a table may go on without a header.
      tables: trace_tables + requirements.tables.filter(table, size(table.header) == 0)
      rows: tables.flatMap(table, table.rows)
      traced: rows.flatMap(row, row.text.findAll(patterns.id_stem)).toSet()
      ranged: rows.flatMap(row, row.text.captureAll(patterns.id_range)).map(found, found.family).toSet()
      untraced:
        for: defined_requirements
        as: requirement
        unless:
          - requirement.id.capture(patterns.id_stem).match in traced
          - requirement.family in ranged || requirement.box == 'dropped'
          - requirement.row.under.exists(title, title.matches(patterns.later_section))
      ids: untraced.map(requirement, requirement.id).distinct()
    when: [size(trace_tables) > 0, size(untraced) > 0]
    subject: REQUIREMENTS.md
    message: The traceability table of REQUIREMENTS.md has no row for {ids}{in_workstream}
    fix: Add a row that names the phase which delivers each, or move it to a section for later work.
    at: untraced[0].row
    items: ids
    examples:
      flags:
        - files: {.planning/REQUIREMENTS.md: "- [x] LOAN-01\n- [x] LOAN-02\n\n| ID | Phase |\n|-|-|\n| LOAN-02 | 2 |"}
      passes:
        - files:
            .planning/REQUIREMENTS.md: |
              - [ ] LOAN-02
              - [ ] FINE-01
              ## Future
              - [ ] HOLD-01
              ## Traceability
              | ID | Phase |
              |---|---|
              | LOAN-01..03 | 2 |

              | FINE-01 | 3 |

repairs:
  markVerifiedRequirements:
    description: Mark as met the requirements of finished phases, where the box, the status or a verification says so.
    safety: safe
    let:
      lagging: stale_requirements.filter(each, lags_behind_phases(each) && is_surely_met(each))
    when: size(lagging) > 0
    detail: >-
      {lagging.map(each, each.id +
      (standing_of(each) == 'unmet' && each.status != '' ? ' (was ' + each.row.named[each.column] + ')' : ''))}
    steps: &mark_as_met
      - replace_in_line: '{row.path}'
        for: lagging.filter(each, each.box == 'empty').flatMap(each, each.box_rows)
        as: row
        line: row.line
        old: '[ ]'
        new: '[x]'
      - set_cell: '{requirement.row.path}'
        for: lagging.filter(each, standing_of(each) == 'unmet' && each.column in each.row.?named.orValue({}))
        as: requirement
        let:
          outdated: outdated_part(requirement.status)
        line: requirement.row.line
        column: requirement.column
        text: Complete{requirement.row.named[requirement.column].drop(size(outdated))}

  markDeliveredRequirements:
    description: Mark as met the requirements of finished phases that no verification vouches for.
    safety: unsafe
    let:
      lagging: stale_requirements.filter(each, lags_behind_phases(each))
    when: size(lagging) > 0
    detail: '{lagging.map(each, each.id)}'
    steps: *mark_as_met

fixtures:
  loan_requirement:
    files:
      .planning/REQUIREMENTS.md: |
        - [ ] **LOAN-01**: Borrow a book

        | Requirement | Phase | Status |
        |---|---|---|
        | LOAN-01 | Phase 2, Phase 3 | Pending |
