# Where the roadmap's boxes, counts and rows differ from the disk, each as the edit that would mend it.
# The rules of progress.yaml report these edits, and the repairs make them.

params:
  open_uat_statuses:
    default: [testing, partial, diagnosed, failed]
    items: string
    description: The statuses of a UAT.md under which no safe repair finishes its phase.
  verification_slack_seconds:
    default: 600
    min: 0
    description: >-
      How much newer than its verification a summary may be, as after a checkout, for a safe repair to rely on it.

patterns:
  # "1/2" and "0/TBD", at the start of a cell.
  plan_count: '^(?&done_count)(?:(?<total>(?&number))|TBD|\?)'
  # What stands between a part and its total.
  out_of: '\s*(?:/|of|sur|von|de|di|van|из)\s*'
  # The "1/" or "1 of " before a total.
  done_count: '(?<done>(?&number))(?&out_of)'
  plans_line:
    description: The line under a phase's heading that counts its plans.
    regex: >-
      (?x) ^[-*_\s]* (?!Plan\b) (?i:(?&plans_noun)) [*_ ]* [:：] [*_\s]*
      (?<count> (?&done_count)? (?<total>(?&number)) (?:[ ]plan\b)? ) (?=\s|$)
    matches: ['**Plans:** 1/2 plans executed', '**Plans**: 2 plans', 'Pläne: 1 von 2']
    rejects: ['**Plans**: TBD', '**Plans**: 02-01-PLAN.md']
  # The count in "Phase 2: Loans (1/2 plans)".
  plans_note: '\((?<count>(?<done>(?&number))/(?<total>(?&number))) plans?\b'
  # A backtick that closed the first word of a cell, and whose partner clean text has lost.
  closing_backtick: '^`'
  # The box of a row that is ticked.
  tick: '\[[xX]\]'
  # The word with which an owner takes a finished phase back.
  reopened: '(?i)\bre-?opened\b'
  # The statuses of STATE.md under which GSD lets the current phase be ticked.
  closing_status: '^(?:phase |milestone )?(?:completed?|done)$'

views:
  unfinished_statuses:
    description: >-
      The statuses, in words unknown to us, of which half or more stand by phases with an empty box and work left. In
      any language they mean "not done".
    let:
      unknown: phase_rows.filter(row, row.progress == null && row.status != null && row.status != '')
      unfinished: >-
        rows.count(row,
          is_unticked(row.key) && (!has_directory(row.key) || size(work_of(row.key).?open.orValue([])) > 0))
    for: unknown.groupBy(row, row.status).values()
    as: rows
    when: unfinished >= size(rows) - unfinished
    value: rows[0].status

functions:
  count_in:
    description: The plan count of a table row, in the form of `counts_of`; or null.
    args: [row]
    let:
      columns: range([size(row.titles), size(row.cells)].min()).filter(index, index != row.column)
      titles_are_known: row.titles.exists(title, title in params.status_titles || title == 'phase')
      column: >-
        columns.find(index, row.cells[index].matches(patterns.plan_count)
          && (row.titles[index].matches(patterns.plans_label) || !titles_are_known))
      found: row.cells[column].capture(patterns.plan_count)
    when: column != null
    value: {place: row, column: column, text: found.match, done: found.done, total: found.total}

  counts_of:
    description: >-
      Each plan count that the roadmap gives for a phase - its `text`, `done` and `total` as written, and `place`.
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
    description: A count in a line, from a match that has `count`, `done` and `total`; or null.
    args: [place, found]
    when: found != null
    value: {place: place, column: null, text: found.count, done: found.done, total: found.total, around: found.match}

  # An edit says `what` is wrong at a `path` and `line`, and mends it: the `new` text takes the place of the `old` one,
  # or of the cell in a `column`.
  line_edit:
    description: The edit that replaces some text in a line.
    args: [what, place, old, new]
    value: {what: what, path: place.path, line: place.line, column: null, old: old, new: new}

  cell_edit:
    description: The edit that replaces the start of a cell. A remark after it stays.
    args: [what, row, column, old, new]
    let:
      remark: row.cells[column].drop(size(old)).replaceAll(patterns.closing_backtick, '')
    value: {what: what, path: row.path, line: row.line, column: column, new: new + remark}

  count_edit:
    description: The edit that makes a count agree with the disk, in the form that it has.
    args: [count, work]
    let:
      new:
        cases:
          - {when: count.done == null, text: '{work.total}'}
          - {text: '{work.done}{count.text.capture(patterns.out_of).match}{work.total}'}
      noun: "!count.text.endsWith(' plan') ? '' : work.total == 1 ? ' plan' : ' plans'"
      what: {text: 'the count {count.text}'}
    cases:
      - {when: count.column != null, value: 'cell_edit(what, count.place, count.column, count.text, new)'}
      - value: line_edit(what, count.place, count.around, count.around.replace(count.text, new + noun))

  status_edit:
    description: The edit that gives a table row another status.
    args: [row, status]
    let:
      what: {text: 'the status "{status_shown(row)}"'}
    value: cell_edit(what, row, row.status_column, outdated_part(row.status), status)

  status_shown:
    description: The status of a table row, for a message. Clean text leaves nothing of a symbol.
    args: [row]
    value: "row.status != '' ? row.status : written_cell(row, row.status_column)"

  shows_unfinished:
    description: Whether a table row has a status of work that is not over.
    args: [row]
    value: row.progress in ['waiting', 'busy'] || (row.progress == null && row.status in unfinished_statuses)

  says_all:
    description: Whether a count rightly says that all the plans of a finished phase are done, however many it names.
    args: [count, work]
    value: count.done == count.total && int(count.done) > 0 && work.is_executed && is_called_finished(work.key)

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
        unless: plan_rows_of(work.key).exists(other, other.box == 'ticked' && stands_for(other, plan))  # X019
        value: line_edit('the box of ' + row.id, row, '[ ]', '[x]')
      counts: >-
        counts_of(work.key).filter(count, count.done != null && int(count.done) < work.done && !says_all(count, work))
    value: boxes + counts.map(count, count_edit(count, work))

  total_lags:
    description: The edits to the counts that are right about what is done, but leave out plans that were added.
    args: [work]
    for: counts_of(work.key)
    as: count
    when:
      - count.total != null && int(count.total) < work.total
      - count.done == null || int(count.done) == work.done || says_all(count, work)
    value: count_edit(count, work)

  starting_lags:
    description: The edits to the rows that call a phase unstarted after its first summary.
    args: [work]
    for: live_rows_of(work.key)
    as: row
    when: [row.progress == 'waiting', work.done > 0, '!is_ticked(work.key)']
    unless: is_qualified(row.status)
    value: status_edit(row, 'In Progress')

  closing_lags:
    description: >-
      The edits to the box and the rows of a phase that is executed, and verified or called finished elsewhere.
    args: [work]
    let:
      boxes: live_declarations_of(work.key).filter(each, each.box == 'empty')
      rows: live_rows_of(work.key).filter(row, shows_unfinished(row))
      is_complete: work.is_verified || (work.is_executed && !work.has_gaps && has_finishing_mark(work.key))
      is_reopened: (boxes + live_rows_of(work.key)).exists(part, part.text.matches(patterns.reopened))
    cases:
      - when: [size(boxes) > 0 || size(rows) > 0, is_complete, '!is_reopened']
        value: >-
          boxes.map(box, line_edit('its empty box', box, '[ ]', '[x]')) + rows.map(row, status_edit(row, 'Complete'))
      - value: []

  has_finishing_mark:
    description: Whether a box or a row of the roadmap calls the phase finished, whatever the others say.
    args: [key]
    value: >-
      live_declarations_of(key).exists(each, each.box == 'ticked')
      || live_rows_of(key).exists(row, row.progress == 'done')

  lags_of:
    description: The edits to all that shows less than is done.
    args: [work]
    let:
      closing: closing_lags(work)
    value: 'plan_lags(work) + (size(closing) > 0 ? closing : starting_lags(work))'

  may_close:
    description: >-
      Whether a repair may finish a phase in the roadmap. While STATE.md is at work on it, that is GSD's step.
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

  is_held_open:
    description: >-
      Whether the owner may have a reason to leave a phase unfinished - a status that says more, a second box about
      something else, or an acceptance test that is not over.
    args: [work]
    let:
      statuses: live_rows_of(work.key).map(row, row.status != null && row.progress != 'done', row.status.lower())
      titles: live_declarations_of(work.key).map(each, each.box != null, title_words(title_of(each)))
      is_in_test: reports_of(work.directory, 'UAT.md').exists(file, status_of(file) in params.open_uat_statuses)
    value: >-
      statuses.exists(each, is_qualified(each) || each.matches(patterns.held_status))
      || titles.exists(title, title != titles[0]) || (is_in_test && !has_finishing_mark(work.key))

  sure_edits:
    description: The edits that have one right answer.
    args: [work]
    let:
      closing: closing_lags(work)
      closes: size(closing) > 0 && may_close(work.key) && is_surely_complete(work) && !is_held_open(work)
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
      counts: >-
        counts_of(work.key).filter(count,
          count.done != null && int(count.done) > most && !(work.is_bundled && work.is_executed))
    value: boxes + counts.map(count, count_edit(count, work))

  done_in_brief:
    description: What the disk shows of a phase, for a message.
    args: [work]
    text: >-
      {work.done} of {work.total} plans {work.done == 1 ? 'has' : 'have'} a
      summary{work.is_verified ? ' and it passed verification' : ''}

repairs:
  updateRoadmap:
    description: Bring a phase's boxes, counts and table rows up to what its summaries and verification show.
    safety: safe
    as: phase
    let:
      edits: sure_edits(phase_work[phase.key])
    when: [phase.key in comparable_keys, size(edits) > 0]
    detail: 'phase {phase.key}: corrected {edits.map(each, each.what)}'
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
    description: >-
      Mark a phase as finished in the roadmap, although a summary is newer than its verification, or its owner may be
      holding it open.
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
    when: size(edits) > 0
    unless: has_finishing_mark(work.key)
    detail: phase {work.key}
    steps: *apply_edits
