# The plans of one wave run side by side, so they must keep out of each other's files.

patterns:
  path_remark:
    description: What people add to a path in a list of files - backticks, and a note in brackets after it.
    regex: '`|\s+\([^()]*\)$'
  no_path:
    description: What people write in a list of files when there is none.
    regex: '(?i)^(?:\.?|none|null|n/a|tbd|[—–-])$'

views:
  runs_in_parallel:
    description: Whether GSD carries out the plans of a wave side by side.
    value: >-
      effective_setting(['parallelization']) != false && effective_setting(['parallelization', 'enabled']) != false

functions:
  files_changed_by:
    description: The paths under files_modified, spelt for comparing. GSD itself keeps the files in .planning/ apart.
    args: [plan]
    let:
      front_matter: contents(plan.file).front_matter
      written: front_matter.?files_modified.or(front_matter[?'files-modified']).orValue([])
      entries: "isString(written) ? written.split(',') : isList(written) ? written : []"
      texts: entries.map(each, each.?path.orValue(each)).filter(each, isString(each))
      paths: texts.map(text, text.trim().replaceAll(patterns.path_remark, '').replace('\\', '/').normalizePath())
    value: paths.filter(path, !path.matches(patterns.no_path) && !path.isUnder(planning.path))

  shared_paths:
    description: Those of some paths that are among others, or that a folder or a glob among those covers.
    args: [paths, others]
    value: >-
      paths.filter(path, others.exists(other, path.isUnder(other) || (other.contains('*') && path.matchesGlob(other))))

rules:
  - code: X052
    name: same-wave-same-file
    severity: warning
    description: Two plans that are still to be carried out run in one wave and change the same file, so they may clash.
    for: schedules.flatMap(schedule, schedule.plans).filter(each, is_pending(each))
    as: plan
    let:
      wave: wave_of(plan)
      clashes:
        for: schedules.find(schedule, schedule.directory.name == plan.directory.name).plans
        as: other
        let:
          own: files_changed_by(plan)
          theirs: files_changed_by(other)
          shared: shared_paths(own, theirs).union(shared_paths(theirs, own))
        when: [other.name < plan.name, is_pending(other), wave_of(other) == wave, size(shared) > 0]
        # If one needs the other, the wave itself is wrong: X006.
        unless: plan.needs.exists(each, each.name == other.name) || other.needs.exists(each, each.name == plan.name)
        value: {name: other.file.name, files: shared}
      files: clashes.flatMap(clash, clash.files).distinct()
    when: [wave != null, size(clashes) > 0, runs_in_parallel]
    subject: '{plan.name}'
    message: >-
      {plan.name} is in wave {wave} with {clashes.map(clash, clash.name)}, and they change the same files:
      {files}{in_workstream}
    fix: Move one of them to a later wave, and let it depend on the other.
    at: plan.file.front_matter_at.wave
    items: files
    waits: true
    examples:
      flags:
        - given: desk_plan
          files:
            .planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 01\nfiles_modified:\n  - .\\src\\desk.py (new)\n---"
          subjects: [02-loans/02-02-PLAN.md]
        - given: desk_plan
          files: {.planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 1\nfiles_modified: [src/*.py]\n---"}
      passes:
        - given: desk_plan
          files: {.planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 2\nfiles_modified: [src/desk.py]\n---"}
        - about: One of them has run.
          given: desk_plan
          files:
            .planning/phases/02-loans/02-01-SUMMARY.md: ''
            .planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 1\nfiles_modified: [src/desk.py]\n---"
        - about: Plans run one after the other.
          given: desk_plan
          files:
            .planning/config.json: {parallelization: false}
            .planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 1\nfiles_modified: [src/desk.py]\n---"

fixtures:
  desk_plan:
    files: {.planning/phases/02-loans/02-01-PLAN.md: "---\nwave: 1\nfiles_modified: [src/desk.py]\n---"}
