# What surrounds the subtasks: the plan's metadata, and the files of the stages before planning.

rules:
  - code: TP23
    name: stale-metadata
    severity: error
    description: '`metadata.total_tasks` is not the number of subtasks.'
    let:
      total: plan.value.?metadata.?total_tasks.orValue(null)
    unless:
      - is_blank(total)
      - total == size(elements)
    subject: total_tasks
    at: locate(plan, ['metadata', 'total_tasks'])
    message: total_tasks is {toJson(total)}, but the plan has {size(elements)}
    fix: Set it to {size(elements)}.
    repair: recount
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json: {subtasks: [{id: form}], metadata: {total_tasks: 3, generated_at: noon}}
          repaired:
            .lazygophers/tasks/login/task.json: &counted
              subtasks: [{id: form}]
              metadata: {total_tasks: 1, generated_at: noon}
      passes:
        - files: {.lazygophers/tasks/login/task.json: *counted}
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form}]}}

  - code: TP24
    name: style-drift
    severity: error
    description: The plan's `code_style` is not the one that was agreed in align.json.
    let:
      agreed: align.?code_style_follow.orValue(null)
      copied: plan.value.?code_style.orValue(null)
    when: copied != agreed
    unless: is_blank(agreed) || is_blank(copied)
    subject: code_style
    at: locate(plan, ['code_style'])
    message: code_style differs from code_style_follow in align.json
    fix: Copy the style from align.json.
    repair: copyStyle
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/align.json: {code_style_follow: {quotes: double, width: 80}}
            .lazygophers/tasks/login/task.json: {<<: *counted, code_style: {quotes: single}}
          repaired:
            .lazygophers/tasks/login/task.json: {<<: *counted, code_style: {quotes: double, width: 80}}
      passes:
        - files:
            .lazygophers/tasks/login/align.json: {code_style_follow: {quotes: double, width: 80}}
            .lazygophers/tasks/login/task.json: {<<: *counted, code_style: {width: 80, quotes: double}}

  - code: TP25
    name: input-missing
    severity: warning
    description: align.json or context.json cannot be used, so the plan cannot be compared with what was agreed.
    for: [align_file, context_file]
    as: file
    let:
      cause:
        cases:
          - {when: file.error != null, text: 'cannot be used: {file.error}'}
          - {when: file.exists, text: is not a JSON object}
          - {text: is missing}
    unless:
      - isMap(content_of(file))
      # A draft need not belong to a task yet.
      - is_draft && options.task == null && !is_there(file)
    subject: '{file.name}'
    at: {path: file.path, line: file.error_line}
    message: '{file.name} {cause}'
    fix: Run the plugin's explore and align stages, which write these files.
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: *counted, .lazygophers/tasks/login/align.json: '[]'}
          subjects: [align.json, context.json]
      passes:
        - files:
            .lazygophers/tasks/login/task.json: *counted
            .lazygophers/tasks/login/align.json: {}
            .lazygophers/tasks/login/context.json: {}

  - code: TP26
    name: align-unconfirmed
    severity: warning
    description: The plan rests on a goal and a scope that the user has not confirmed.
    when:
      - isMap(align)
      - align.?user_confirmed.orValue(null) != true
    subject: user_confirmed
    at: locate(align_file, ['user_confirmed'])
    message: user_confirmed is not true in align.json
    fix: Ask the user to confirm the alignment.
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json: *counted
            .lazygophers/tasks/login/align.json: {user_confirmed: 'true'}
      passes:
        - files:
            .lazygophers/tasks/login/task.json: *counted
            .lazygophers/tasks/login/align.json: {user_confirmed: true}
