# A run that found nothing to check must not pass for a good one.

rules:
  - code: TP29
    name: no-tasks
    severity: warning
    description: There is no task at all, so nothing was checked. The folder may not be the project's.
    modes: [default, lessons]
    when: task_folders == []
    unless: is_draft
    subject: tasks
    at: constants.tasks_folder
    message: 'nothing was checked: there is no task folder in {target.path.joinPath(constants.tasks_folder)}'
    fix: Name the project's folder, or a plan's file.
    examples:
      flags:
        - files: {README.md: ''}
        - files: {.lazygophers/tasks/index.json: {}}
      passes:
        - about: The task is not planned yet.
          files: {.lazygophers/tasks/login/align.json: {}}
