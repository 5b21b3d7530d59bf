# A subtask is small, and is the only one to touch its files.

views:
  shared_files:
    description: Each path that several subtasks list, with its `owners`.
    for: listed_paths.groupBy(claim, claim.path).values()
    as: claims
    when: size(claims) > 1
    value:
      path: claims[0].path
      owners: claims.map(claim, claim.subtask)

functions:
  file_limit:
    args: [subtask]
    value: "subtask.complexity == 'high' ? [params.max_files, params.max_files_when_high].min() : params.max_files"

rules:
  - code: TP11
    name: not-atomic
    severity: error
    description: A subtask has too many files or criteria to be done, and checked, in one go.
    for: subtasks
    as: subtask
    let:
      why_lower: "file_limit(subtask) < params.max_files ? ' at high complexity' : ''"
      too_many_files:
        when: size(subtask.paths) > file_limit(subtask)
        text: '{size(subtask.paths)} files (limit {file_limit(subtask)}{why_lower})'
      too_many_criteria:
        when: size(subtask.criteria) > params.max_criteria
        text: '{size(subtask.criteria)} criteria (limit {params.max_criteria})'
      excesses: texts_in([too_many_files, too_many_criteria])
    when: excesses != []
    subject: '{name_of(subtask)}'
    at: place_of(subtask, [])
    message: subtask {subtask.id} has {excesses.join(' and ')}
    fix: Split it so that each part can be checked alone.
    details: {subtask: subtask.id, files: size(subtask.paths), criteria: size(subtask.criteria)}
    repair: splitSubtasks
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: form, files: [a, b, c, d, e, f, g], acceptance_criteria: [Tests pass], dependencies: []}]
          repaired:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - id: form-part1
                  files: [a, b, c, d]
                  acceptance_criteria: ['The diff contains a, b, c, d']
                  dependencies: []
                - {id: form, files: [e, f, g], acceptance_criteria: [Tests pass], dependencies: [form-part1]}
              metadata: {total_tasks: 2, generated_at: '2026-01-15T12:00:00.000Z'}
        - files:
            .lazygophers/tasks/login/task.json: {subtasks: [{id: form, files: [a, b, c], estimated_complexity: high}]}
        - about: One file cannot be split.
          files:
            .lazygophers/tasks/login/task.json: &unsplittable
              subtasks: [{id: form, files: [a], acceptance_criteria: [u, v, w, x, y, z]}]
          repaired: {.lazygophers/tasks/login/task.json: *unsplittable}
      passes:
        - about: Exactly at the limits, since `./a` is `a`.
          files:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - {id: form, files: [a, ./a, b, c, d, e], acceptance_criteria: [v, w, x, y, z]}
                - {id: api, files: [f, g], estimated_complexity: high}

  - code: TP12
    name: file-conflict
    severity: error
    description: Several subtasks list one file. Each file has one owner, even if the subtasks run one after another.
    for: shared_files
    as: file
    let:
      ids: file.owners.map(owner, owner.id)
    subject: '{file.path}'
    at: place_of(file.owners[1], ['files'])
    message: '{file.path} is listed by {ids}'
    fix: Merge these subtasks, or leave the file to one of them.
    details: {subtasks: ids}
    repair: mergeOwners
    examples:
      flags:
        - about: The subtask between the two owners is merged with them.
          files:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - {id: model, goal: Add users, files: [src/user.py], dependencies: []}
                - {id: form, goal: Add a form, files: [src/form.py], dependencies: [model]}
                - {id: hash, goal: Hash passwords, files: ['src\user.py'], dependencies: [form]}
                - {id: docs, files: [README.md], dependencies: [hash]}
          subjects: [src/user.py]
          repaired:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - id: model
                  goal: Add users; Add a form; Hash passwords
                  files: [src/user.py, src/form.py]
                  dependencies: []
                - {id: docs, files: [README.md], dependencies: [model]}
              metadata: {total_tasks: 2, generated_at: '2026-01-15T12:00:00.000Z'}
        - about: The second subtask's notes are kept. Its agent is named in the report.
          files:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - {id: form, files: [a.py], agent: frontend, notes: Ask design}
                - {id: api, files: [a.py], agent: backend, notes: Mind the cache, ticket: 7}
          repaired:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - id: form
                  files: [a.py]
                  agent: frontend
                  notes: Ask design
                  ticket: 7
                  merged_from: [{id: api, notes: Mind the cache}]
                  dependencies: []
              metadata: {total_tasks: 1, generated_at: '2026-01-15T12:00:00.000Z'}
      passes:
        - about: Case matters, a folder is not its files, and a subtask does not conflict with itself.
          files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: form, files: [src/a.py, src/a.py]}, {id: api, files: [src/A.py, src/]}]
