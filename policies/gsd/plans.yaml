# Plans, and the summaries that close them.

patterns:
  plan_file:
    description: A plan or a summary. What is around the word is the file's stem.
    regex: '^(?:(?<before>.+)-)?(?<kind>PLAN|SUMMARY)(?:-(?<after>\d.*))?(?<!(?&draft_ending))\.md$'
    matches: ['02-01-PLAN.md', 'PLAN.md', '02-SUMMARY-01-desk.md']
    rejects: ['02-PLAN-REVIEW.md', '02-PLAN-01-OUTLINE.md']
  draft_ending:
    description: What makes a file a draft of a plan.
    regex: '-OUTLINE|\.pre-bounce'
  numbered_stem:
    description: The numbers that start a stem. The last is the plan's.
    regex: '^(?&project_code)?(?:(?&short_id)-)+(?<number>(?&short_id))(?=-|$)'
    matches: ['02-01-desk', '2.1-03', SL-02-01]
    rejects: ['02', '02-desk']
  phase_stem:
    description: The stem of a file about a whole phase.
    regex: '^(?&phase_id)(?:-CLOSEOUT)?$'
    matches: ['02', '02-CLOSEOUT']
    rejects: ['02-desk']
  plan_sequence:
    description: The plan's number in the usual name of its file.
    regex: '-(?<number>\d\d)-PLAN\.md$'
    matches: ['02-01-PLAN.md']
    rejects: ['02-01-desk-PLAN.md']

views:
  plan_files:
    description: The plans and summaries of all phase directories.
    value: directories.flatMap(directory, plan_files_of(directory))
  plans:
    description: The plans of all phase directories.
    value: plan_files.filter(each, each.kind == 'PLAN')
  plans_by_directory:
    description: The plans, under the name of their directory.
    value: plans.groupBy(plan, plan.directory.name)

  open_plans:
    description: The plans that are neither superseded nor closed. A blocked summary closes nothing.
    for: unpaired(plan_files.filter(each, each.kind == 'PLAN' || !has_status(each.file, 'blocked')))
    as: plan
    when: [plan.kind == 'PLAN', is_live(plan)]

functions:
  plan_files_of:
    description: A directory's plans and summaries. `name` is the path from phases/; those with one `id` are a pair.
    args: [directory]
    for: files_in(directory.path) + files_in(directory.path.joinPath('plans'))
    as: file
    let:
      found: file.name.capture(patterns.plan_file)
      stem: "[found.before, found.after].filter(part, part != null).join('-')"
      numbered: without_slug(stem, directory).capture(patterns.numbered_stem)
    when: found != null
    value:
      file: file
      path: file.path
      name: directory.name + file.path.drop(size(directory.path))
      directory: directory
      kind: found.kind
      id: numbered.?match.orValue(stem)
      written_number: numbered.?number.orValue(null)

  without_slug:
    description: A stem less the title of its directory, so 02-01 for 02-loans-01 in 02-loans.
    args: [stem, directory]
    value: >-
      directory.key != null && stem.startsWith(directory.name + '-') && !directory.key.contains('-')
      ? directory.name.capture(patterns.numbered_name).match + stem.drop(size(directory.name)) : stem

  plans_of:
    description: A directory's plans.
    args: [directory]
    value: plans_by_directory[?directory.name].orValue([])

  is_live:
    description: Whether a plan is not superseded.
    args: [plan]
    value: "!has_status(plan.file, 'superseded')"

  unpaired:
    description: The plans that have no summary, and the summaries that have no plan.
    args: [files]
    value: files.groupBy(each, each.file.parent).values().flatMap(neighbours, unpaired_in_folder(neighbours))

  unpaired_in_folder:
    description: If just one plan and one summary are left over, they pair when either is named for the whole phase.
    args: [files]
    let:
      groups: files.groupBy(each, each.id).values()
      left: groups.filter(group, group.all(each, each.kind == group[0].kind)).flatten()
      last_two_pair: >-
        left.map(each, each.kind).sort() == ['PLAN', 'SUMMARY'] && left.exists(each, is_for_whole_phase(each))
    value: 'last_two_pair ? [] : left'

  is_for_whole_phase:
    description: Whether a plan or summary is named for its phase alone, as PLAN.md and 02-SUMMARY.md are.
    args: [plan_file]
    let:
      found: plan_file.id.capture(patterns.phase_stem)
    value: plan_file.id == '' || (found != null && key_of(found.id) == plan_file.directory.key)

rules:
  - code: I001
    name: plan-without-summary
    severity: info
    description: A plan has no summary, so it is still to be carried out, is under way, or was left unfinished.
    for: open_plans
    as: plan
    subject: '{plan.name}'
    message: '{plan.name} has no summary that closes it{in_workstream}'
    fix: 'Nothing, if the work is still ahead. Otherwise write its summary, or give the plan "status: superseded".'
    examples:
      flags:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: ''
            .planning/phases/02-loans/02-01-SUMMARY.md: "---\nstatus: blocked\n---"
            .planning/phases/02-loans/plans/PLAN-02.md: ''
          subjects: [02-loans/02-01-PLAN.md, 02-loans/plans/PLAN-02.md]
      passes:
        - files:
            .planning/phases/02-loans/02-PLAN-01-desk.md: ''
            .planning/phases/02-loans/02-01-SUMMARY.md: ''
            .planning/phases/02-loans/02-02-PLAN.md: "---\nstatus: Superseded\n---"
            .planning/phases/02-loans/02-PLAN-03-OUTLINE.md: ''
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '', .planning/phases/02-loans/02-CLOSEOUT-SUMMARY.md: ''}

  - code: X008
    name: ticked-with-open-plan
    severity: warning
    description: >-
      The roadmap ticks a phase that has a plan without a summary, so part of it may not be done. This is information if
      the phase has one summary for all its plans; or if the plan is ticked too, a later one has its summary, and the
      phase went on to its verification.
    for: phase_work.values()
    as: work
    let:
      directory: work.directory
      open: work.open
      lacks_only_summaries: >-
        work.is_summed_up || size(work.reports) > 0 && !work.has_gaps && open.all(plan,
          plan_rows_of(work.key).exists(row, row.box == 'ticked' && stands_for(row, plan))
          && work.summaries.exists(summary, comes_after(summary.id, plan.id)))
    when: [size(open) > 0, is_ticked(work.key)]
    unless: is_ambiguous(work.key)
    subject: '{directory.name}'
    message: >-
      {directory.name} is ticked in the roadmap, but has no summary for
      {open.map(plan, plan.file.name)}{in_workstream}
    fix: Finish the plans or mark them superseded; or untick the phase.
    at: directory
    items: open.map(plan, plan.file.name)
    waits: true
    checks:
      - {unless: lacks_only_summaries}
      - {when: lacks_only_summaries, severity: info}
    examples:
      flags:
        - about: This is information.
          given: verified_loans
          files:
            .planning/ROADMAP.md: "- [x] Phase 2: Loans\n  - [x] 02-01-PLAN.md"
            .planning/phases/02-loans/02-01-SUMMARY.md: null
        - files: {.planning/ROADMAP.md: '- [x] Phase 2: Loans', .planning/phases/02-loans/02-01-PLAN.md: ''}
          subjects: [02-loans]
      passes:
        - files: {.planning/ROADMAP.md: '- [ ] Phase 2: Loans', .planning/phases/02-loans/02-01-PLAN.md: ''}
        - about: The roadmap says that the plan was dropped.
          given: half_done_loans
          files: {.planning/ROADMAP.md: "- [x] Phase 2: Loans\n  - [~] 02-02-PLAN.md"}
        - about: A second directory for the phase is W023.
          given: executed_loans
          files: {.planning/ROADMAP.md: '- [x] Phase 2: Loans', .planning/phases/02-lending/02-01-PLAN.md: ''}
        - files: {.planning/ROADMAP.md: "## ✅ v1\n- [x] Phase 2: Loans", .planning/phases/02-loans/02-01-PLAN.md: ''}

  - code: C002
    name: gap-in-plan-numbers
    severity: warning
    description: The numbers of a phase's plans skip a value, which often means that one was lost.
    modes: [consistency]
    let:
      gaps:
        for: directories
        as: directory
        let:
          matches: files_in(directory.path).map(file, file.name.capture(patterns.plan_sequence))
          numbers: matches.map(found, found != null, int(found.number))
        value: gaps_in(numbers).map(each, each.merge(directory))
    for: gaps.flatten()
    as: gap
    subject: '{gap.name}: {gap.before}-{gap.after}'
    message: 'The plans have a gap in their numbers, {gap.name}: {gap.before}-{gap.after}{in_workstream}'
    fix: Restore the missing plans, or renumber the later ones.
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '', .planning/phases/02-loans/02-04-PLAN.md: ''}
          subjects: ['02-loans: 1-4']
      passes:
        - files: {.planning/phases/02-loans/02-03-PLAN.md: '', .planning/phases/02-loans/02-04-PLAN.md: ''}

  - code: C003
    name: summary-without-plan
    severity: warning
    description: A summary belongs to no plan, so one of the two is misnamed or the plan was deleted.
    modes: [consistency]
    for: unpaired(plan_files)
    as: summary
    when: summary.kind == 'SUMMARY'
    subject: '{summary.name}'
    message: '{summary.name} is the summary of no plan{in_workstream}'
    fix: Give it the number of its plan, or restore the plan.
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '', .planning/phases/02-loans/02-02-SUMMARY.md: ''}
          subjects: [02-loans/02-02-SUMMARY.md]
      passes:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\nstatus: superseded\n---"
            .planning/phases/02-loans/02-01-SUMMARY.md: ''

  - code: C004
    name: plan-without-wave
    severity: warning
    description: A plan does not say in which wave it runs, so GSD cannot order it among the others.
    modes: [consistency]
    for: plans
    as: plan
    when:
      - plan.file.readable
      - plan.file.front_matter.?wave.orValue('') in ['', [], {}]
      - is_live(plan)
    subject: '{plan.name}'
    message: '{plan.name} has no wave in its front matter{in_workstream}'
    fix: 'Add "wave: 1", or the number after the latest wave that it depends on.'
    at: plan.file.front_matter_at.?wave.orValue(plan)
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: "---\nwave:\n---"}
      passes:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: "---\nwave: 0\n---"}
