# The task folders that Claude Code's subagents leave in the home folder when a session ends abruptly.

params:
  stale_task_hours:
    default: 24
    min: 1
    description: How long a task folder and everything in it must stay unchanged before it counts as stale.

constants:
  seconds_per_hour: 3600.0

sources:
  tasks_root:
    description: The folder that holds Claude Code's task folders.
    entry: '{host.home}/.claude/tasks'
    outside: true
  task_folders:
    description: The task folders of all sessions.
    entry: '{tasks_root.absolute_path}/*/'
    when: tasks_root.error == null
    outside: true

rules:
  - code: I002
    name: stale-task-folder
    severity: info
    description: Nothing in a task folder has changed for a long time, so the session that made it is over.
    for: task_folders
    as: folder
    let:
      idle_hours: (host.now - folder.newest) / constants.seconds_per_hour
    when: [folder.newest != null, idle_hours > params.stale_task_hours]
    unless: folder.is_link
    subject: '{folder.name}'
    message: The task folder {folder.name} has not changed for over {params.stale_task_hours} hours
    fix: Run with --repair to move it to the backup store, from where `policy-check undo` brings it back.
    repair: moveStaleTasks
    examples:
      flags:
        - files: {/home/user/.claude/tasks/a1/1.json: '{}'}
          ages: {/home/user/.claude/tasks/a1: 30, /home/user/.claude/tasks/a1/1.json: 25}
          subjects: [a1]
          repaired: {/home/user/.claude/tasks/a1/1.json: null}
      passes:
        - about: The folder is old, but a file in it is fresh.
          files: {/home/user/.claude/tasks/a1/1.json: '{}'}
          ages: {/home/user/.claude/tasks/a1: 30, /home/user/.claude/tasks/a1/1.json: 2}

repairs:
  moveStaleTasks:
    description: Move a stale task folder, whole, to the backup store.
    safety: safe
    independent: true
    as: folder
    steps:
      - discard: '{folder.absolute_path}'
        outside: true
