# Actions that cannot be taken back. A subtask with one is isolated if it is marked `"retryable": false`, has no
# strategy that runs it again, and is before or after every other subtask.

params:
  side_effect_keywords:
    description: Words in a goal or description that announce an action which cannot be undone.
    items: string
    default: [
      发送邮件, 发送通知, 删除数据, 发布,
      send email, send emails, send notification, send notifications, drop table, drop tables, truncate, rm -rf,
      deploy, deploys, deploying, push to production,
    ]
  harmless_phrases:
    description: Phrases that start like one of those keywords, and mean something else.
    items: string
    default: [发布订阅, 发布/订阅, 发布-订阅, 发布说明, 发布者]

constants:
  retrying_strategies: [retry_with_fix, simplify_goal]

views:
  side_effect_word:
    description: A regular expression that finds a keyword, unless it starts a harmless phrase.
    text: '(?!{any_word(params.harmless_phrases)}){any_word(params.side_effect_keywords)}'

  unordered_against:
    description: From each id to the ids that are neither before nor after it.
    value: graph.unordered(dependency_graph)

functions:
  side_effects_of:
    args: [subtask]
    value: (subtask.goal + '\n' + subtask.description).findAll(side_effect_word).distinct()

  is_isolated:
    args: [subtask]
    value: >-
      subtask.written.?retryable.orValue(null) == false
      && subtask.on_failure.values().intersect(constants.retrying_strategies) == []
      && repeated_ids == [] && unordered_against[subtask.id] == []

rules:
  - code: TP16
    name: side-effect
    severity: error
    description: >-
      A subtask does something that cannot be undone, and may be retried or run beside another. Only keywords are
      looked for, so a negation or "truncate long titles" is a false alarm: reword it, or waive the finding.
    for: subtasks
    as: subtask
    let:
      keywords: side_effects_of(subtask)
    when: keywords != []
    unless: is_isolated(subtask)
    subject: '{name_of(subtask)}'
    at: place_of(subtask, [])
    message: subtask {subtask.id} has a side effect ({keywords}) and is not isolated
    fix: 'Set "retryable": false, use no strategy that retries, and order it against every other subtask.'
    details: {subtask: subtask.id, keywords: keywords}
    repair: isolateSideEffects
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks:
                - {id: ship, goal: Deploy it, on_failure: {timeout: retry_with_fix, test-failure: skip}}
                - {id: form}
          repaired:
            .lazygophers/tasks/login/task.json: &isolated
              subtasks:
                - {id: ship, goal: Deploy it, on_failure: {test-failure: skip}, retryable: false, dependencies: [form]}
                - {id: form}
              metadata: {total_tasks: 2, generated_at: '2026-01-15T12:00:00.000Z'}
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: ship, description: 测试后deploy到线上}]}}
      passes:
        - files: {.lazygophers/tasks/login/task.json: *isolated}
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: docs, goal: Describe the deployment, description: 写发布说明}]

  - code: TP17
    name: isolated-side-effect
    severity: warning
    description: >-
      A subtask does something that cannot be undone. It is isolated, but the plugin does not read `retryable`, and
      its adjust stage may still run the subtask again.
    for: subtasks
    as: subtask
    let:
      keywords: side_effects_of(subtask)
    when:
      - keywords != []
      - is_isolated(subtask)
    subject: '{name_of(subtask)}'
    at: place_of(subtask, [])
    message: subtask {subtask.id} is isolated, but its side effect ({keywords}) cannot be undone
    fix: Watch this step, and do not let it run twice.
    details: {subtask: subtask.id, keywords: keywords}
    examples:
      flags:
        - files: {.lazygophers/tasks/login/task.json: *isolated}
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, goal: Add a form, retryable: false}]}}
