# The list of plans under each phase of the roadmap, against the plan files.

patterns:
  # A bullet, a number or a table's bar, and perhaps a box.
  row_marker: '^\s*(?:[-*+]\s|\d{1,2}[.)]\s|\|)\s*(?:\[(?<box>[ xX~-])\]\s*)?'
  # What may come before the id: a symbol and a wave, or the title of a plan whose file ends the row.
  row_lead: '(?:\p{So}\x{FE0F}?\s*)?(?i:wave \d+: )?|(?<=\] )[^()]*?(?:\(|: | [—–-] )(?=[\w./`-]*PLAN\.md[`)\s]*$)'
  # All of that, and any marks of emphasis, code or a link.
  row_opening: '(?&row_marker)(?&row_lead)(?<marks>[*_~`\[]*+)(?:[\w.-]+/)*+'
  # The "02-" of "02-01", or the "2-" of "2-1:".
  plan_phase: '(?&project_code)?(?<phase>(?&short_id)(?:-\d\d)??)-(?=\d[\d:])'
  # "02-01" or "Plan 02-01"; or, with the word, just "Plan 1".
  plan_id: '(?:(?i:plan )?(?&plan_phase)|(?i:plan ))(?<number>\d{1,3}[a-z]?)'
  plan_row:
    description: The start of a list's row that stands for a plan.
    regex: '(?&row_opening)(?:(?=(?<file>[\w.-]*PLAN[\w.-]*\.md))|)(?<id>(?&plan_id))(?!\w|[.-]\d)'
    matches: ['- [x] 02-01-desk-PLAN.md', '* **02.1-03**: Desk', '- [ ] Plan 1', '- `02-loans/02-01-PLAN.md`',
              '1. [ ] ⏳ 2-1: Desk', '- [ ] Desk (02-01-PLAN.md)', '| 02-01-PLAN.md | Desk |']
    rejects: ['- [ ] 2-3 retries', '- see 02-01-PLAN.md', '- [ ] Desk (as in 01-01-PLAN.md)']
  # A bullet without a box that lists a plan, and does not merely speak of it.
  plan_entry: '^\s*[-*+\d]\S*\s+(?i:plan )?\S+(?::|\s+[—–-]\s|\s*$)'
  # The line above a list of plans.
  plan_list_label: '(?i)^plans:$'

views:
  plan_rows:
    description: >-
      The rows of lists that stand for plans of the phases in play. `key` and `number` are those of its `id`; `file`
      is the file's name if it gives one; `owner` is the phase under whose heading it stands, or else its own. `box`
      is null for a plain bullet, which counts only under a heading and may be just a remark.
    let:
      found: row.text.capture(patterns.plan_row)
      above: phase_by_line[?row.line].orValue(null)
      key: 'found.phase == null ? above : key_of(found.phase)'
      owner: 'above == null && found.box != null ? key : above'
    for: "size(live_keys) == 0 ? [] : roadmap.prose"
    as: row
    when:
      - found != null
      - owner in live_keys
      - found.file != null || key in declarations_by_key || key in directories_by_key
    unless: is_renumbered(owner) && is_in_shipped_part(row.line)
    value:
      id: found.id
      key: key
      number: key_of(found.number)
      file: found.file
      owner: owner
      box: "found.marks.contains('~') ? 'dropped' : constants.box_states[?found.box].orValue(null)"
      is_remark: found.box == null && !row.text.matches(patterns.plan_entry)
      path: row.path
      line: row.line

  phase_by_line:
    description: For each line under the heading of a phase, its key.
    value: body_lines.entries().flatMap(body, body.value.map(line, [line, body.key])).toMap()
  plan_rows_by_key:
    description: For each phase, those of `plan_rows` that are numbered for it and stand under no other.
    value: plan_rows.filter(row, row.key == row.owner).groupBy(row, row.key)

  stray_plan_rows:
    description: The rows that stand under one phase but are numbered for another.
    for: plan_rows
    as: row
    let:
      heading_line: declarations_of(row.owner).findLast(each, each.box == null && each.line < row.line).line
    when: [row.key != row.owner, row.box != 'dropped']
    unless:
      # A plain bullet may just refer to another phase's plan.
      - row.box == null && (row.file == null || exists_as_named(row))
      # An inserted phase may be a checkbox row, with its plans, in the section of its parent.
      - declarations_of(row.key).exists(each, each.box != null && heading_line < each.line && each.line < row.line)
      # A plan that was moved to this phase may keep its name.
      - row.file != null && row.owner in phase_work && plan_of(row, phase_work[row.owner].directory) != null

  misplaced_plan_rows:
    description: Those stray rows that belong to the other phase, since it has such a plan.
    for: stray_plan_rows
    as: row
    when: exists_as_named(row)

  unmatched_plan_rows:
    description: For each phase, the rows of its list that name no plan. A row without a file name may be a sketch.
    let:
      misplaced: misplaced_plan_rows.map(row, row.line).toSet()
      misnumbered: stray_plan_rows.filter(row, !(row.line in misplaced) && !(row.key in archived_keys))
      missing:
        for: plan_rows
        as: row
        let:
          work: work_of(row.key)
        when: [row.key == row.owner, row.file != null, row.box != 'dropped', work != null, work.total > 0]
        unless:
          - plan_of(row, work.directory) != null || work.is_bundled
          - work.summaries.exists(summary, plan_number(summary) == row.number)
        value: row
    value: (misnumbered + missing).groupBy(row, row.owner)

functions:
  is_in_shipped_part:
    description: Whether a line of the roadmap is in a block or a section that is marked as shipped.
    args: [line]
    value: innermost(marked_blocks, line).?mark.or(innermost(marked_sections, line).?mark).orValue(null) == 'shipped'

  plan_number:
    description: The 1 of 02-01-PLAN.md or of 01-PLAN.md, or null.
    args: [plan]
    cases:
      - {when: plan.written_number != null, value: key_of(plan.written_number)}
      - {unless: is_for_whole_phase(plan), value: short_key_of(plan.file.name)}

  stands_for:
    description: Whether a row is about a plan, going by the file's name or else by its number.
    args: [row, plan]
    value: row.file == plan.file.name || (row.key == plan.directory.key && row.number == plan_number(plan))

  plan_of:
    description: The plan of a directory that a row stands for, or null.
    args: [row, directory]
    value: plans_of(directory).find(plan, stands_for(row, plan))

  exists_as_named:
    description: Whether the phase that a row is numbered for has that plan.
    args: [row]
    value: directories_by_key[?row.key].orValue([]).exists(directory, plan_of(row, directory) != null)

  plan_rows_of:
    description: The rows of a phase's own list of plans.
    args: [key]
    value: plan_rows_by_key[?key].orValue([])

  has_wrong_list:
    description: Whether X017 or X018 is about the plans of a phase, which explains why its counts are off.
    args: [key]
    value: key in unmatched_plan_rows || misplaced_plan_rows.exists(row, key in [row.key, row.owner])

  is_dropped:
    description: Whether the roadmap strikes a plan out, or its box is [~] or [-].
    args: [plan]
    value: plan_rows_of(plan.directory.key).exists(row, row.box == 'dropped' && stands_for(row, plan))

rules:
  - code: X017
    name: listed-plan-missing
    severity: warning
    description: A phase lists a plan that does not exist, as after renumbering, so GSD can never tick its box.
    for: unmatched_plan_rows.values()
    as: rows
    let:
      names: 'rows.map(row, row.file == null ? row.id : row.file)'
    unless: is_ambiguous(rows[0].owner)
    subject: '{rows[0].owner}'
    message: 'The roadmap lists plans that phase {rows[0].owner} does not have: {names}{in_workstream}'
    fix: Give each row the name of its plan file, restore the file, or delete the row.
    at: rows[0]
    items: names
    waits: true
    repair: renameListedPlans
    examples:
      flags:
        - given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n- [x] 02-01-PLAN.md\n- [ ] `02-07-PLAN.md` - desk"}
          subjects: [2]
        - given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n- 03-02-PLAN.md"}
        - about: Phase 3 became phase 2 before it was planned.
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n- [ ] 03-01: Desk\n### Phase 3: Fines"}
        - about: The plan kept its number, and the phase did not.
          given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n- [x] 02-01-PLAN.md\n- [ ] 03-02-PLAN.md - slips"}
          repaired: {.planning/ROADMAP.md: "### Phase 2: Loans\n- [x] 02-01-PLAN.md\n- [ ] 02-02-PLAN.md - slips"}
      passes:
        - about: One file holds all the plans.
          files: {.planning/phases/02-loans/02-PLAN.md: '', .planning/ROADMAP.md: "### Phase 2\n- [ ] 02-01-PLAN.md"}
        - about: A sketch needs no file, and neither does a plan that was dropped.
          given: half_done_loans
          files:
            .planning/ROADMAP.md: "### Phase 2: Loans\n- [ ] 02-03: TBD\n- [~] 02-04-PLAN.md\n- [ ] 2026-03-01 Demo"

  - code: X018
    name: plan-list-under-wrong-phase
    severity: warning
    description: The plans of one phase are listed under the heading of another, so both sections mislead.
    for: misplaced_plan_rows.groupBy(row, row.owner).values()
    as: rows
    let:
      ids: rows.map(row, row.id).distinct()
    subject: '{rows[0].owner}'
    message: 'Phase {rows[0].owner} lists plans of phase {rows.map(row, row.key).distinct()}: {ids}{in_workstream}'
    fix: Move the rows to their own phase, or correct their numbers.
    at: rows[0]
    items: ids
    examples:
      flags:
        - given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n### Phase 3: Fines\n- [x] 02-01-PLAN.md"}
          subjects: [3]
      passes:
        - given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n### Phase 3: Fines\nBuilds on:\n- 02-01-PLAN.md"}
        - about: An inserted phase is written inside its parent.
          files:
            .planning/phases/02.1-renewals/02.1-01-PLAN.md: ''
            .planning/ROADMAP.md: "### Phase 2: Loans\n- [ ] Phase 2.1: Renewals\n  - [ ] 02.1-01-PLAN.md"

  - code: X019
    name: plan-listed-twice
    severity: info
    description: A phase lists a plan twice. GSD ticks the first box only, so the second goes stale.
    for: plan_rows_by_key.values()
    as: rows
    let:
      by_number: rows.filter(row, row.box != 'dropped' && !row.is_remark).groupBy(row, row.number)
      repeats: by_number.values().map(same, size(same) > 1, same[1])
      ids: repeats.map(row, row.id)
    when: size(repeats) > 0
    unless: is_ambiguous(rows[0].key)
    subject: '{rows[0].key}'
    message: Phase {rows[0].key} lists {ids} more than once{in_workstream}
    fix: Keep one row for each plan.
    at: repeats[0]
    items: ids
    examples:
      flags:
        - files: {.planning/ROADMAP.md: "### Phase 2: Loans\n- [ ] 02-01-PLAN.md\n\n* [ ] **Plan 2-01**: Desk"}
          subjects: [2]
      passes:
        - files: {.planning/ROADMAP.md: "### Phase 2: Loans\n- [ ] 02-01-PLAN.md\n- [ ] 02-01b-PLAN.md"}
        - files: {.planning/ROADMAP.md: "### Phase 2: Loans\n- [ ] 02-01-PLAN.md\n\nNotes:\n- 02-01 took long"}

  - code: X020
    name: unlisted-plan
    severity: info
    description: A phase has a list of plans, but one of its plan files is not on it.
    for: phase_work.values()
    as: work
    let:
      rows: plan_rows_of(work.key)
      label: body_of(work.key).find(part, part.clean.matches(patterns.plan_list_label))
      unlisted:
        for: plans_of(work.directory)
        as: plan
        when: plan.written_number != null
        unless:
          - rows.exists(row, stands_for(row, plan))
          - body_of(work.key).exists(part, part.text.contains(plan.id))
          - '!is_live(plan)'
        value: plan.file.name
    when: [size(rows) > 0 || label != null, size(unlisted) > 0]
    unless: [has_wrong_list(work.key), is_ambiguous(work.key)]
    subject: '{work.key}'
    message: The plan list of phase {work.key} leaves out {unlisted}{in_workstream}
    fix: Add a row for each, such as "- [ ] {unlisted[0]} — what it does".
    at: rows.first().orValue(label)
    items: unlisted
    waits: true
    examples:
      flags:
        - given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n- [ ] 02-02-PLAN.md"}
          subjects: [2]
        - about: A count was written over the list.
          given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\nPlans:\n1/2 plans executed"}
      passes:
        - about: The phase keeps no list.
          given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Plans**: 2 plans"}

repairs:
  renameListedPlans:
    description: Give a row the name of the unlisted plan that has its number. That they are one plan is a guess.
    safety: unsafe
    as: rows
    let:
      key: rows[0].owner
      unlisted: plans_of(phase_work[key].directory).filter(plan, !plan_rows_of(key).exists(row, stands_for(row, plan)))
      renames:
        for: rows.indexBy(row, row.number).values()
        as: row
        let:
          plan: unlisted.find(each, plan_number(each) == row.number)
        when: [row.file != null, plan != null]
        value: {row: row, name: plan.file.name}
    when: [key in phase_work, size(renames) > 0]
    detail: "{renames.map(each, each.row.file + ' is now ' + each.name)}"
    steps:
      - replace_in_line: '{each.row.path}'
        for: renames
        as: each
        line: each.row.line
        old: '{each.row.file}'
        new: '{each.name}'
