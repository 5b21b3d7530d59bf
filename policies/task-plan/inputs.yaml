# The files of a task. Each task is checked, and repaired, on its own.

options:
  task:
    type: string
    placeholder: ID
    choices: available_plans.map(plan, task_id_of(plan))
    description: Look at this task only.

sources:
  task_folders: {entry: .lazygophers/tasks/*/}
  plan_files: {json: '{folder.path}/task.json', for: task_folders, as: folder}
  align_file: {json: '{plan.parent}/align.json'}
  context_file: {json: '{plan.parent}/context.json'}

scopes:
  plan:
    for: available_plans
    when: options.task in [null, task_id_of(plan)]
    id: '{task_id_of(plan)}'

views:
  available_plans:
    description: A task without a task.json is not planned yet. It is skipped, but its lessons can be asked for.
    for: plan_files
    when: is_there(item) || options.lessons

  task_id: task_id_of(plan)
  align: content_of(align_file)
  context: content_of(context_file)

  style:
    description: The code style that the plan is held to; null if none is recorded.
    let:
      candidates: '[?align.?code_style_follow, ?plan.value.?code_style, ?context.?code_style]'
    value: candidates.find(candidate, isMap(candidate))

functions:
  task_id_of:
    args: [plan_file]
    value: plan_file.parent.basename()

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
