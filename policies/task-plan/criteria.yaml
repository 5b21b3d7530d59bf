# Whether an acceptance criterion can be checked.

params:
  verifiable_verbs:
    description: Words that make a criterion checkable.
    items: string
    default: [
      返回, 输出, 通过, 包含, 等于, 不超过,
      return, returns, returned, returning, output, outputs, outputted, outputting, pass, passes, passed, passing,
      contain, contains, contained, containing, equal, equals, equaled, equalled, equaling, equalling, less than,
    ]

patterns:
  unit:
    description: A unit of a quantity.
    regex: '%|毫秒|秒|次|个|条|(?i:ms|s|kb|mb|gb)(?!\w)'
    whole: true
    matches: ['%', 毫秒, ms, KB]
    rejects: [mass, steps]
  quantity:
    description: A number after a comparison, or before a unit.
    regex: '[<>≤≥=] ?\d|\d ?(?&unit)'
    matches: [≤ 1, 200 ms, 95%, 3次]
    rejects: [2 steps, version 3]

views:
  verifiable_verb:
    description: A regular expression that finds any of the verifiable verbs.
    value: any_word(params.verifiable_verbs)

rules:
  - code: TP18
    name: vague-criterion
    severity: warning
    description: A criterion has neither a verifiable verb nor a quantity, so two readers may judge it differently.
    for: >-
      subtasks.flatMap(subtask, range(size(subtask.criteria)).map(index, {'subtask': subtask, 'index': index}))
    let:
      wording: wording_of(item.subtask.criteria[item.index])
    unless:
      - wording.matches(verifiable_verb)
      - wording.matches(patterns.quantity)
    subject: '{name_of(item.subtask)}: criterion {item.index + 1}'
    at: place_of(item.subtask, ['acceptance_criteria', item.index])
    message: 'a criterion of subtask {item.subtask.id} cannot be checked: {wording}'
    fix: Say what is returned, contained or passed, or give a number.
    details: {subtask: item.subtask.id}
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: form, acceptance_criteria: [The password is safe, {description: It has 2 steps}]}]
          subjects: ['form: criterion 1', 'form: criterion 2']
      passes:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: form, acceptance_criteria: [Tests PASSED, 应return空值, In 200 ms, 错误 ≤ 1]}]
