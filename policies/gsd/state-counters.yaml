# The counters under `progress` in STATE.md's front matter, against each other and against the disk.

params:
  progress_counters:
    default: {completed_phases: total_phases, completed_plans: total_plans}
    items: string
    description: Each counter under `progress` in STATE.md's front matter, and the counter that it cannot exceed.

views:
  impossible_counters:
    description: The entries of `progress_counters` whose first counter is above the second.
    for: params.progress_counters.entries()
    as: counter
    let:
      completed: stated_counter(counter.key)
      total: stated_counter(counter.value)
    when: [completed != null, total != null, completed > total]

  counters_are_comparable:
    description: Whether STATE.md is plainly about the milestone whose phases are on the disk.
    value: >-
      state_is_comparable && size(milestone_contradictions) == 0 && !is_on_shipped_milestone
      && !(current_milestone in shipped_versions) && !status.matches(patterns.preparing_status)

  milestone_keys:
    description: The phases in play that the roadmap does not put in another milestone than the current one.
    for: live_keys.keys()
    as: key
    when: >-
      current_milestone == null
      || live_declarations_of(key).all(each, each.milestone == null || version_in(each.milestone) == current_milestone)

  real_counters:
    description: >-
      Each counter's `real` value, and the `least` and the `most` that it may be. Directories may be gone, and GSD's
      versions count in different ways, so `most` is null unless the whole project is on the disk, or the completed
      plans show that just this milestone is counted.
    let:
      works: milestone_keys.map(key, key in phase_work, phase_work[key])
      done: works.map(work, work.done).sum()
      total: works.map(work, work.total).sum()
      is_all_here: >-
        total > 0 && size(shipped_versions) == 0 && size(archived_keys) == 0 && size(works) == size(directories)
        && live_keys.all(key, work_of(key).?total.orValue(0) > 0 || !has_finishing_mark(key))
        && works.all(work, size(work.summaries) <= work.total && !work.is_summed_up)
      is_one_milestone: >-
        is_all_here && status_is_unfinished && size(versioned_sections) == 0 && size(roadmap_ranges) == 0
      headings: milestone_keys.count(key, key in body_lines && !key.contains('.'))
      # The stated total shows that the milestone is a part of the phases in play, and nothing says which.
      is_unknown_part: "!is_one_milestone && stated_counter('total_phases') in range(1, size(works))"
      has_upper_bounds: is_all_here || (done > 0 && stated_counter('completed_plans') == done)
      # A total may count the plans that the roadmap only sketches, and phases of later milestones.
      sketched: live_keys.keys().map(key, sketched_plans(key)).sum()
      named: declarations_by_key.keys().union(rows_by_key.keys()).union(directories_by_key.keys())
      ranged: roadmap_ranges.map(span, span.mark != 'shipped', span.last - span.first + 1).sum()
      counters:
        value:
          - name: "'completed_plans'"
            least: done
            real: done
            most: "is_all_here ? size(plans) - works.map(work, size(work.open)).sum() : null"
          - name: "'total_plans'"
            least: total
            real: total
            most: "has_upper_bounds && stated_counter('total_plans') != total ? size(plans) + sketched : null"
          - name: "'completed_phases'"
            least: works.count(work, work.is_verified && is_called_finished(work.key))
            real: milestone_keys.count(key, is_finished(key))
            most: "is_all_here ? works.count(work, work.is_executed || has_finishing_mark(work.key)) : null"
          - name: "'total_phases'"
            least: 'is_one_milestone ? headings : 0'
            real: size(milestone_keys)
            most: 'is_all_here ? size(named) + ranged : null'
    value: 'is_unknown_part ? [] : counters'

  wrong_counters:
    description: Those of `real_counters` whose `stated` value is out of bounds.
    for: real_counters
    as: counter
    let:
      stated: stated_counter(counter.name)
    when: [stated != null, stated < counter.least || (counter.most != null && stated > counter.most)]
    value: "counter.merge({'stated': stated})"

functions:
  sketched_plans:
    description: How many more plans the roadmap counts or lists for a phase than there are on disk.
    args: [key]
    let:
      totals: counts_of(key).map(count, count.total != null, int(count.total)) + [size(plan_rows_of(key))]
    value: '[totals.max() - work_of(key).?total.orValue(0), 0].max()'

  stated_counter:
    description: The number under `progress` with this name, or null.
    args: [name]
    value: whole_number(state.front_matter.?progress[?name].orValue(null))

rules:
  - code: X012
    name: impossible-progress
    severity: warning
    description: STATE.md counts more as completed than there is in total, so its progress figures mislead.
    for: impossible_counters
    as: counter
    subject: progress.{counter.key}
    message: >-
      progress.{counter.key} is {stated_counter(counter.key)}, but {counter.value} is only
      {stated_counter(counter.value)}{in_workstream}
    fix: Count both for the same milestone, and correct the one that is wrong.
    at: state_file.front_matter_at.progress
    waits: true
    repair: recountProgress
    examples:
      flags:
        - files: {.planning/STATE.md: "---\nprogress: {total_plans: 9, completed_plans: 10}\n---"}
          subjects: [progress.completed_plans]
        - given: executed_loans
          files:
            .planning/ROADMAP.md: '### Phase 2: Loans'
            .planning/STATE.md: "---\nprogress:\n  total_plans: 1\n  completed_plans: 2\n---"
          repaired: {.planning/STATE.md: "---\nprogress:\n  total_plans: 2\n  completed_plans: 2\n---"}
      passes:
        - files: {.planning/STATE.md: "---\nprogress: {total_phases: 4, completed_phases: 4}\n---"}
        - files: {.planning/STATE.md: "---\nprogress: 40%\n---"}

  - code: X029
    name: stale-counters
    severity: warning
    description: >-
      The counters of STATE.md do not fit the phases and plans of its milestone, so its progress misleads. If only a
      total is too low, as after planning, this is information.
    let:
      miscounts_work: wrong_counters.exists(each, each.name in params.progress_counters || each.stated > each.real)
    when: [has(state.front_matter.progress), size(wrong_counters) > 0, counters_are_comparable]
    unless: position_lag != null || size(impossible_counters) > 0
    subject: progress
    message: >-
      STATE.md has {wrong_counters.map(each, each.name + ' ' + string(each.stated))}, but the disk shows
      {wrong_counters.map(each, each.real)}{in_workstream}
    fix: Correct the counters under "progress".
    at: state_file.front_matter_at.progress
    items: wrong_counters.map(each, each.name)
    waits: true
    repair: recountProgress
    checks:
      - {when: miscounts_work}
      - {unless: miscounts_work, severity: info}
    examples:
      flags:
        - given: half_done_loans
          files:
            .planning/ROADMAP.md: "### Phase 2: Loans\n### Phase 3: Fines"
            .planning/STATE.md: |
              ---
              status: executing
              progress:
                total_phases: 1
                total_plans: 0
                completed_plans: 0
              ---
          repaired:
            .planning/STATE.md: |
              ---
              status: executing
              progress:
                total_phases: 2
                total_plans: 2
                completed_plans: 1
              ---
        - given: half_done_loans
          files:
            .planning/ROADMAP.md: '### Phase 2: Loans'
            .planning/STATE.md: "---\nprogress:\n  total_plans: 1\n---"
        - given: half_done_loans
          files:
            .planning/ROADMAP.md: '### Phase 2: Loans'
            .planning/STATE.md: "---\nprogress:\n  total_phases: 9\n  total_plans: 40\n---"
          repaired: {.planning/STATE.md: "---\nprogress:\n  total_phases: 1\n  total_plans: 2\n---"}
        - about: No repair takes a phase back.
          given: half_done_loans
          files:
            .planning/ROADMAP.md: '### Phase 2: Loans'
            .planning/STATE.md: "---\nprogress:\n  completed_phases: 1\n  completed_plans: 2\n---"
          repaired: {.planning/STATE.md: "---\nprogress:\n  completed_phases: 1\n  completed_plans: 1\n---"}
      passes:
        - about: The total counts the plans that phase 3 is to have.
          given: half_done_loans
          files:
            .planning/ROADMAP.md: "### Phase 2: Loans\n### Phase 3: Fines\n**Plans**: 3 plans"
            .planning/STATE.md: "---\nprogress: {total_plans: 5}\n---"
        - about: The directory of phase 1 is gone, and its plans still count.
          given: half_done_loans
          files:
            .planning/ROADMAP.md: "- [x] Phase 1: Shelves\n- [ ] Phase 2: Loans"
            .planning/STATE.md: "---\nprogress: {total_plans: 5, completed_plans: 4}\n---"

repairs:
  recountProgress:
    description: Set the counters of STATE.md to what the disk shows. The number of completed phases is never lowered.
    safety: safe
    let:
      counters: wrong_counters.filter(each, each.name != 'completed_phases' || each.stated < each.real)
    when: [state_file.front_matter_error == null, size(counters) > 0, counters_are_comparable]
    detail: changed {counters.map(each, each.name + ' from ' + string(each.stated) + ' to ' + string(each.real))}
    steps:
      - set_front_matter: '{state_file.path}'
        for: counters
        as: counter
        keys: "['progress', counter.name]"
        value: counter.real
