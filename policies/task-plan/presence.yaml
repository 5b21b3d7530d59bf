# A run that found nothing to check must not pass for a good one.

rules:
  - code: TP29
    name: no-tasks
    severity: warning
    description: There is no task, or none has a plan yet, so nothing was checked. The folder may not be the project's.
    modes: [default, lessons]
    let:
      lacking: "task_folders == [] ? 'task folder' : 'task with a task.json'"
    when: task_folders == [] || (available_plans == [] && target.file == null)
    unless: is_draft
    subject: tasks
    at: constants.tasks_folder
    message: 'nothing was checked: there is no {lacking} in {target.path.joinPath(constants.tasks_folder)}'
    fix: Name the project's folder or a plan's file, or check again when a task is planned.
    examples:
      flags:
        - files: {README.md: ''}
        - files: {.lazygophers/tasks/index.json: {}}
        - about: No task is planned yet.
          files: {.lazygophers/tasks/login/align.json: {}}
      passes:
        - about: One of two tasks is planned.
          files: {.lazygophers/tasks/login/align.json: {}, .lazygophers/tasks/logout/task.json: {}}
