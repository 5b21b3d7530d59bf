# What each subtask must say. A field is absent if it is missing, null or blank, or is an empty list of files or
# criteria.

constants:
  complexities: [low, medium, high]
  failure_strategies: [retry_with_fix, simplify_goal, add_dependency_first, skip]
  lesser_fields: [description, dependencies, agent, estimated_complexity]

functions:
  gaps:
    description: Each subtask with each of these fields that it lacks.
    args: [fields]
    value: >-
      subtasks.flatMap(subtask, fields.map(field, field in subtask.absent, {'subtask': subtask, 'field': field}))

rules:
  - code: TP05
    name: missing-goal
    severity: error
    description: A subtask does not say what it is to achieve.
    for: gaps(['goal'])
    as: gap
    subject: '{name_of(gap.subtask)}'
    at: place_of(gap.subtask, ['goal'])
    message: subtask {gap.subtask.id} has no goal
    fix: Say in `goal` what is true once it is done.
    details: {subtask: gap.subtask.id}
    repair: fillFields
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, description: Login form}]}}
          repaired:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: form, description: Login form, goal: Login form}]
              metadata: &metadata {total_tasks: 1, generated_at: '2026-01-15T12:00:00.000Z'}
        - about: With no description either, there is nothing to copy.
          files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, goal: ' '}]}}
          repaired: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, goal: ' '}]}}
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, goal: Users can log in}]}}

  - code: TP06
    name: missing-files
    severity: error
    description: A subtask lists no files, so conflicts with other subtasks cannot be seen.
    for: gaps(['files'])
    as: gap
    subject: '{name_of(gap.subtask)}'
    at: place_of(gap.subtask, ['files'])
    message: subtask {gap.subtask.id} lists no files
    fix: List the files that it changes. Give a step that only analyses a notes file of its own.
    details: {subtask: gap.subtask.id}
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, files: []}, {id: api}]}}
          subjects: [form, api]
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, files: [form.py]}]}}

  - code: TP07
    name: missing-criteria
    severity: error
    description: A subtask has no acceptance criteria, so nobody can tell when it is done.
    for: gaps(['acceptance_criteria'])
    as: gap
    subject: '{name_of(gap.subtask)}'
    at: place_of(gap.subtask, ['acceptance_criteria'])
    message: subtask {gap.subtask.id} has no acceptance criteria
    fix: Add at least one that can be checked.
    details: {subtask: gap.subtask.id}
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, acceptance_criteria: []}]}}
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, acceptance_criteria: [Tests pass]}]}}

  - code: TP08
    name: missing-field
    severity: error
    description: A subtask lacks `description`, `dependencies`, `agent` or `estimated_complexity`.
    for: gaps(constants.lesser_fields)
    as: gap
    subject: '{name_of(gap.subtask)}: {gap.field}'
    at: place_of(gap.subtask, [gap.field])
    message: subtask {gap.subtask.id} has no `{gap.field}`
    fix: Add the field.
    details: {subtask: gap.subtask.id, field: gap.field}
    repair: fillFields
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, goal: Log in, agent: null}]}}
          subjects: ['form: description', 'form: dependencies', 'form: agent', 'form: estimated_complexity']
          repaired:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - &whole
                  id: form
                  goal: Log in
                  description: Log in
                  dependencies: []
                  agent: general-purpose
                  estimated_complexity: medium
              metadata: *metadata
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [*whole]}}

  - code: TP09
    name: invalid-complexity
    severity: error
    description: '`estimated_complexity` is not exactly `low`, `medium` or `high`.'
    select: subtasks[?complexity != '']
    as: subtask
    unless: subtask.complexity in constants.complexities
    subject: '{name_of(subtask)}'
    at: place_of(subtask, ['estimated_complexity'])
    message: subtask {subtask.id} has the unknown complexity `{subtask.complexity}`
    fix: Use one of {constants.complexities}.
    details: {subtask: subtask.id}
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, estimated_complexity: High}]}}
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, estimated_complexity: high}, {id: api}]}}

  - code: TP10
    name: unknown-failure-strategy
    severity: error
    description: An entry of `on_failure` names a strategy that the executor does not have.
    for: "subtasks.flatMap(subtask, subtask.on_failure.map(failure, {'subtask': subtask, 'failure': failure}))"
    let:
      strategy: item.subtask.on_failure[item.failure]
    unless: strategy in constants.failure_strategies
    subject: '{name_of(item.subtask)}: {item.failure}'
    at: place_of(item.subtask, ['on_failure', item.failure])
    message: subtask {item.subtask.id} answers {item.failure} with the unknown strategy `{strategy}`
    fix: Use one of {constants.failure_strategies}.
    details: {subtask: item.subtask.id}
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, on_failure: {timeout: panic}}]}}
          subjects: ['form: timeout']
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, on_failure: {anything: skip}}]}}
