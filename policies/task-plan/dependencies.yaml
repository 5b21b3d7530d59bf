# The order of the subtasks.

views:
  cycles:
    description: The groups of ids that wait for each other, and each id that waits for itself.
    value: graph.cycles(dependency_graph)

  unknown_dependencies:
    description: Each `subtask` with each `id` that it waits for and that no subtask has.
    value: >-
      subtasks.flatMap(subtask,
        subtask.dependencies.distinct().map(id, !(id in subtask_by_id), {'subtask': subtask, 'id': id}))

rules:
  - code: TP13
    name: unknown-dependency
    severity: error
    description: A subtask waits for an id that no subtask has.
    for: unknown_dependencies
    as: dependency
    subject: '{name_of(dependency.subtask)}: {dependency.id}'
    at: place_of(dependency.subtask, ['dependencies'])
    message: subtask {dependency.subtask.id} depends on {dependency.id}, which is not in the plan
    fix: Correct the id, or add the missing subtask.
    details: {subtask: dependency.subtask.id, dependency: dependency.id}
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: api}, {id: form, dependencies: [API, API]}]}}
          subjects: ['form: API']
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, dependencies: [api]}, {id: api}]}}

  - code: TP14
    name: dependency-cycle
    severity: error
    description: Subtasks wait for each other, so none of them can ever start.
    for: cycles
    as: cycle
    subject: '{cycle.sort()}'
    at: place_of(subtask_by_id[cycle[0]], ['dependencies'])
    message: "{cycle} {size(cycle) == 1 ? 'depends on itself' : 'depend on each other'}"
    fix: Remove the dependency that is not needed, or merge the subtasks.
    details: {subtasks: cycle}
    repair: mergeCycles
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - {id: form, files: [form.py], dependencies: [api], on_failure: {timeout: skip}}
                - {id: api, files: [api.py], dependencies: [form], on_failure: {test-failure: retry_with_fix}}
                - {id: docs, dependencies: [api, docs]}
          subjects: ['api, form', docs]
          repaired:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - {id: form, files: [form.py, api.py], dependencies: [], on_failure: {test-failure: retry_with_fix}}
                - {id: docs, dependencies: [form]}
              metadata: {total_tasks: 2, generated_at: '2026-01-15T12:00:00.000Z'}
      passes:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: api}, {id: form, dependencies: [api]}, {id: docs, dependencies: [api, form]}]

  - code: TP15
    name: too-parallel
    severity: error
    description: >-
      Too many subtasks can be ready at once. They are counted as the largest set in which none depends on another,
      directly or not. A cycle counts as one.
    let:
      width: graph.width(dependency_graph)
    when: width > params.max_parallel
    subject: subtasks
    at: plan
    message: '{width} subtasks can run at the same time (limit {params.max_parallel})'
    fix: Add dependencies that put them in order.
    details: {width: width}
    repair: limitParallelism
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: a}, {id: b}, {id: c}, {id: d}]}}
          repaired:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: a}, {id: b}, {id: c, dependencies: [a]}, {id: d, dependencies: [b]}]
              metadata: {total_tasks: 4, generated_at: '2026-01-15T12:00:00.000Z'}
        - about: No level of depth holds three, yet a, c and d can be ready together.
          files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: a}, {id: b}, {id: c, dependencies: [b]}, {id: d, dependencies: [b]}]
      passes:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: a}, {id: b, dependencies: [a]}, {id: c, dependencies: [a]}]
