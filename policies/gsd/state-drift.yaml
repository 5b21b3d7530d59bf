# The position in STATE.md, against the disk.

patterns:
  # A status which says that the current phase has been carried out.
  executed_status:
    regex: '^(?:phase(?: \S+)? (?:completed?|done)|verifying|ready (?:for verification|to verify))(?&word_end)'
    matches: [phase 3 complete, ready for verification]
    rejects: [plan 02 complete, milestone complete]
  # Words which say that the last plan waits for a person, although its summary is written.
  checkpoint: '(?i)\b(?:checkpoint|awaiting|waiting|paused|blocked)\b'
  # All that follows the label of a field.
  field_value: '[:：][*_\s]*+(.+)'

views:
  state_is_comparable:
    description: Whether STATE.md has one position. If not, X001 or X024 says so, and nothing is compared with it.
    value: conflict_in(state_file) == null && size(phase_contradictions) == 0

  current_work:
    description: What the disk shows of the current phase; or null.
    when: [current_phase != null, state_is_comparable, current_phase.key in comparable_keys]
    value: phase_work[current_phase.key]

  position_lag:
    description: How the position is behind the disk, as words for a message; or null.
    let:
      work: current_work
      overtaking: phase_work.values().filter(other, comes_after(other.key, work.key) && other.is_verified)
      # A phase such as 2.1 is often inserted after later ones are done.
      is_overtaken: size(overtaking) > 0 && is_finished(work.key) && !work.key.contains('.')
      # After a verification that found gaps, the phase is planned and executed again.
      is_over: work.is_executed && work.total > 0 && !work.has_gaps
      is_paused: >-
        (stated_statuses + labelled(params.state_labels.plan)).exists(place, place.value.matches(patterns.checkpoint))
    when: work != null
    unless:
      - is_ticked(work.key) && !status_is_finished  # W011
      - status.matches(patterns.closed_status)
    cases:
      - when: is_overtaken
        text: is on phase {work.key}, but that is finished, and so is phase {overtaking.map(other, other.key)}
      - when: [is_over, status_is_unfinished, '!is_paused || work.is_verified']
        text: has the status {toJson(stated_status.value)} in phase {work.key}, but {done_in_brief(work)}
      - when: [current_plan != null, current_plan < work.done, '!status_is_finished']
        # The plans of a wave end in any order.
        unless:
          - work.open.exists(plan, plan_number(plan) == string(current_plan))
          - work.has_gaps  # GSD counts the plans that close them from 1 again.
        text: is at plan {current_plan} of phase {work.key}, but {done_in_brief(work)}

  is_on_shipped_milestone:
    description: Whether STATE.md names a milestone that has shipped, while the work has gone on in another.
    let:
      under_way: version_in(milestone_under_way.?version.orValue(''))
      has_shipped: >-
        current_milestone in shipped_versions
        || roadmap.prose.exists(part, part.text.contains(current_milestone) && written_mark(part.text) == 'shipped'
          && version_in(part.text) == current_milestone && part.text.matches(patterns.milestone_line))
      is_on_open_phase: current_phase != null && current_phase.key in live_keys && is_listed(current_phase.key)
      another_is_open: >-
        under_way != null && comes_after(under_way, current_milestone) && !(under_way in shipped_versions)
      is_at_work: >-
        is_on_open_phase && is_in_play(current_phase.key) && !is_finished(current_phase.key)
        && (status_is_unfinished || size(current_work.?open.orValue([])) > 0)
      has_new_work: phase_work.keys().exists(key, is_marked(key, 'open') || 'open' in covering_marks(key))
    cases:
      - {when: '!state_is_comparable || size(milestone_contradictions) > 0', value: false}
      - when: current_milestone == null
        value: size(named_milestones) > 0 && is_at_work && has_shipped_as(named_milestones[0].value)
      - value: >-
          has_shipped && (is_at_work || (another_is_open && (status_is_unfinished || is_on_open_phase || has_new_work)))

rules:
  - code: X026
    name: state-behind-disk
    severity: warning
    description: >-
      STATE.md is at a plan or a phase that the summaries show to be over, so a new session may redo it. If the phase
      has passed its verification but still has open plans, this is information. GSD's own codes are S006 and S007.
    when: current_work != null
    subject: '{current_phase.key}'
    checks:
      - when: position_lag != null
        message: STATE.md {position_lag}{in_workstream}
      - severity: info
        when: [position_lag == null, status_is_busy, current_work.has_passed, '!is_ticked(current_work.key)']
        message: STATE.md is executing phase {current_work.key}, which has passed its verification{in_workstream}
    fix: Move STATE.md on to the first plan that has no summary, or to the verification, or to the next phase.
    at: current_phase
    waits: true
    repair: markPhaseExecuted
    examples:
      flags:
        - given: executed_loans
          files: {.planning/STATE.md: "Phase: 2 of 4\nStatus: Executing Phase 2"}
          subjects: [2]
          repaired: {.planning/STATE.md: "Phase: 2 of 4\nStatus: Phase complete — ready for verification"}
        - given: verified_loans
          files: {.planning/STATE.md: "---\ncurrent_phase: 2\nstatus: ready_to_execute\n---"}
          repaired: {.planning/STATE.md: "---\ncurrent_phase: 2\nstatus: completed\n---"}
        - given: verified_loans
          files: {.planning/STATE.md: "**当前阶段：** 2\n**状态：** 进行中"}
        - given: executed_loans
          files: {.planning/phases/02-loans/02-03-PLAN.md: '', .planning/STATE.md: "Phase: 2\nPlan: 1 of 3"}
        - {given: executed_loans, files: {.planning/STATE.md: 'Phase: 2 of 4, Plan: 2 of 2 · Status: Executing'}}
        - {given: executed_loans, files: {.planning/STATE.md: "Phase: `02`\nPlan: 02-01\nStatus: On it"}}
        - given: half_done_loans
          files:
            .planning/phases/02-loans/02-VERIFICATION.md: "---\nstatus: passed\n---"
            .planning/STATE.md: "Phase: 2\nStatus: Executing"
        - about: Whatever the status says, a later phase has passed too.
          given: verified_loans
          files:
            .planning/phases/01-shelves/01-01-SUMMARY.md: ''
            .planning/phases/01-shelves/VERIFICATION.md: "---\nstatus: passed\n---"
            .planning/ROADMAP.md: "### Phase 1: Hyllyt\n### Phase 2: Lainat"
            .planning/STATE.md: "---\ncurrent_phase: 1\nstatus: kesken\n---"
      passes:
        - {given: executed_loans, files: {.planning/STATE.md: "Phase: 2\nPlan: 2 of 2\nStatus: Ready for verification"}}
        - {given: half_done_loans, files: {.planning/STATE.md: "Phase: 2\nPlan: 1 of 2 complete\nStatus: In progress"}}
        - given: executed_loans
          files: {.planning/STATE.md: "Phase: 2\nPlan: 2, at its checkpoint\nStatus: Executing"}
        - about: The gaps are being closed.
          given: executed_loans
          files:
            .planning/phases/02-loans/02-VERIFICATION.md: "---\nstatus: gaps_found\n---"
            .planning/STATE.md: "Phase: 2\nStatus: In progress"

  - code: X027
    name: wrong-plan-total
    severity: warning
    description: >-
      STATE.md miscounts the plans of the current phase, so GSD ends the phase too early or too late. While more plans
      may yet be written, this is information. GSD's own code is S005.
    for: stated_plan_totals
    as: count
    let:
      may_be_planning: current_work.done == 0 && count.total > current_work.total
    when:
      - current_work != null && current_work.total > 0
      - '!(count.total in [current_work.total, size(plans_of(current_work.directory))])'
    unless:
      - position_lag != null
      - status_is_finished && current_work.is_executed
      # GSD counts the plans that close gaps only when it starts on them.
      - current_work.has_gaps && count.total == current_work.done
      # The plans are counted through the whole milestone.
      - count.?current.orValue(0) > current_work.total && count.total == phase_work.values().map(work, work.total).sum()
    subject: '{current_phase.key}'
    message: >-
      STATE.md gives phase {current_phase.key} {count.total} plans, but it has {current_work.total}{in_workstream}
    fix: Correct the number, or restore the plans that are missing.
    waits: true
    repair: setPlanTotal
    checks:
      - {unless: may_be_planning}
      - {when: may_be_planning, severity: info}
    examples:
      flags:
        - given: half_done_loans
          files: {.planning/STATE.md: "Phase: 2\n**Plan:** 1 of 1 in current phase\nTotal Plans in Phase: 5\n"}
          subjects: [2]
          repaired: {.planning/STATE.md: "Phase: 2\n**Plan:** 1 of 2 in current phase\nTotal Plans in Phase: 2\n"}
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '', .planning/STATE.md: "Phase: 2\nPlan: 1/3"}
          repaired: {.planning/STATE.md: "Phase: 2\nPlan: 1/1"}
        - about: Plans seem to be lost, and the number is all that shows it.
          given: half_done_loans
          files: {.planning/STATE.md: "Phase: 2\nPlan: 4 of 5"}
          repaired: {.planning/STATE.md: "Phase: 2\nPlan: 4 of 5"}
        - given: half_done_loans
          files: {.planning/STATE.md: '**Phase:** 2 of 4 | **Plan:** 1 of 1'}
          repaired: {.planning/STATE.md: '**Phase:** 2 of 4 | **Plan:** 1 of 1'}
      passes:
        - given: half_done_loans
          files:
            .planning/phases/02-loans/02-VERIFICATION.md: "---\nstatus: gaps_found\n---"
            .planning/STATE.md: "Phase: 2\nPlan: 1 of 1\nStatus: Ready to execute"
        - given: half_done_loans
          files:
            .planning/phases/01-shelves/01-01-PLAN.md: ''
            .planning/ROADMAP.md: '### Phase 1: Shelves'
            .planning/STATE.md: "Phase: 2\nPlan: 3 of 3"
        - {given: half_done_loans, files: {.planning/STATE.md: "Phase: 2\nPlan: 5 of 5 in Phase 1 complete"}}
        - about: The phase is not planned yet.
          files: {.planning/phases/02-loans/: '', .planning/STATE.md: "Phase: 2\nPlan: 0 of 3"}

  - code: X028
    name: state-ahead-of-disk
    severity: warning
    description: STATE.md calls the current phase complete although a plan has no summary, so that plan may be skipped.
    when: [current_work != null, size(current_work.open) > 0, status.matches(patterns.executed_status)]
    unless:
      - is_called_finished(current_work.key)  # X008 or X016
      - current_work.is_summed_up
      - names_other_phase(status)
    subject: '{current_work.key}'
    message: >-
      STATE.md has the status {toJson(stated_status.value)} in phase {current_work.key}, but there is no summary for
      {current_work.open.map(plan, plan.file.name)}{in_workstream}
    fix: Carry the plans out or mark them superseded; or set the status back to "In progress".
    at: stated_status
    items: current_work.open.map(plan, plan.file.name)
    waits: true
    examples:
      flags:
        - {given: half_done_loans, files: {.planning/STATE.md: "Phase: 2\nStatus: Phase complete"}, subjects: [2]}
      passes:
        - {given: half_done_loans, files: {.planning/STATE.md: "Phase: 2\nStatus: Phase 1 complete"}}

  - code: X030
    name: state-on-shipped-milestone
    severity: warning
    description: >-
      STATE.md names a milestone that has shipped, so GSD counts and archives the new work under the old name.
    let:
      place: (stated_milestones + named_milestones)[0]
    when: is_on_shipped_milestone
    subject: '{current_milestone != null ? current_milestone : place.value}'
    message: STATE.md is on the milestone {place.value}, which has shipped{in_workstream}
    fix: Name the milestone under way, and count the progress for that one.
    at: place
    waits: true
    repair: setMilestone
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: "- ✅ v1.0 Shelves\n- 🚧 v1.1 Lending"
            .planning/STATE.md: "---\nmilestone: v1.0\nstatus: executing\n---"
          subjects: [v1]
          repaired: {.planning/STATE.md: "---\nmilestone: v1.1\nstatus: executing\n---"}
        - files:
            .planning/milestones/v1.0-ROADMAP.md: '### Phase 1: Shelves'
            .planning/ROADMAP.md: '- [ ] Phase 2: Loans'
            .planning/STATE.md: "Milestone: v1.0 Shelves\nPhase: 2\nStatus: In progress"
        - files:
            .planning/MILESTONES.md: '## Pilot (Shipped: 2026-01-09)'
            .planning/ROADMAP.md: '- [ ] Phase 2: Loans'
            .planning/STATE.md: "Milestone: pilot\nPhase: 2\nStatus: In progress"
          subjects: [pilot]
      passes:
        - files:
            .planning/ROADMAP.md: "- ✅ Pilot (shipped)\n- [ ] Phase 2: Loans"
            .planning/STATE.md: "Milestone: Pilot 2\nPhase: 2\nStatus: In progress"
        - about: The next milestone has not begun.
          files:
            .planning/ROADMAP.md: "- ✅ v1.0 Shelves\n- 🚧 v1.1 Lending"
            .planning/STATE.md: "---\nmilestone: v1.0\nstatus: shipped\n---"

  - code: X035
    name: unusable-position
    severity: info
    description: >-
      Work is under way, but STATE.md names no current phase, or is executing one that has no directory. GSD's state
      commands then cannot go on. Between milestones no phase is due, and before planning no directory is.
      GSD's own codes are S002 and S004.
    when: [has_content(state_file), state_is_comparable]
    unless: [status_is_finished || between_milestones, is_outline(state_file)]
    checks:
      - when:
          - current_phase == null
          - status_is_busy || phase_work.values().exists(work, work.total > 0 && !is_finished(work.key))
        subject: STATE.md
        message: STATE.md names no current phase{in_workstream}
        fix: 'Under "## Current Position", write a line such as "Phase: 2 of 5 (Loans)".'
        at: state_file
      - when: [current_phase != null, status_is_busy, is_listed(current_phase.key), '!has_directory(current_phase.key)']
        unless: is_ticked(current_phase.key)
        subject: '{current_phase.key}'
        message: STATE.md is executing phase {current_phase.key}, which has no directory{in_workstream}
        fix: Restore the directory, or set the status to "Ready to plan".
        at: current_phase
    waits: true
    examples:
      flags:
        - given: half_done_loans
          files:
            .planning/ROADMAP.md: '### Phase 2: Loans'
            .planning/STATE.md: "Phase: the next one\nStatus: Executing"
          subjects: [STATE.md]
        - files: {.planning/ROADMAP.md: '### Phase 2: Loans', .planning/STATE.md: "Phase: 2\nStatus: Executing"}
          subjects: [2]
      passes:
        - files: {.planning/ROADMAP.md: '### Phase 2: Loans', .planning/STATE.md: "Phase: 2\nStatus: Ready to plan"}

repairs:
  setPlanTotal:
    description: Give the number of plans that the current phase has on disk, unless something shows that some are lost.
    safety: safe
    as: count
    unless:
      - count.total > current_work.total && sketched_plans(current_work.key) > 0
      - count.?current.orValue(0) > current_work.total
      - state.lines[count.line - 1].text.matches(patterns.next_field)
    detail: changed {count.total} plans to {current_work.total}
    steps:
      - replace_in_line: '{count.path}'
        line: count.line
        pattern: count.pattern
        new: '{current_work.total}'

  setMilestone:
    description: Name the milestone under way in the front matter of STATE.md, if its body names no other.
    safety: unsafe
    let:
      version: milestone_under_way.version
      name: milestone_under_way.name.trim()
    when:
      - current_milestone != null
      - milestone_under_way != null && !(version_in(version) in shipped_versions)
      - comes_after(version_in(version), current_milestone)
      - size(stated_milestones) == 1 && front_text(state_file, 'milestone') != ''
      - state_file.front_matter_error == null
    detail: '{stated_milestones[0].value} is now {version}'
    steps:
      - {set_front_matter: '{state_file.path}', keys: "['milestone']", value: version}
      - set_front_matter: '{state_file.path}'
        when: [has(state.front_matter.milestone_name), "name != ''"]
        keys: "['milestone_name']"
        value: name

  markPhaseExecuted:
    description: Set the status of STATE.md to what follows the last plan. Any remark in the old status is lost.
    safety: unsafe
    let:
      places: stated_statuses.map(place, state.lines[place.line - 1])
      is_complete: is_finished(current_work.key) || has_finishing_mark(current_work.key)
    when:
      - current_work != null && current_work.is_executed && status_is_unfinished
      - places.all(line, !line.text.startsWith('|') && !line.text.matches(patterns.next_field))
    steps:
      - set_front_matter: '{state_file.path}'
        when: places.exists(line, line.kind == 'front_matter')
        keys: "['status']"
        value: "is_complete ? 'completed' : 'verifying'"
      - replace_in_line: '{state_file.path}'
        for: places.filter(line, line.kind != 'front_matter')
        as: line
        line: line.line
        pattern: patterns.field_value
        new: "Phase complete{is_complete ? '' : ' — ready for verification'}"
