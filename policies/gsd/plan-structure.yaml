# What a plan, a summary and a verification must hold. These rules run only with --plans. What GSD's own
# `frontmatter validate` and `verify plan-structure` fail is an error, and what they warn of is a warning.

modes:
  plans:
    description: Check only the structure of the plans, and the front matter of plans, summaries and verifications.

params:
  required_front_matter:
    description: The keys that the front matter of each kind of file must have.
    items: list
    default:
      PLAN: [phase, plan, type, wave, depends_on, files_modified, autonomous, must_haves]
      SUMMARY: [phase, plan, subsystem, tags, duration, completed]
      VERIFICATION: [phase, verified, status, score]
  required_task_elements:
    description: The elements that a task of each type must have. "task" and "checkpoint" stand for the other types.
    items: list
    default:
      task: [name, action]
      checkpoint: [name, resume-signal]
      checkpoint:human-verify: [name, resume-signal, what-built, how-to-verify]
      checkpoint:decision: [name, resume-signal, decision, options]
      checkpoint:human-action: [name, resume-signal, action, instructions, verification]
  advised_task_elements:
    description: The elements that a task should have, unless it is a checkpoint.
    items: string
    default: [verify, done, files]

patterns:
  task_block:
    description: A task of a plan, with its `attributes` and its `body`.
    regex: '(?s)<task(?<attributes>\s[^<>]*+)?>(?<body>(?:(?!</?task[\s>]).)*+)</task>'
    matches: ['<task type="auto"><name>Lend</name></task>']
    rejects: ['<tasks></tasks>', '<task><name>Lend</name>']
  task_type:
    description: The type among a task's attributes.
    regex: '(?i)\btype\s*=\s*["'']?(?<type>[\w:-]+)'
  element_opening:
    description: The opening tag of an element.
    regex: '<(?<element>[a-z-]++)[\s>]'
  task_name:
    description: The name of a task.
    regex: '(?s)<name(?:\s[^<>]*+)?>(?<name>.*?)</name>'
  one_way_step:
    description: The mark of a task that cannot be undone.
    regex: '<reversibility\s[^<>]*?rating=["'']?one-way'

views:
  live_plans:
    description: The plans that can be read and are not superseded, each with its `tasks`.
    for: plans
    as: plan
    when: [has_content(plan.file), is_live(plan)]
    value: "plan.merge({'tasks': tasks_of(plan)})"

  verification_files:
    description: The verifications of all phase directories, in the shape of `plan_files`.
    value: >-
      directories.flatMap(directory, files_in(directory.path).filter(file, type_of(file) == 'VERIFICATION.md').map(file,
        {'file': file, 'path': file.path, 'name': directory.name.joinPath(file.name), 'kind': 'VERIFICATION'}))

functions:
  tasks_of:
    description: A plan's tasks, each with its `number`, `type`, `title`, the names of its `elements`, and its place.
    args: [plan]
    let:
      blocks: plan.file.text.captureAll(patterns.task_block)
      block: blocks[index]
      type: show(block.attributes).capture(patterns.task_type).?type.orValue('').lower()
      name: block.body.capture(patterns.task_name)
      elements: block.body.captureAll(patterns.element_opening).map(found, found.element)
    for: range(size(blocks))
    as: index
    value:
      plan: plan.name
      path: plan.path
      line: size(plan.file.text.take(block.start).split('\n'))
      number: index + 1
      type: type
      is_checkpoint: type.startsWith('checkpoint:')
      is_one_way: block.body.matches(patterns.one_way_step)
      elements: "name == null ? elements.except(['name']) : elements"

rules:
  - code: X060
    name: missing-front-matter-key
    severity: error
    description: The front matter of a plan, a summary or a verification lacks a key that GSD reads, or cannot be read.
    modes: [plans]
    for: live_plans + plan_files.filter(each, each.kind == 'SUMMARY') + verification_files
    as: document
    let:
      error: document.file.front_matter_error
      required: params.required_front_matter[?document.kind].orValue([])
      missing: required.filter(key, !(key in document.file.front_matter))
      fault:
        cases:
          - {when: error != null, text: 'cannot be read: {error.message}'}
          - {when: size(missing) > 0, text: 'lacks {missing}'}
    when: [has_content(document.file), fault != null]
    subject: '{document.name}'
    message: The front matter of {document.name} {fault}{in_workstream}
    fix: Give it one block of valid YAML between two --- lines, with the keys {required}.
    at: "error != null ? error : {'path': document.path, 'line': 1}"
    items: missing
    examples:
      flags:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\nphase: 2\n---"
            .planning/phases/02-loans/02-01-SUMMARY.md: '# Summary'
            .planning/phases/02-loans/02-VERIFICATION.md: "---\nphase: 2\nverified: x\nstatus: x\nscore: 1: 1\n---"
          subjects: [02-loans/02-01-PLAN.md, 02-loans/02-01-SUMMARY.md, 02-loans/02-VERIFICATION.md]
      passes:
        - files:
            .planning/phases/02-loans/02-VERIFICATION.md: "---\nphase: 2\nverified: x\nstatus: x\nscore: 1/1\n---"
            .planning/phases/02-loans/02-01-PLAN.md: "---\nstatus: superseded\n---"

  - code: X061
    name: incomplete-task
    severity: error
    description: A task lacks an element without which it cannot be carried out.
    modes: [plans]
    for: live_plans.flatMap(plan, plan.tasks)
    as: task
    let:
      usual: "params.required_task_elements[?(task.is_checkpoint ? 'checkpoint' : 'task')]"
      missing: params.required_task_elements[?task.type].or(usual).orValue([]).except(task.elements)
    when: size(missing) > 0
    subject: '{task.plan}: task {task.number}'
    message: Task {task.number} of {task.plan} has no {missing.map(name, '<' + name + '>')}{in_workstream}
    fix: Add the missing elements to the task.
    items: missing
    examples:
      flags:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: |
              <task type="auto"><name>Lend</name></task>
              <task><name>Remind</name><action>Send a letter.</action></task>
              <task type="checkpoint:decision"><name>Fees</name><decision>Flat?</decision><options>Yes</options></task>
          subjects: ['02-loans/02-01-PLAN.md: task 1', '02-loans/02-01-PLAN.md: task 3']
      passes:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: |
              <task type="checkpoint:review"><name>Look</name><resume-signal>Say "go".</resume-signal></task>

  - code: X062
    name: unchecked-task
    severity: warning
    description: A task does not say which files it changes, how it is verified, or when it is done.
    modes: [plans]
    for: live_plans.flatMap(plan, plan.tasks)
    as: task
    let:
      missing: params.advised_task_elements.except(task.elements)
    when: ['!task.is_checkpoint', size(missing) > 0]
    subject: '{task.plan}: task {task.number}'
    message: Task {task.number} of {task.plan} has no {missing.map(name, '<' + name + '>')}{in_workstream}
    fix: Add the missing elements to the task.
    items: missing
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<task><files>desk.py</files><done>It lends.</done></task>'}
      passes:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<task type="checkpoint:decision"></task>'}
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: |
              <task><files>desk.py</files><verify type="auto">pytest</verify><done>It lends.</done></task>

  - code: X063
    name: plan-without-tasks
    severity: warning
    description: A plan has no <task> element, so GSD finds nothing in it to carry out.
    modes: [plans]
    for: live_plans
    as: plan
    when: size(plan.tasks) == 0
    subject: '{plan.name}'
    message: '{plan.name} has no task{in_workstream}'
    fix: Write each step between <task> and </task>.
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<tasks>Lend a book.</tasks>'}
      passes:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<tasks><task>Lend a book.</task></tasks>'}

  - code: X064
    name: autonomous-with-checkpoint
    severity: error
    description: A plan has a checkpoint, which waits for a person, but does not say that it needs one.
    modes: [plans]
    for: live_plans
    as: plan
    when: plan.tasks.exists(task, task.type.startsWith('checkpoint'))
    unless: front_text(plan.file, 'autonomous') == 'false'
    subject: '{plan.name}'
    message: '{plan.name} has a checkpoint, but autonomous is not false{in_workstream}'
    fix: 'Write "autonomous: false" in its front matter.'
    at: plan.file.front_matter_at.?autonomous.orValue(plan)
    examples:
      flags:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\nautonomous: true\n---\n<task type='checkpoint:look'></task>"
      passes:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\nautonomous: false\n---\n<task type='checkpoint:look'></task>"

  - code: X065
    name: late-wave-without-dependency
    severity: warning
    description: A plan waits for a later wave than the first, but depends on nothing. One of the two is out of date.
    modes: [plans]
    for: live_plans
    as: plan
    let:
      wave: wave_of(plan)
    when:
      - wave != null && wave > 1 && plan.file.front_matter_error == null
      - plan.file.front_matter.?depends_on.orValue('') in ['', []]
    subject: '{plan.name}'
    message: '{plan.name} is in wave {wave}, but depends on no plan{in_workstream}'
    fix: List the plans that it needs under depends_on, or move it to wave 1.
    at: plan.file.front_matter_at.wave
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 2\ndepends_on: []\n---"}
      passes:
        - files: {.planning/phases/02-loans/02-02-PLAN.md: "---\nwave: 2\ndepends_on: [02-01]\n---"}

  - code: X066
    name: unconfirmed-one-way-task
    severity: warning
    description: A task cannot be undone, and no checkpoint before it asks for a decision.
    modes: [plans]
    let:
      first_of_either: plan.tasks.find(task, task.is_one_way || task.type == 'checkpoint:decision')
    for: live_plans
    as: plan
    when: [first_of_either != null, first_of_either.type != 'checkpoint:decision']
    subject: '{plan.name}'
    message: >-
      Task {first_of_either.number} of {plan.name} cannot be undone, and no decision comes before it{in_workstream}
    fix: Put a task of the type checkpoint:decision before it.
    at: first_of_either
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<task><reversibility rating="one-way"/></task>'}
      passes:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: |
              <task type="checkpoint:decision"></task>
              <task><reversibility rating="one-way"/></task>
