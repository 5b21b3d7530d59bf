# The files of a task. Each task is checked, and repaired, on its own.

options:
  task:
    type: string
    placeholder: ID
    choices: 'is_draft ? task_folders.map(folder, folder.name) : available_plans.map(plan, task_id_of(plan))'
    description: Look at this task only. A draft is compared with this task's align.json and context.json.

constants:
  tasks_folder: .lazygophers/tasks

patterns:
  draft_path:
    description: A named file that is taken for a plan. The plugin's own files, and other tools' hidden ones, are not.
    regex: |-
      (?xi) ^
        (?: \.lazygophers/tasks/[^/]+/ (?! (?:task|align|context)\.json $ ) )?
        (?: [^./][^/]*/ )*
        (?: [^./][^/]*\.json | <stdin> ) $
    matches: [task.json, drafts/login.json, <stdin>, .lazygophers/tasks/login/task.new.json]
    rejects: [.lazygophers/tasks/login/task.json, .lazygophers/lessons.json, .planning/config.json, README.md]

sources:
  task_folders:
    description: The folder of each task.
    entry: .lazygophers/tasks/*/
  plan_files:
    description: The task.json of each task that is looked at, there or not; or else the draft.
    json: '{path}'
    for: plan_paths
    as: path
  align_file:
    description: The goal, the scope and the style that the user agreed to.
    json: '{stage_folder}/align.json'
  context_file:
    description: What exploring the project found out for this task.
    json: '{stage_folder}/context.json'

scopes:
  plan:
    description: The task.json of one task, or a draft of one.
    for: available_plans
    when: options.task in [null, task_id_of(plan)]
    id: '{task_id_of(plan)}'

views:
  is_draft:
    description: Whether the user has named a plan that is not a task's task.json, or sent one on standard input.
    value: target.file != null && target.file.matches(patterns.draft_path)

  plan_paths:
    description: Naming a file of one task narrows the check to that task.
    let:
      folders: task_folders.map(folder, folder.path)
      named: 'target.file == null ? [] : folders.intersect([target.file.dirname()])'
    cases:
      - {when: is_draft, value: [target.file]}
      - {value: "(named == [] ? folders : named).map(folder, folder.joinPath('task.json'))"}

  available_plans:
    description: A task without a task.json is not planned yet. It is skipped, but its lessons can be asked for.
    for: plan_files
    when: is_there(item) || options.lessons

  stage_folder:
    description: Where the files of the stages before planning are.
    value: 'is_draft && options.task != null ? constants.tasks_folder.joinPath(options.task) : plan.parent'

  task_id:
    description: The name of the task's folder, or of a draft that is in none.
    value: task_id_of(plan)

  align:
    description: The content of align.json; null if it cannot be read.
    value: content_of(align_file)

  context:
    description: The content of context.json; null if it cannot be read.
    value: content_of(context_file)

  style:
    description: The code style that the plan is held to; null if none is recorded.
    let:
      candidates: '[?align.?code_style_follow, ?plan.value.?code_style, ?context.?code_style]'
    value: candidates.find(candidate, isMap(candidate))

functions:
  task_id_of:
    args: [plan_file]
    cases:
      - {when: [is_draft, options.task != null], value: options.task}
      - {when: plan_file.path.isUnder(constants.tasks_folder), value: plan_file.parent.basename()}
      - {value: plan_file.name}

  is_there:
    description: Whether anything has the file's name, if only a link that leads nowhere.
    args: [file]
    value: file.exists || file.error != null

  content_of:
    description: Null if the file cannot be read, which the rules then report with its `error`.
    args: [file]
    when: file.readable
    value: file.value

  is_text:
    args: [value]
    value: isString(value) && value.trim() != ''

  is_blank:
    args: [value]
    value: value == null || isString(value) && value.trim() == ''

  texts_in:
    description: The value itself, its items or its values, as far as they are text.
    args: [value]
    for: 'isMap(value) ? value.values() : isList(value) ? value : [value]'
    when: is_text(item)

  normal_path:
    args: [path]
    value: path.replace('\\', '/').normalizePath()
