# The order of plans: `depends_on` and `wave` in their front matter. Shipped phases are history, and are left alone.

patterns:
  plan_reference:
    description: A plan's phase and number. As in the name of its file, the last of several numbers is the plan's.
    regex: '^(?&project_code)?(?<phase>(?&short_id))(?:-(?&short_id))*-(?<number>(?&short_id))(?:-|\.md$|$)'
    matches: [02-01, 02-01-desk, 02-01-PLAN.md, 02-404-01]
    rejects: [Phase 2, '02']
  bare_reference:
    description: A number alone, for an earlier plan of the same directory.
    regex: '^\d\d?$'

views:
  numbered_plans:
    description: The plans that others can refer to, each with its `number`.
    for: plans
    as: plan
    when: [plan.written_number != null, plan.directory.key != null]
    value: "plan.merge({'number': key_of(plan.written_number)})"

  plan_numbers_by_phase:
    description: For each key, the numbers of its plans, as a set.
    value: >-
      numbered_plans.groupBy(plan, plan.directory.key).transformMap(key, group, group.map(plan, plan.number).toSet())

  schedules:
    description: >-
      For each directory, its live plans. Each has `references`, to any plan; and `needs`, the live plans of its own
      directory that it depends on.
    for: numbered_plans.groupBy(plan, plan.directory.name).values()
    as: group
    let:
      directory: group[0].directory
      live: group.filter(plan, is_live(plan))
      by_number: live.groupBy(plan, plan.number)
      scheduled: live.map(plan, with_dependencies(plan, by_number))
      edges: scheduled.map(plan, [plan.name, plan.needs.map(other, other.name)]).toMap()
    unless:
      - directory.key.contains('-')
      - is_shipped(directory.key)
    value:
      directory: directory
      plans: scheduled
      on_a_cycle: graph.cycles(edges).flatten().sortNatural()

functions:
  with_dependencies:
    description: The plan, with the `references` and `needs` that it has in a schedule.
    args: [plan, live_by_number]
    let:
      written: contents(plan.file).front_matter.?depends_on.orValue([])
      texts: '(isList(written) ? written : [written]).filter(each, isString(each))'
      references: texts.map(text, reference_in(text.trim(), plan)).filter(each, each != null)
      own_numbers: references.map(each, each.phase == plan.directory.key, each.number).distinct()
    value: >-
      plan.merge({
        'references': references,
        'needs': own_numbers.flatMap(number, live_by_number[?number].orValue([]))
      })

  reference_in:
    description: The `phase` and plan `number` that an item of `depends_on` names. Null for free text such as "Phase 2".
    args: [text, plan]
    let:
      found: without_slug(text, plan.directory).capture(patterns.plan_reference)
    cases:
      - when: found != null
        value: {text: text, phase: key_of(found.phase), number: key_of(found.number), is_bare: false}
      - when: [text.matches(patterns.bare_reference), 'comes_after(plan.number, key_of(text))']
        value: {text: text, phase: plan.directory.key, number: key_of(text), is_bare: true}

  is_pending:
    description: Whether a plan is still to be carried out. One whose phase is ticked is not; X008 reports that.
    args: [plan]
    value: plan.name in open_plan_names && !is_ticked(plan.directory.key) && is_current_work(plan.directory)

  wave_of:
    description: The number of a plan's wave, or null.
    args: [plan]
    value: whole_number(front_text(plan.file, 'wave'))

rules:
  - code: X004
    name: dangling-dependency
    severity: warning
    description: A plan depends on a plan that does not exist, although the other plans of that phase do.
    for: schedules.flatMap(schedule, schedule.plans)
    as: plan
    let:
      dangling:
        for: plan.references
        as: reference
        when: reference.phase in plan_numbers_by_phase
        unless:
          - reference.number in plan_numbers_by_phase[reference.phase]
          # A bare number may as well mean a phase.
          - reference.is_bare
          - reference.phase in archived_keys
          # In 02-01-404-page-PLAN.md, 404 is a word of the title.
          - numbered_plans.exists(other, other.file.name.startsWith(reference.text + '-'))
        value: reference.text
    when: size(dangling) > 0
    subject: '{plan.name}'
    message: '{plan.name} depends on {dangling.distinct().sortNatural()}, but there is no such plan{in_workstream}'
    fix: Correct depends_on, or restore the plan.
    at: plan.file.front_matter_at.depends_on
    items: dangling
    waits: true
    checks:
      - when: is_pending(plan)
      - {unless: is_pending(plan), severity: info}
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: "---\ndepends_on: 02-07-PLAN.md\n---"}
          subjects: [02-loans/02-01-PLAN.md]
        - about: Once the plan has run, this is information.
          files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\ndepends_on: [02-07]\n---"
            .planning/phases/02-loans/02-01-SUMMARY.md: ''
        - files: {.planning/phases/02-loans/02-loans-01-PLAN.md: "---\ndepends_on: [02-loans-07]\n---"}
      passes:
        - about: The title of the phase is a number, and so is a word in a plan's title.
          files:
            .planning/phases/02-404/02-404-01-PLAN.md: ''
            .planning/phases/03-help/03-01-500-page-PLAN.md: "---\ndepends_on: [02-404-01]\n---"
            .planning/phases/03-help/03-02-PLAN.md: "---\ndepends_on: [03-01]\n---"
        - about: Phase 1 has no plans on disk, and the rest are not references.
          files: {.planning/phases/02-loans/02-05-PLAN.md: "---\ndepends_on: [01-03, Phase 1, 1]\n---"}

  - code: X005
    name: dependency-cycle
    severity: warning
    description: Plans wait for each other, or a plan waits for itself, so none of them can start.
    for: schedules
    as: schedule
    when: schedule.plans.exists(plan, plan.name in schedule.on_a_cycle && is_pending(plan))
    subject: '{schedule.directory.name}'
    message: >-
      The dependencies in {schedule.directory.name} go round in a circle:
      {schedule.on_a_cycle.map(name, name.basename())}{in_workstream}
    fix: Remove the dependency that points to a later plan.
    at: schedule.plans.find(plan, plan.name == schedule.on_a_cycle[0]).file.front_matter_at.depends_on
    items: schedule.on_a_cycle
    examples:
      flags:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\ndepends_on: [02-02]\n---"
            .planning/phases/02-loans/02-02-PLAN.md: "---\ndepends_on: [1]\n---"
          subjects: [02-loans]
        - files: {.planning/phases/02-loans/02-01-PLAN.md: "---\ndepends_on: [02-01]\n---"}
      passes:
        - about: A bare number counts only if it is an earlier plan's.
          files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\ndepends_on: [2]\n---"
            .planning/phases/02-loans/02-02-PLAN.md: "---\ndepends_on: [1]\n---"

  - code: X006
    name: wave-order
    severity: warning
    description: A plan runs no later than a plan that it depends on, so it may start before its input exists.
    for: schedules.filter(schedule, size(schedule.on_a_cycle) == 0).flatMap(schedule, schedule.plans)
    as: plan
    let:
      wave: wave_of(plan)
      latest: plan.needs.filter(other, wave_of(other) != null).sortBy(other, wave_of(other)).last().orValue(null)
      is_overtaking: plan.needs.exists(other, is_pending(other) && wave_of(other) != null && wave <= wave_of(other))
    when: [latest != null, wave != null, wave <= wave_of(latest), is_pending(plan)]
    subject: '{plan.name}'
    message: '{plan.name} is in wave {wave}, but depends on {latest.file.name} in wave {wave_of(latest)}{in_workstream}'
    fix: Move it to wave {wave_of(latest) + 1} or later, or drop the dependency.
    at: plan.file.front_matter_at.wave
    waits: true
    checks:
      - when: is_overtaking
      - {unless: is_overtaking, severity: info}
    examples:
      flags:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\nwave: 1\n---"
            .planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 1\ndepends_on: [02-01]\n---"
          subjects: [02-loans/02-02-PLAN.md]
        - about: The plan that it needs has run, so this is information.
          files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\nwave: 1\n---"
            .planning/phases/02-loans/02-01-SUMMARY.md: ''
            .planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 1\ndepends_on: [02-01]\n---"
      passes:
        - about: The wave of a plan that has run no longer matters.
          files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\nwave: 1\n---"
            .planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 1\ndepends_on: [02-01]\n---"
            .planning/phases/02-loans/02-02-SUMMARY.md: ''
        - about: Each phase counts its waves anew.
          files:
            .planning/phases/01-catalogue/01-01-PLAN.md: "---\nwave: 3\n---"
            .planning/phases/02-loans/02-01-PLAN.md: "---\nwave: 1\ndepends_on: [01-01]\n---"
