# The progress that the roadmap shows for each phase - boxes, counts and table rows - against itself and the disk.

params:
  verification_slack_seconds:
    default: 600
    min: 0
    description: How much newer than its verification a summary may be, as after a checkout, for a safe repair to rely on it.

patterns:
  # "1/2" and "0/TBD", at the start of a cell.
  plan_count: '^(?<done>(?&number))\s*(?:/|of)\s*(?:(?<total>(?&number))|TBD|\?)'
  # The count in "**Plans:** 1/2 plans executed" and "**Plans**: 2 plans".
  plans_line: '^[-*_\s]*(?i:plans)[*_]*[:：][*_\s]*(?<count>(?:(?<done>(?&number))\s*(?:/|of)\s*)?(?<total>(?&number))(?<noun> plan\b)?)(?=\s|$)'
  # The count in "Phase 2: Loans (1/2 plans)".
  plans_note: '\((?<count>(?<done>(?&number))/(?<total>(?&number))) plans?\b'
  # The box of a row that is ticked.
  tick: '\[[xX]\]'
  # The statuses of STATE.md under which GSD lets the current phase be ticked.
  closing_status: '^(?:phase |milestone )?(?:completed?|done)$'

views:
  table_conflicts:
    description: For each phase whose box and table rows disagree on whether it is done, the `box` and the first `row`.
    let:
      found:
        for: live_keys.keys()
        as: key
        let:
          boxes: live_declarations_of(key).map(each, each.box != null, each.box).distinct()
          rows: live_rows_of(key).filter(row, row.progress != null)
          only_table_is_done: boxes == ['empty'] && rows.all(row, row.progress == 'done')
          only_box_is_done: boxes == ['ticked'] && rows.all(row, row.progress != 'done')
        when: [size(boxes) == 1, size(rows) > 0, only_table_is_done || only_box_is_done]
        unless: is_ambiguous(key)
        value: {key: key, box: 'boxes[0]', row: 'rows[0]'}
    value: found.indexBy(conflict, conflict.key)

  comparable_work:
    description: The work of the phases whose number stands for one phase, and which are not set aside.
    for: phase_work.values()
    as: work
    unless:
      - is_ambiguous(work.key)
      - live_rows_of(work.key).exists(row, row.status != null && row.status.lower().matches(patterns.set_aside_status))
  comparable_keys:
    description: The keys of `comparable_work`.
    value: comparable_work.map(work, work.key).toSet()

functions:
  count_in:
    description: The plan count of a table row, in the form of `counts_of`; or null.
    args: [row]
    let:
      columns: range(1, [size(row.titles), size(row.cells)].min())
      titles_are_known: row.titles.exists(title, title in params.phase_column_titles)
      column: >-
        columns.find(index, row.cells[index].matches(patterns.plan_count)
          && (row.titles[index].matches(patterns.plans_label) || !titles_are_known))
      found: row.cells[column].capture(patterns.plan_count)
    when: column != null
    value: {place: row, column: column, text: found.match, done: found.done, total: found.total}

  counts_of:
    description: Each plan count that the roadmap gives for a phase - its `text`, `done` and `total` as written, and `place`.
    args: [key]
    let:
      lines: body_of(key).filter(part, part.text.matches(patterns.plans_line))
      on_lines:
        for: "is_renumbered(key) ? lines.filter(part, !is_in_shipped_part(part.line)) : lines"
        as: part
        value: count_at(part, part.text.capture(patterns.plans_line))
      in_notes: live_declarations_of(key).map(each, count_at(each, each.text.capture(patterns.plans_note)))
    value: (live_rows_of(key).map(row, count_in(row)) + on_lines + in_notes).filter(count, count != null)

  count_at:
    args: [place, found]
    when: found != null
    value: {place: place, column: null, text: found.count, done: found.done, total: found.total, around: found.match}

  # An edit says `what` is wrong at a `path` and `line`, and mends it: the `new` text takes the place of the `old` one,
  # or of the cell in a `column`.
  line_edit:
    args: [what, place, old, new]
    value: {what: what, path: place.path, line: place.line, column: null, old: old, new: new}

  cell_edit:
    description: The edit that replaces the start of a cell. A remark after it stays.
    args: [what, row, column, old, new]
    value: {what: what, path: row.path, line: row.line, column: column, new: 'new + row.cells[column].drop(size(old))'}

  count_edit:
    args: [count, work]
    let:
      new:
        cases:
          - {when: count.done == null, text: '{work.total}'}
          - {when: count.text.contains('of'), text: '{work.done} of {work.total}'}
          - {text: '{work.done}/{work.total}'}
      noun: "!count.text.endsWith(' plan') ? '' : work.total == 1 ? ' plan' : ' plans'"
      what: {text: 'the count {count.text}'}
    cases:
      - {when: count.column != null, value: 'cell_edit(what, count.place, count.column, count.text, new)'}
      - value: line_edit(what, count.place, count.around, count.around.replace(count.text, new + noun))

  status_edit:
    args: [row, status]
    let:
      written: row.status.lower().capture(patterns.row_status).match
      what: {text: 'the status "{row.status}"'}
    value: cell_edit(what, row, row.cells.indexOf(row.status, 1), written, status)

  plan_lags:
    description: The edits to the plan boxes and counts that show less than is done.
    args: [work]
    let:
      boxes:
        for: plan_rows_of(work.key).filter(row, row.box == 'empty')
        as: row
        let:
          plan: plan_of(row, work.directory)
        when: [plan != null, '!(plan.name in open_plan_names)', is_live(plan)]
        value: line_edit('the box of ' + row.id, row, '[ ]', '[x]')
      counts: counts_of(work.key).filter(count, count.done != null && int(count.done) < work.done)
    value: boxes + counts.map(count, count_edit(count, work))

  total_lags:
    description: The edits to the counts that are right about what is done, but leave out plans that were added.
    args: [work]
    for: counts_of(work.key)
    as: count
    when:
      - count.total != null && int(count.total) < work.total
      - count.done == null || int(count.done) == work.done
    value: count_edit(count, work)

  starting_lags:
    description: The edits to the rows that call a phase unstarted after its first summary.
    args: [work]
    for: live_rows_of(work.key)
    as: row
    when: [row.progress == 'waiting', work.done > 0, '!is_ticked(work.key)']
    value: status_edit(row, 'In Progress')

  closing_lags:
    description: The edits to the box and the rows of a phase that is executed, and verified or called finished elsewhere.
    args: [work]
    let:
      boxes: live_declarations_of(work.key).filter(each, each.box == 'empty')
      rows: live_rows_of(work.key).filter(row, row.progress in ['waiting', 'busy'])
      is_complete: work.is_verified || (work.is_executed && !work.has_gaps && has_finishing_mark(work.key))
    cases:
      - when: is_complete
        value: >-
          boxes.map(box, line_edit('its empty box', box, '[ ]', '[x]')) + rows.map(row, status_edit(row, 'Complete'))
      - value: []

  has_finishing_mark:
    description: Whether a box or a row of the roadmap calls the phase finished, whatever the others say.
    args: [key]
    value: >-
      live_declarations_of(key).exists(each, each.box == 'ticked') || live_rows_of(key).exists(row, row.progress == 'done')

  lags_of:
    description: The edits to all that shows less than is done.
    args: [work]
    let:
      closing: closing_lags(work)
    value: 'plan_lags(work) + (size(closing) > 0 ? closing : starting_lags(work))'

  may_close:
    description: Whether a repair may finish a phase in the roadmap. While STATE.md is at work on it, that is GSD's step.
    args: [key]
    value: is_ticked(key) || current_phase.?key.orValue(null) != key || status.matches(patterns.closing_status)

  is_surely_complete:
    description: A verification proves nothing about a summary that was written after it.
    args: [work]
    let:
      verified_at: work.reports.map(file, file.modified).max()
    value: >-
      has_finishing_mark(work.key)
      || work.summaries.all(summary, summary.file.modified - verified_at <= params.verification_slack_seconds)

  sure_edits:
    description: The edits that have one right answer.
    args: [work]
    let:
      closing: closing_lags(work)
      closes: size(closing) > 0 && may_close(work.key) && is_surely_complete(work)
    value: 'plan_lags(work) + total_lags(work) + (closes ? closing : starting_lags(work))'

  overstatements:
    description: The edits to the plan boxes and counts that show more than is done.
    args: [work]
    let:
      boxes:
        for: plan_rows_of(work.key).filter(row, row.box == 'ticked')
        as: row
        let:
          plan: work.open.find(each, stands_for(row, each))
          tick: roadmap.lines[row.line - 1].text.capture(patterns.tick).match
        when: plan != null
        value: line_edit('the box of ' + row.id, row, tick, '[ ]')
      # People count superseded plans, and summaries that had no plan, as done.
      most: '[size(plans_of(work.directory)) - size(work.open), size(work.summaries)].max()'
      counts: counts_of(work.key).filter(count, count.done != null && int(count.done) > most)
    value: boxes + counts.map(count, count_edit(count, work))

  done_in_brief:
    description: What the disk shows of a phase, for a message.
    args: [work]
    text: >-
      {work.done} of {work.total} plans {work.done == 1 ? 'has' : 'have'} a
      summary{work.is_verified ? ' and it passed verification' : ''}

rules:
  - code: X007
    name: table-contradicts-box
    severity: warning
    description: A phase's checkbox and its row in the progress table disagree on whether it is done.
    for: table_conflicts.values()
    as: phase
    subject: '{phase.key}'
    message: The box of phase {phase.key} is {phase.box}, but the table says "{phase.row.status}"{in_workstream}
    fix: Correct whichever is out of date.
    at: phase.row
    waits: true
    repair: updateRoadmap
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: |
              - [x] Phase 1: Catalogue
              - [ ] Phase 2: Loans

              | Phase | Status |
              |---|---|
              | 1. Catalogue | In progress |
              | 2. Loans | ✅ Complete (May) |
          subjects: [1, 2]
        - about: The summaries show that the row is the one behind. The first table says nothing of progress.
          given: executed_loans
          files:
            .planning/ROADMAP.md: |
              - [x] Phase 2: Prêts

              | Phase | Exigences |
              |---|---|
              | 2 | PRET-01 |

              | Phase | Plans | Statut |
              |---|---|---|
              | 2. Prêts | 1/2 | En cours (mai) |
          repaired:
            .planning/ROADMAP.md: |
              - [x] Phase 2: Prêts

              | Phase | Exigences |
              |---|---|
              | 2 | PRET-01 |

              | Phase | Plans | Statut |
              |---|---|---|
              | 2. Prêts | 2/2 | Complete (mai) |
      passes:
        - files:
            .planning/ROADMAP.md: |
              - [x] Phase 1: Catalogue

              | Phase | Plans | Outcome |
              |---|---|---|
              | 1. Catalogue | Pending review | Done |

  - code: X015
    name: roadmap-behind-disk
    severity: warning
    description: >-
      The roadmap shows less of a phase as done than its summaries and verification do, so the work may be done again.
      If only the number of plans is too low, this is information.
    for: comparable_work
    as: work
    let:
      lags: lags_of(work)
    unless: work.key in table_conflicts && work.is_executed
    subject: '{work.key}'
    fix: Bring the roadmap up to date. If STATE.md is still on a finished phase, move it on first.
    waits: true
    repair: [updateRoadmap, finishPhase]
    checks:
      - when: size(lags) > 0
        message: >-
          In phase {work.key}, {done_in_brief(work)}, but the roadmap still has
          {lags.map(edit, edit.what).distinct()}{in_workstream}
        at: lags[0]
        items: lags.map(edit, edit.what).distinct()
      - severity: info
        let:
          totals: total_lags(work)
        when: [size(lags) == 0, size(totals) > 0]
        unless: has_wrong_list(work.key)
        message: Phase {work.key} has {work.total} plans, but the roadmap still has {totals[0].what}{in_workstream}
        at: totals[0]
    examples:
      flags:
        - given: half_done_loans
          files:
            .planning/ROADMAP.md: |
              - [ ] Phase 2: Loans (0/2 plans)
              ### Phase 2: Loans
              **Plans:** 0 of 2 executed
              - [ ] 02-01: Desk
              - [ ] 02-02: Slips

              | Phase | Plans Complete | Status |
              |---|---|---|
              | 2. Loans | 0/TBD | Not started |
          subjects: [2]
          repaired:
            .planning/ROADMAP.md: |
              - [ ] Phase 2: Loans (1/2 plans)
              ### Phase 2: Loans
              **Plans:** 1 of 2 executed
              - [x] 02-01: Desk
              - [ ] 02-02: Slips

              | Phase | Plans Complete | Status |
              |---|---|---|
              | 2. Loans | 1/2 | In Progress |
        - given: verified_loans
          files: {.planning/ROADMAP.md: '- [ ] **Phase 2: Loans**'}
          repaired: {.planning/ROADMAP.md: '- [x] **Phase 2: Loans**'}
        - about: The verification is older than a summary, so only an unsafe repair ticks the phase.
          given: verified_loans
          files: {.planning/ROADMAP.md: '- [ ] Phase 2: Loans'}
          ages: {.planning/phases/02-loans/02-VERIFICATION.md: 48}
          repaired: {.planning/ROADMAP.md: '- [x] Phase 2: Loans'}
        - about: Finishing the current phase is left to GSD.
          given: verified_loans
          files: {.planning/ROADMAP.md: '- [ ] Phase 2: Loans', .planning/STATE.md: "Phase: 2\nStatus: Verifying"}
          repaired: {.planning/ROADMAP.md: '- [ ] Phase 2: Loans'}
        - given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Plans**: 1 plan"}
          repaired: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Plans**: 2 plans"}
      passes:
        - about: A phase is not finished until it is verified.
          given: executed_loans
          files: {.planning/ROADMAP.md: "- [ ] Phase 2: Loans\n\n| Phase | Plans | Status |\n|-|-|-|\n| 2 | 2/2 | In progress |"}
        - about: The directory was left behind by the phase 2 of a shipped milestone.
          given: verified_loans
          files:
            .planning/milestones/v1.0-ROADMAP.md: '### Phase 2: Loans'
            .planning/ROADMAP.md: "## 🚧 v2.0\n- [ ] Phase 2: Kiosk"

  - code: X016
    name: roadmap-ahead-of-disk
    severity: warning
    description: The roadmap shows a plan or a phase as done that has no summary, so the work may be skipped.
    for: comparable_work
    as: work
    let:
      rows: live_rows_of(work.key).filter(row, row.progress == 'done' && size(work.open) > 0)
      claims: overstatements(work) + rows.map(row, status_edit(row, ''))
    when: [work.total > 0, size(claims) > 0]
    unless:
      - is_ticked(work.key) && size(work.open) > 0
      - work.key in table_conflicts
      - has_wrong_list(work.key)
    subject: '{work.key}'
    message: >-
      In phase {work.key}, {done_in_brief(work)}, but the roadmap has
      {claims.map(edit, edit.what).distinct()}{in_workstream}
    fix: Write the missing summaries if the work is done; otherwise correct the roadmap.
    at: claims[0]
    items: claims.map(edit, edit.what).distinct()
    waits: true
    repair: lowerPlanCounts
    examples:
      flags:
        - given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Plans**: 2/2 plans\n- [x] 02-01: Desk\n- [X] 02-02: Slips"}
          repaired: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Plans**: 1/2 plans\n- [x] 02-01: Desk\n- [ ] 02-02: Slips"}
        - about: No repair takes a phase back.
          given: half_done_loans
          files: {.planning/ROADMAP.md: "| Phase | Pläne | Stand |\n|-|-|-|\n| 2 | 2/2 | Fertig |"}
          repaired: {.planning/ROADMAP.md: "| Phase | Pläne | Stand |\n|-|-|-|\n| 2 | 2/2 | Fertig |"}
      passes:
        - about: A ticked phase with an open plan is X008.
          given: half_done_loans
          files: {.planning/ROADMAP.md: '- [x] Phase 2: Loans (2/2 plans)'}
        - given: half_done_loans
          files:
            .planning/phases/02-loans/02-02-PLAN.md: "---\nstatus: superseded\n---"
            .planning/ROADMAP.md: '- [x] Phase 2: Loans (2/2 plans)'

  - code: X023
    name: finished-without-verification
    severity: info
    description: The roadmap calls a phase finished, but nobody has verified it, although the verifier is on.
    for: comparable_work
    as: work
    when:
      - setting(['workflow', 'verifier']) != false
      - work.is_executed && size(work.reports) == 0
      - is_called_finished(work.key)
    unless: size(reports_of(work.directory, 'UAT.md')) > 0
    subject: '{work.key}'
    message: Phase {work.key} is finished in the roadmap, but has no VERIFICATION.md{in_workstream}
    fix: Run /gsd-verify-work for it, or set workflow.verifier to false.
    at: (live_declarations_of(work.key) + rows_of(work.key))[0]
    waits: true
    examples:
      flags:
        - {given: executed_loans, files: {.planning/ROADMAP.md: '- [x] Phase 2: Loans'}, subjects: [2]}
      passes:
        - {given: verified_loans, files: {.planning/ROADMAP.md: '- [x] Phase 2: Loans'}}
        - given: executed_loans
          files: {.planning/ROADMAP.md: '- [x] Phase 2: Loans', .planning/config.json: {workflow: {verifier: false}}}

repairs:
  updateRoadmap:
    description: Bring a phase's boxes, counts and table rows up to what its summaries and verification show.
    safety: safe
    as: phase
    let:
      edits: sure_edits(phase_work[phase.key])
    when: [phase.key in comparable_keys, size(edits) > 0]
    detail: phase {phase.key}
    steps: &apply_edits
      - replace_in_line: '{edit.path}'
        for: edits.filter(each, each.column == null)
        as: edit
        line: edit.line
        old: '{edit.old}'
        new: '{edit.new}'
      - set_cell: '{edit.path}'
        for: edits.filter(each, each.column != null)
        as: edit
        line: edit.line
        column: edit.column
        text: '{edit.new}'

  finishPhase:
    description: Mark a phase as finished in the roadmap, although a summary is newer than its verification.
    safety: unsafe
    as: work
    let:
      edits: closing_lags(work)
    when: [size(edits) > 0, may_close(work.key)]
    detail: phase {work.key}
    steps: *apply_edits

  lowerPlanCounts:
    description: Untick the plans that have no summary, and lower the counts. A finished phase is left as it is.
    safety: unsafe
    as: work
    let:
      edits: overstatements(work)
    unless: has_finishing_mark(work.key)
    detail: phase {work.key}
    steps: *apply_edits
