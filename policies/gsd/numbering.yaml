# One number for two phases, which is what adding, removing or merging phases leaves behind.

params:
  compared_declarations:
    default: 12
    min: 2
    description: How many of the headings and checkbox rows with one number are compared with each other.

patterns:
  # What follows the title in a checkbox row: the " - lend books" of "Phase 2: Loans - lend books".
  row_remark: '\s+(?:[—–]|--?)\s.*'
  # The first id in a cell as it is written.
  id_in_cell: '\d++(?:-\d++)*+[A-Za-z]?(?:\.\d++)*+'
  several_phases:
    description: A cell in which something else than a title follows the id.
    regex: '(?&phase_cell)(?:\s*(?:[→⇒&+,/]|-?>)|\s+\p{Ll})'
    matches: ['Phase 2 → Phase 3', '3 & 4', Phase 4 onwards]
    rejects: [3. Fines, 3 Fines]

views:
  reused_numbers:
    description: For each number that the roadmap gives to two phases, the `first` and the `second` declaration.
    let:
      clashes:
        for: declarations_by_key.keys()
        as: key
        let:
          live: live_declarations_of(key).take(params.compared_declarations).filter(each, !is_subheading(each))
          first: live.find(each, live.exists(other, other.line > each.line && names_another_phase(each, other)))
          second: live.find(other, other.line > first.line && names_another_phase(first, other))
        when: [size(live) > 1, key in live_keys || is_sentinel(key), first != null]
        value: {key: key, first: first, second: second}
    value: clashes.indexBy(clash, clash.key)

  foreign_rows:
    description: The table rows that are alone under their number, but share no word with the phase that has it.
    for: live_keys.keys().filter(key, key in declarations_by_key && size(rows_of(key)) == 1)
    as: key
    let:
      row: rows_of(key)[0]
      title: row_title(row)
      live: live_declarations_of(key)
    when: [row.progress != 'done', title != '', size(live) > 0, '!is_renumbered(key)']
    unless:
      - live.exists(each, each.clean.contains(title) || title_of(each) == '')
      - size(title_stems(title)) == 0 || title.matches(patterns.plan_count) || key in reused_numbers
      - row.first_cell.matches(patterns.several_phases)
      - live.exists(each, may_be_translated(title, title_of(each)))
      - live.exists(each, size(title_stems(title).intersect(title_stems(described_title_of(each)))) > 0)
      - live.exists(each, is_abbreviation(title, title_of(each)) || is_abbreviation(title_of(each), title))
    value: row

  shared_rows:
    description: For each number that has several progress rows in one table, those rows.
    let:
      groups:
        for: rows_by_key.keys().filter(key, size(rows_by_key[key]) > 1 && key in live_keys)
        as: key
        let:
          of_progress: live_rows_of(key).filter(row, count_in(row) != null || (row.progress != null && is_named(row)))
        value: of_progress.groupBy(row, row.table).values().filter(rows, size(rows) > 1)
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
      column: range(size(row.titles)).find(index, index != row.column && row.titles[index] in params.name_column_titles)
    value: "after_id != '' || column == null ? after_id : row.cells[?column].orValue('')"

  is_subheading:
    description: Whether a heading is in the section of another heading of its phase, or in one of notes on the phases.
    args: [declaration]
    let:
      is_nested: >-
        declarations_of(declaration.key).exists(other, other.line < declaration.line && declaration.line <= other.end)
    value: declaration.box == null && (is_nested || is_under_side_topic(declaration))

  is_named:
    description: Whether a table row has a title.
    args: [row]
    value: row_title(row) != ''

  is_abbreviation:
    description: Whether a title has the initials of another as a word, as "UI polish" has those of "User Interface".
    args: [title, other]
    let:
      initials: title_stems(other).map(stem, stem.take(1)).join()
    value: size(initials) > 1 && initials.take(params.compared_letters) in title_stems(title)

  owner_of:
    description: The one phase without a table row that has the title of a row; or null.
    args: [row]
    let:
      owners: >-
        declared_phases.filter(each, each.key in live_keys && !(each.key in rows_by_key)
          && title_words(title_of(each)) == title_words(row_title(row)))
    when: [is_named(row), size(owners) == 1]
    unless: live_declarations_of(row.key).exists(each, title_stems(title_of(each)) == title_stems(row_title(row)))
    value: owners[0]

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
      - when: may_be_translated(title_of(first), title_of(second))
        value: false
      - when: is_abbreviation(title_of(first), title_of(second)) || is_abbreviation(title_of(second), title_of(first))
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
    fix: Give one of them a number of its own. If they are one phase, give them one title.
    checks:
      - for: reused_numbers.values()
        as: clash
        subject: '{clash.key}'
        message: >-
          Phase {clash.key} is both "{title_of(clash.first)}" (line {clash.first.line}) and
          "{title_of(clash.second)}"{in_workstream}
        at: clash.second
      - for: foreign_rows
        as: row
        subject: '{row.key}'
        message: >-
          Phase {row.key} is "{title_of(live_declarations_of(row.key)[0])}", but "{row_title(row)}" in the
          table{in_workstream}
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
        - files: {.planning/ROADMAP.md: "### Fase 3: Multas\n\n| Fase | Estado |\n|-|-|\n| 3. Reservas | Pendiente |"}
      passes:
        - files: {.planning/ROADMAP.md: "- [ ] Phase 3: UI\n### Phase 3: User Interface\n#### Phase 3: Notes"}
        - files: {.planning/ROADMAP.md: "# Roadmap\n## Phase 3: Fines\n## Notes\n### Phase 3: Legal advice"}
        - files: {.planning/ROADMAP.md: "### Phase 3: Fines\n\n| Phase | Order |\n|-|-|\n| 3 & 4 | Together |"}
        - files: {.planning/ROADMAP.md: "- [ ] Phase 3: 罚款\n### Phase 3: Fines"}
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
    let:
      titles: "rows.map(row, is_named(row) ? row_title(row) : 'line ' + string(row.line))"
    message: 'The table has {size(rows)} rows for phase {rows[0].key}: {titles}{in_workstream}'
    fix: Give each row the number of its phase's heading, and delete any row that is left over.
    at: rows[1]
    items: rows.map(row, row_title(row))
    repair: renumberRows
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: |
              | Phase | Name | Status |
              |---|---|---|
              | 2 | Loans | Not started |
              | 2 | Fines | Not started |
          subjects: [2]
        - about: The heading with its title gives the second row its number.
          files:
            .planning/ROADMAP.md: |
              | # | Name | Status |
              |---|---|---|
              | 2 | Loans | Not started |
              | 2 | Fines | Not started |
              ### Phase 2: Loans
              ### Phase 3: Fines
          repaired:
            .planning/ROADMAP.md: |
              | # | Name | Status |
              |---|---|---|
              | 2 | Loans | Not started |
              | 3 | Fines | Not started |
              ### Phase 2: Loans
              ### Phase 3: Fines
        - files: {.planning/ROADMAP.md: "Phase | Plans\n--|--\n2. Loans | 0/2\n2. Fines | 0/2\n## Phase 3: Fines"}
          repaired: {.planning/ROADMAP.md: "Phase | Plans\n--|--\n2. Loans | 0/2\n3. Fines | 0/2\n## Phase 3: Fines"}
      passes:
        - files: {.planning/ROADMAP.md: "| # | Risk | Status |\n|-|-|-|\n| 1 | Rain | Pending |\n| 1 | Rust | Done |"}
        - about: The first row is that of a shipped milestone.
          files:
            .planning/milestones/v1.0-ROADMAP.md: ''
            .planning/ROADMAP.md: |
              | Phase | Milestone | Status |
              |---|---|---|
              | 1. Shelves | v1.0 | Complete |
              | 1. Kiosk | v2.0 | Not started |

repairs:
  renumberRows:
    description: Give each table row the number of the phase that has its title, and no row yet.
    safety: safe
    as: rows
    let:
      strays: rows.filter(row, owner_of(row) != null).indexBy(row, owner_of(row).key).values()
    when: [size(strays) > 0, '!ids_have_brackets']
    detail: "{strays.map(row, row_title(row) + ' is phase ' + owner_of(row).key)}"
    steps:
      - set_cell: '{row.path}'
        for: strays
        as: row
        let:
          cell: written_cell(row, row.column)
          old: cell.capture(patterns.id_in_cell)
        line: row.line
        column: row.column
        text: '{cell.take(old.start)}{owner_of(row).clean.capture(patterns.declaration).id}{cell.drop(old.end)}'
