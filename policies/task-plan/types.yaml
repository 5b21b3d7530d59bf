# The types of the values that no other rule reports on. The schemas say what they are, to editors too.

views:
  plan_outline:
    description: The plan without the fields of subtasks that TP03 judges.
    let:
      outlines: "elements.map(element, isMap(element) ? element.pick(['status', 'retryable']) : {})"
    value: "plan.value.merge({'subtasks': outlines})"

  schema_errors:
    description: Each `file` of the task with each `error` that its schema finds.
    let:
      documents:
        value:
          - {file: plan, value: plan_outline, schema: constants.plan_schema}
          - {file: align_file, value: align, schema: constants.align_schema}
          - {file: context_file, value: context, schema: constants.context_schema}
    value: "documents.flatMap(each, schemaErrors(each.value, each.schema).map(e, {'file': each.file, 'error': e}))"

rules:
  - code: TP30
    name: mistyped-value
    severity: warning
    description: >-
      A value outside the subtasks' own fields has the wrong type, so it is not used. A style that is not an object,
      for one, holds the plan to nothing.
    for: schema_errors
    let:
      keys: item.error.path
      written: keys.fold(value, key, item.file.value, value[key])
    when: [item.error.keyword == 'type', 'keys != []']
    unless: is_blank(written)
    subject: "{keys.map(key, string(key)).join('.')}"
    at: locate(item.file, keys)
    message: "{keys.map(key, string(key)).join('.')} in {item.file.name} is not used: {item.error.message}"
    fix: Correct the value, or remove it.
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json: {subtasks: [{id: ship, retryable: 'false'}]}
            .lazygophers/tasks/login/align.json: {code_style_follow: snake_case}
            .lazygophers/tasks/login/context.json: {task_related: [src]}
          subjects: [subtasks.0.retryable, code_style_follow, task_related]
      passes:
        - about: Other rules report these, and null is the same as absent.
          files:
            .lazygophers/tasks/login/task.json: {subtasks: [form, {id: api, files: a.py}], metadata: null}
            .lazygophers/tasks/login/align.json: '[]'
