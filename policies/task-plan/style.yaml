# The plan follows the project's style.

patterns:
  snake_case:
    description: An id in snake_case.
    regex: '^[a-z][a-z0-9]*(?:_[a-z0-9]+)*$'
    matches: [read_form, step2]
    rejects: [read__form, _form, readForm]
  kebab_case:
    description: An id in kebab-case.
    regex: '^[a-z][a-z0-9]*(?:-[a-z0-9]+)*$'
    matches: [read-form, step2]
    rejects: [read_form, form-, 2-send]
  camel_case:
    description: An id in camelCase.
    regex: '^[a-z][A-Za-z0-9]*$'
    matches: [readForm, readHTTP]
    rejects: [ReadForm, read_form]
  pascal_case:
    description: An id in PascalCase.
    regex: '^[A-Z][A-Za-z0-9]*$'
    matches: [ReadForm, HTTP]
    rejects: [readForm, Read-Form]
  convention_name:
    description: The name of a naming convention, in any case.
    regex: '(?i)snake_case|kebab-case|camelCase|PascalCase'
    matches: [use snake_case, CAMELCASE]
    rejects: [snake case]

constants:
  generic_agent: general-purpose

views:
  known_conventions:
    description: By their names in lower case.
    value:
      snake_case: {name: "'snake_case'", pattern: patterns.snake_case}
      kebab-case: {name: "'kebab-case'", pattern: patterns.kebab_case}
      camelcase: {name: "'camelCase'", pattern: patterns.camel_case}
      pascalcase: {name: "'PascalCase'", pattern: patterns.pascal_case}

  conventions:
    description: Those that the style's `naming`, which is free text, mentions, in the order in which it does.
    let:
      mentions: texts_in(style.?naming.orValue(null)).flatMap(text, text.findAll(patterns.convention_name))
    for: mentions.map(name, name.lower()).intersect(known_conventions.keys())
    value: known_conventions[item]

  custom_agents:
    description: The agents that the style names, in any form; null if that is empty or false.
    value: optional.ofNonZeroValue(style.?custom_agents.orValue(null)).orValue(null)

rules:
  - code: TP21
    name: id-naming
    severity: error
    description: An id fits none of the naming conventions that the style mentions. An id that is not ASCII is exempt.
    for: subtasks
    as: subtask
    when:
      - conventions != []
      - subtask.id.matches(patterns.ascii_only)
    unless: conventions.exists(convention, subtask.id.matches(convention.pattern))
    subject: '{name_of(subtask)}'
    at: place_of(subtask, ['id'])
    message: the id {subtask.id} is not {conventions.map(convention, convention.name).join(' or ')}
    fix: Rename the subtask, here and wherever it is a dependency. An id starts with a letter.
    details: {subtask: subtask.id}
    repair: renameSubtasks
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: ReadHTTPForm}, {id: read_http_form, dependencies: [ReadHTTPForm]}]
              code_style: {naming: snake_case}
          repaired:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: read_http_form2}, {id: read_http_form, dependencies: [read_http_form2]}]
              code_style: {naming: snake_case}
              metadata: &metadata {total_tasks: 2, generated_at: '2026-01-15T12:00:00.000Z'}
        - about: The first convention that is mentioned wins. No convention starts with a digit.
          files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: read_form}, {id: 2-send}]
              code_style: {naming: [CAMELCASE, kebab-case]}
          subjects: [read_form, 2-send]
          repaired:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: readForm}, {id: 2-send}]
              code_style: {naming: [CAMELCASE, kebab-case]}
              metadata: *metadata
      passes:
        - files:
            .lazygophers/tasks/login/task.json: {subtasks: [{id: read_form}, {id: SendForm}, {id: 登录}]}
            .lazygophers/tasks/login/context.json: {code_style: {naming: {functions: snake_case, types: PascalCase}}}
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: Any thing}], code_style: {naming: be brief}}}

  - code: TP22
    name: generic-agent
    severity: warning
    description: The project has agents of its own, and a subtask uses the general one.
    for: subtasks
    as: subtask
    when: subtask.agent == constants.generic_agent
    unless: is_blank(custom_agents)
    subject: '{name_of(subtask)}'
    at: place_of(subtask, ['agent'])
    message: subtask {subtask.id} uses the {subtask.agent} agent, though the project has {custom_agents}
    fix: Use one of the project's agents if it suits the work.
    details: {subtask: subtask.id}
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: form, agent: general-purpose}, {id: api, agent: backend}]
              code_style: {custom_agents: [backend]}
      passes:
        - files:
            .lazygophers/tasks/login/task.json:
              subtasks: [{id: form, agent: general-purpose}]
              code_style: {custom_agents: []}
