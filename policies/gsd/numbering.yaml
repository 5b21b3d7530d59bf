# One number for two phases, which is what adding, removing or merging phases leaves behind.

params:
  compared_declarations:
    default: 12
    min: 2
    description: How many of the headings and checkbox rows with one number are compared with each other.

patterns:
  # What follows the title in a checkbox row: the " - lend books" of "Phase 2: Loans - lend books".
  row_remark: '\s+(?:[—–]|--?)\s.*'

views:
  reused_numbers:
    description: For each number that the roadmap gives to two phases, the `first` and the `second` declaration.
    let:
      clashes:
        for: declarations_by_key.keys()
        as: key
        let:
          live: live_declarations_of(key).take(params.compared_declarations)
          first: live.find(each, live.exists(other, other.line > each.line && names_another_phase(each, other)))
          second: live.find(other, other.line > first.line && names_another_phase(first, other))
        when: [size(live) > 1, key in live_keys || is_sentinel(key), first != null]
        value: {key: key, first: first, second: second}
    value: clashes.indexBy(clash, clash.key)

  shared_rows:
    description: For each number that has several progress rows in one table, those rows.
    let:
      groups:
        for: rows_by_key.keys().filter(key, size(rows_by_key[key]) > 1 && key in live_keys)
        as: key
        let:
          titled: live_rows_of(key).filter(row, row_title(row) != '' && (row.progress != null || count_in(row) != null))
        value: titled.groupBy(row, row.table).values().filter(rows, size(rows) > 1)
    value: groups.flatten().indexBy(rows, rows[0].key)

functions:
  described_title_of:
    description: All that follows the id in a declaration.
    args: [declaration]
    value: declaration.clean.replaceAll(patterns.declaration, '').trim()

  title_of:
    description: The title of a declaration, without the remark after it.
    args: [declaration]
    value: described_title_of(declaration).replaceAll(patterns.row_remark, '')

  row_title:
    description: The title in a table row - what follows the id, or else the cell of a column that names the phase.
    args: [row]
    let:
      after_id: row.first_cell.replaceAll(patterns.phase_cell, '').replaceAll(patterns.decoration, '')
      column: range(1, size(row.titles)).find(index, row.titles[index] in params.name_column_titles)
    value: "after_id != '' || column == null ? after_id : row.cells[?column].orValue('')"

  names_another_phase:
    description: >-
      Whether two declarations of one number are of two phases. A heading may reword the title of its checkbox row;
      of two headings, or two rows, one title must hold the other. Two milestones may each start from 1.
    args: [first, second]
    let:
      stems: title_stems(title_of(first))
      other_stems: title_stems(title_of(second))
    cases:
      - when: title_of(first) == title_of(second)
        value: false
      - when: first.milestone != null && second.milestone != null && first.milestone != second.milestone
        value: false
      - when: "[first, second].exists(each, each.box == 'dropped' || each.text.matches(patterns.struck_through))"
        value: false
      - when: (first.box == null) == (second.box == null)
        value: '!stems.isSubsetOf(other_stems) && !other_stems.isSubsetOf(stems)'
      - value: >-
          !are_alike(title_of(first), described_title_of(second))
          && !are_alike(described_title_of(first), title_of(second))

  is_ambiguous:
    description: Whether a number stands for two phases, so that nothing can be compared with it.
    args: [key]
    value: key in reused_numbers || key in shared_rows

rules:
  - code: X021
    name: phase-number-reused
    severity: warning
    description: Two phases of the roadmap have one number. GSD finds the first, so the other is never planned.
    for: reused_numbers.values()
    as: clash
    subject: '{clash.key}'
    message: >-
      Phase {clash.key} is both "{title_of(clash.first)}" (line {clash.first.line}) and
      "{title_of(clash.second)}"{in_workstream}
    fix: Give one of them a number of its own. If they are one phase, give them one title.
    at: clash.second
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: |
              - [ ] **Phase 3: Fines** - charge for late books
              - [ ] Phase 4: 预约
              - [ ] Phase 4: 罚款
              ### Phase 03: Reading groups
              ### Phase 999.1: Export to a CSV file (BACKLOG)
              ### Phase 999.1: Import from a CSV file (BACKLOG)
          subjects: ['3', '4', '999.1']
      passes:
        - about: A title may be shortened or reworded.
          files:
            .planning/ROADMAP.md: |
              - [ ] **Phase 3: Fines** - charge for late books
              - [ ] **Phase 4: Holds & Reminders**
              ### Phase 3: Late books
              ### Phase 4: Hold queue and reminder mails (INSERTED)
        - about: Each milestone starts from 1.
          files: {.planning/ROADMAP.md: "## v1.0\n### Phase 1: Shelves\n## v2.0\n### Phase 1: Kiosk"}

  - code: X022
    name: rows-share-number
    severity: warning
    description: A progress table has several rows for one phase number. GSD updates the first, and the others go stale.
    for: shared_rows.values()
    as: rows
    unless: rows[0].key in reused_numbers
    subject: '{rows[0].key}'
    message: 'The table has {size(rows)} rows for phase {rows[0].key}: {rows.map(row, row_title(row))}{in_workstream}'
    fix: Give each row the number of its phase's heading, and delete any row that is left over.
    at: rows[1]
    items: rows.map(row, row_title(row))
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: |
              | Phase | Name | Status |
              |---|---|---|
              | 2 | Loans | Not started |
              | 2 | Fines | Not started |
          subjects: [2]
      passes:
        - about: The first row is that of a shipped milestone.
          files:
            .planning/milestones/v1.0-ROADMAP.md: ''
            .planning/ROADMAP.md: |
              | Phase | Milestone | Status |
              |---|---|---|
              | 1. Shelves | v1.0 | Complete |
              | 1. Kiosk | v2.0 | Not started |
