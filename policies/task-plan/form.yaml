# Whether task.json is a plan at all.

constants:
  wanted_types:
    acceptance_criteria: a list of non-blank strings, or of objects with a `description`
    files: a list of non-blank strings
    dependencies: a list of non-blank strings
    on_failure: an object whose values are strings

views:
  why_unreadable:
    description: Why task.json is no plan, if it has no list of subtasks.
    cases:
      - {when: plan.error != null, value: plan.error}
      - {when: '!isMap(plan.value)', text: it is not a JSON object}
      - {when: has(plan.value.subtasks), text: '`subtasks` is not a list'}
      - {text: it has no `subtasks`}

rules:
  - code: TP01
    name: plan-unreadable
    severity: error
    description: task.json is not a JSON object with a `subtasks` list, so nothing else can be said of it.
    modes: [default, graph]
    final: true
    unless: has_subtask_list
    subject: task.json
    at: {path: plan.path, line: plan.error_line}
    message: 'task.json cannot be used: {why_unreadable}'
    fix: Correct the file, or plan the task again.
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: '{"subtasks": [{"id": "form"'}
        - files: {.lazygophers/tasks/login/task.json: [{id: form}]}
        - files: {.lazygophers/tasks/login/task.json: {subtasks: {form: {}}}}
      passes:
        - about: A byte order mark is tolerated.
          files: {.lazygophers/tasks/login/task.json: "\uFEFF{\"subtasks\": []}"}
        - about: The task is not planned yet.
          files: {.lazygophers/tasks/login/align.json: {}}

  - code: TP02
    name: empty-plan
    severity: error
    description: The plan has no subtasks.
    when: elements == []
    subject: subtasks
    at: locate(plan, ['subtasks'])
    message: the plan has no subtasks
    fix: Break the task into subtasks. `--template TYPE` prints a starting point.
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: []}}
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form}]}}

  - code: TP03
    name: invalid-field
    severity: error
    description: >-
      A subtask is not an object with an id, or one of its fields has the wrong type. The other rules ignore such a
      subtask, and see such a field as empty.
    checks:
      - for: range(size(elements))
        as: index
        unless: has_id(elements[index])
        subject: 'subtasks[{index}]'
        at: locate(plan, ['subtasks', index])
        message: "subtasks[{index}] {isMap(elements[index]) ? 'has no usable `id`' : 'is not an object'}"
        fix: Write each subtask as an object whose `id` is a non-blank string.
      - for: "subtasks.flatMap(subtask, subtask.mistyped.map(field, {'subtask': subtask, 'field': field}))"
        let:
          wanted: constants.wanted_types[?item.field].orValue('a string')
        subject: '{name_of(item.subtask)}: {item.field}'
        at: place_of(item.subtask, [item.field])
        message: '`{item.field}` of subtask {item.subtask.id} is not {wanted}'
        fix: Correct the value.
        details: {subtask: item.subtask.id, field: item.field}
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [form, {id: 7}, {id: ' '}]}}
          subjects: ['subtasks[0]', 'subtasks[1]', 'subtasks[2]']
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: form, goal: [], files: form.py, dependencies: [''], on_failure: {timeout: 3}}]
          subjects: ['form: goal', 'form: files', 'form: dependencies', 'form: on_failure']
      passes:
        - about: What is null or blank is absent, not mistyped.
          files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: form, goal: null, files: '', acceptance_criteria: [{description: Tests pass}]}]

  - code: TP04
    name: duplicate-id
    severity: error
    description: Two subtasks have one id, so a dependency on it is ambiguous. The rules about order stay silent.
    for: repeated_ids
    as: id
    let:
      holders: subtasks.filter(subtask, subtask.id == id)
    subject: '{id}'
    at: place_of(holders[1], ['id'])
    message: '{size(holders)} subtasks have the id {id}'
    fix: Give each its own id, and point each dependency at the one that is meant.
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form}, {id: form}, {id: form}]}}
          subjects: [form]
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form}, {id: Form}]}}
