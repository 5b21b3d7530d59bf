# How far each phase has really come, going by its plans, summaries and verification. The rules about drift compare the
# roadmap, STATE.md and the requirements with this.

views:
  live_keys:
    description: >-
      The phases in play that the roadmap or STATE.md names. Shipped work is not compared, nor is a roadmap that has a
      merge conflict.
    let:
      named: 'declarations_by_key.keys() + rows_by_key.keys() + (current_phase == null ? [] : [current_phase.key])'
      keys: named.distinct().filter(key, !is_sentinel(key) && (is_in_play(key) || is_shown_open(key)))
    value: "(conflict_in(roadmap_file) == null ? keys : []).toSet()"

  phase_work:
    description: For each phase in play that has one directory of its own, what `work_in` finds there.
    let:
      found:
        for: live_keys.keys()
        as: key
        let:
          own: directories_by_key[key].filter(directory, is_of_this_milestone(directory))
        when: [key in directories_by_key, size(own) == 1]
        value: work_in(own[0])
    value: found.indexBy(work, work.key)

  open_plan_names:
    description: The names of the plans that no summary closes.
    value: open_plans.map(plan, plan.name).toSet()
  summaries_by_directory:
    description: The summaries of each phase directory, under its name.
    value: plan_files.filter(each, each.kind == 'SUMMARY').groupBy(summary, summary.directory.name)

functions:
  work_in:
    description: >-
      What a directory shows. `total` counts its plans, less those superseded or dropped in the roadmap; `done` counts
      those with a summary, and `open` lists the rest. `is_executed` means that there are summaries and no open plans,
      `is_bundled` that one file holds all the plans, and `is_summed_up` that one summary stands in for those of the
      open plans.
    args: [directory]
    let:
      wanted: plans_of(directory).filter(plan, is_live(plan) && !is_dropped(plan))
      open: wanted.filter(plan, plan.name in open_plan_names)
      summaries: summaries_by_directory[?directory.name].orValue([])
      reports: reports_of(directory, 'VERIFICATION.md')
      verdicts: reports.map(file, status_of(file))
      has_passed: verdicts.exists(verdict, verdict in params.passed_verification_statuses)
      has_failed: verdicts.exists(verdict, verdict in params.failed_verification_statuses)
      is_executed: size(open) == 0 && size(summaries) > 0
    value:
      key: directory.key
      directory: directory
      total: size(wanted)
      done: size(wanted) - size(open)
      open: open
      summaries: summaries
      reports: reports
      is_executed: is_executed
      is_verified: is_executed && has_passed && !has_failed
      has_passed: has_passed && !has_failed
      has_gaps: has_failed && !has_passed
      is_bundled: size(wanted) == 1 && is_for_whole_phase(wanted[0])
      is_summed_up: size(open) > 0 && !has_failed && summaries.exists(summary, is_for_whole_phase(summary))

  work_of:
    description: The entry of `phase_work` for a key, or null.
    args: [key]
    value: phase_work[?key].orValue(null)

  is_shown_open:
    description: >-
      Whether a phase outside the shipped parts of the roadmap has an empty box or is in an open range, whatever the
      archive says.
    args: [key]
    value: >-
      live_declarations_of(key).exists(each, each.box == 'empty' || 'open' in covering_marks(key)) && !is_retired(key)

  is_renumbered:
    description: Whether a shipped milestone used the number of this phase too.
    args: [key]
    value: key in snapshot_declared_keys || is_marked(key, 'shipped') || 'shipped' in covering_marks(key)

  is_of_this_milestone:
    description: Where numbering has restarted, only its title tells a phase's directory from one that was left behind.
    args: [directory]
    let:
      slug: directory.name.drop(directory.name.capture(patterns.numbered_name).end)
    value: >-
      !is_renumbered(directory.key)
      || live_declarations_of(directory.key).exists(each, are_alike(title_of(each), slug))

  live_declarations_of:
    description: A phase's headings and checkbox rows, less those of a shipped phase that had its number.
    args: [key]
    value: declarations_of(key).filter(declaration, declaration.mark != 'shipped')

  live_rows_of:
    description: A phase's table rows, less those of a shipped phase that had its number, or about something else.
    args: [key]
    let:
      # Beside a row that counts the phase's plans, one with neither a count nor a title is not about its progress.
      is_aside: >-
        row.status != null && count_in(row) == null && !is_named(row)
        && rows_of(key).exists(other, other.table != row.table && count_in(other) != null)
    for: rows_of(key)
    as: row
    unless:
      - size(rows_of(key)) > 1 && is_aside
      - row.cells.drop(1).exists(cell, cell.matches(patterns.milestone_line) && version_in(cell) in shipped_versions)
      - is_renumbered(key) && !live_declarations_of(key).exists(each, are_alike(title_of(each), row_title(row)))

  is_called_finished:
    description: Whether the roadmap calls a phase finished - by its box or, if it has none, by its table rows.
    args: [key]
    let:
      stated_progress: live_rows_of(key).map(row, row.progress != null, row.progress)
    value: "size(boxes_of(key)) > 0 ? is_ticked(key) : stated_progress.distinct() == ['done']"

  is_finished:
    description: Whether a phase has passed its verification, or the roadmap calls it finished.
    args: [key]
    value: work_of(key).?is_verified.orValue(false) || is_called_finished(key)

fixtures:
  half_done_loans:
    files:
      .planning/phases/02-loans/02-01-PLAN.md: ''
      .planning/phases/02-loans/02-01-SUMMARY.md: ''
      .planning/phases/02-loans/02-02-PLAN.md: ''
  executed_loans:
    files:
      .planning/phases/02-loans/02-01-PLAN.md: ''
      .planning/phases/02-loans/02-01-SUMMARY.md: ''
      .planning/phases/02-loans/02-02-PLAN.md: ''
      .planning/phases/02-loans/02-02-SUMMARY.md: ''
  verified_loans:
    files:
      .planning/phases/02-loans/02-01-PLAN.md: ''
      .planning/phases/02-loans/02-01-SUMMARY.md: ''
      .planning/phases/02-loans/02-02-PLAN.md: ''
      .planning/phases/02-loans/02-02-SUMMARY.md: ''
      .planning/phases/02-loans/02-VERIFICATION.md: "---\nstatus: passed\n---"
