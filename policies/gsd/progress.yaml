# The progress that the roadmap shows for each phase - boxes, counts and table rows - against itself and the disk.

patterns:
  finished_heading:
    description: The end of a phase's heading, where it calls the phase finished.
    regex: '✅|[(\[—–-] ?(?i:completed?|done)[)\]]? *$'
    matches: ['Phase 2: Loans ✅', 'Phase 2: Loans (complete)']
    rejects: ['Phase 2: Complete the desk']
  finished_field:
    description: A Status line under a phase's heading, which says "finished" and at most when.
    regex: '(?i)^status: [^\p{L}]*+(?&done_words)(?: *+$| \(?\d{4})'
    matches: ['Status: ✅ Complete (2026-03-01)']
    rejects: ['Status: Complete but for the slips']

views:
  table_conflicts:
    description: For each phase whose box and table rows disagree on whether it is done, the `box` and the first `row`.
    let:
      found:
        for: live_keys.keys()
        as: key
        let:
          boxes: live_declarations_of(key).map(each, each.box != null, each.box).distinct()
          rows: live_rows_of(key).filter(row, row.progress == 'done' || shows_unfinished(row))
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

rules:
  - code: X007
    name: table-contradicts-box
    severity: warning
    description: A phase's checkbox and its row in the progress table disagree on whether it is done.
    for: table_conflicts.values()
    as: phase
    subject: '{phase.key}'
    message: The box of phase {phase.key} is {phase.box}, but the table says "{status_shown(phase.row)}"{in_workstream}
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
        - about: The status comes first, and is a symbol.
          given: executed_loans
          files: {.planning/ROADMAP.md: "- [x] Phase 2: Loans\n\n| Status | Phase |\n|-|-|\n| ⬜ | 2. Loans |"}
          repaired: {.planning/ROADMAP.md: "- [x] Phase 2: Loans\n\n| Status | Phase |\n|-|-|\n| Complete | 2. Loans |"}
        - about: Its status is that of a phase which has not begun.
          files:
            .planning/ROADMAP.md: |
              - [x] Vaihe 1: Hyllyt
              - [ ] Vaihe 2: Lainat

              | Vaihe | Suunnitelmat | Status |
              |---|---|---|
              | 1 | 0/2 | Odottaa |
              | 2 | 0/2 | Odottaa |
      passes:
        - files:
            .planning/ROADMAP.md: |
              - [x] Phase 1: Shelves
              - [ ] Phase 2: Loans

              | Phase | Plans | Owner |
              |---|---|---|
              | 1 | 2/2 | Sam |
              | 2 | 0/2 | Sam |
        - about: Each row is about a requirement.
          files:
            .planning/ROADMAP.md: |
              - [ ] Phase 2: Loans

              | Phase | Requirement | Status |
              |---|---|---|
              | 2 | LOAN-01 | Complete |
              | 2 | LOAN-02 | Complete |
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
        - about: The status says why the phase is open, so only an unsafe repair replaces it.
          given: verified_loans
          files: {.planning/ROADMAP.md: "| Phase | Status |\n|-|-|\n| 2 | Pending sign-off |"}
          repaired: {.planning/ROADMAP.md: "| Phase | Status |\n|-|-|\n| 2 | Complete |"}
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
          files:
            .planning/ROADMAP.md: |
              - [ ] Phase 2: Loans

              | Phase | Plans | Status |
              |---|---|---|
              | 2 | 2/2 | In progress |
        - {given: verified_loans, files: {.planning/ROADMAP.md: '- [ ] Phase 2: Loans - reopened for the slips'}}
        - about: GSD ticks only the first row of a plan, and X019 reports the second.
          given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n- [x] 02-01-PLAN.md\n- [ ] 02-01: Desk"}
        - about: Only the last table is about progress.
          given: verified_loans
          files:
            .planning/ROADMAP.md: |
              # Roadmap
              ## Security reviews
              | Phase | Status |
              |---|---|
              | 2. Loans | Pending |
              ## Übersetzung
              | Phase | Status |
              |---|---|
              | 2 | Offen |
              ## Progress
              | Phase | Plans | Status |
              |---|---|---|
              | 2. Loans | 2/2 | Complete |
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
      headings: >-
        live_declarations_of(work.key).filter(each, each.box == null && each.text.matches(patterns.finished_heading))
      fields: >-
        body_of(work.key).filter(part, part.clean.matches(patterns.finished_field) && !is_in_shipped_part(part.line))
      remarks:
        for: 'size(work.open) > 0 ? (headings + fields).take(1) : []'
        as: part
        value: {what: toJson(part.clean.shorten(params.quoted_width)), path: part.path, line: part.line}
      claims: overstatements(work) + rows.map(row, status_edit(row, '')) + remarks
    when: [work.total > 0, size(claims) > 0]
    unless:
      - is_ticked(work.key) && size(work.open) > 0
      - work.is_summed_up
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
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Plans**: 2/2 plans\n- [X] 02-02: Slips"}
          repaired: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Plans**: 1/2 plans\n- [ ] 02-02: Slips"}
        - about: No repair takes a phase back.
          given: half_done_loans
          files: {.planning/ROADMAP.md: "| Phase | Pläne | Stand |\n|-|-|-|\n| 2 | 2/2 | Fertig |"}
          repaired: {.planning/ROADMAP.md: "| Phase | Pläne | Stand |\n|-|-|-|\n| 2 | 2/2 | Fertig |"}
        - {given: half_done_loans, files: {.planning/ROADMAP.md: "### Phase 2: Loans\n**Status**: ✅ Complete"}}
        - {given: half_done_loans, files: {.planning/ROADMAP.md: "| Phase | Status |\n|-|-|\n| 2 | ✅ |"}}
      passes:
        - about: One summary covers both plans.
          files:
            .planning/phases/02-loans/02-01-PLAN.md: ''
            .planning/phases/02-loans/02-02-PLAN.md: ''
            .planning/phases/02-loans/02-SUMMARY.md: ''
            .planning/ROADMAP.md: "### Phase 2: Loans\n**Plans**: 2/2 plans complete"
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
      - effective_setting(['workflow', 'verifier']) != false && effective_setting(['verifier']) != false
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
