# Where a subtask's files may be. Paths are compared as text: no link is followed, and no glob expanded.

patterns:
  outside_project:
    description: A normalised path that is absolute, in the home folder, or above the project.
    regex: '^(?:/|[A-Za-z]:|(?:~|\.\.)(?:/|$))'
    matches: [/etc/a, 'C:/b', ~/c, ../d]
    rejects: [src/a, ..b, ~c]

views:
  declared_folders:
    description: The strings in the style's `structure` that end in a slash.
    for: texts_in(style.?structure.orValue(null))
    when: item.endsWith('/')

rules:
  - code: TP19
    name: path-outside-project
    severity: error
    description: A subtask lists a file that is absolute, in the home folder, or above the project.
    for: listed_paths
    as: file
    when: file.path.matches(patterns.outside_project)
    subject: '{name_of(file.subtask)}: {file.path}'
    at: place_of(file.subtask, ['files'])
    message: subtask {file.subtask.id} lists {file.path}, which is outside the project
    fix: Write the path from the project's root.
    details: {subtask: file.subtask.id, file: file.path}
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/task.json: {subtasks: [{id: form, files: [/etc/a, 'C:\b', ~/c, src/../../d]}]}
          subjects: ['form: /etc/a', 'form: C:/b', 'form: ~/c', 'form: ../d']
      passes:
        - files: {.lazygophers/tasks/login/task.json: {subtasks: [{id: form, files: [src/../a, ..b, ~c]}]}}

  - code: TP20
    name: path-structure
    severity: error
    description: The style's `structure` names the project's folders, and a subtask lists a file in none of them.
    for: listed_paths
    as: file
    when: declared_folders != []
    unless:
      - file.path.matches(patterns.outside_project)
      - declared_folders.exists(folder, file.path.isUnder(normal_path(folder)))
    subject: '{name_of(file.subtask)}: {file.path}'
    at: place_of(file.subtask, ['files'])
    message: subtask {file.subtask.id} lists {file.path}, which is under none of {declared_folders}
    fix: Put the file in one of those folders, or add its folder to `structure`.
    details: {subtask: file.subtask.id, file: file.path}
    examples:
      flags:
        - files:
            .lazygophers/tasks/login/align.json: {code_style_follow: {structure: {code: ./app/, note: be tidy}}}
            .lazygophers/tasks/login/task.json: {subtasks: [{id: form, files: [app/form.py, apple/form.py, /tmp/a]}]}
          subjects: ['form: apple/form.py']
      passes:
        - about: The structure names no folder.
          files:
            .lazygophers/tasks/login/task.json: {subtasks: [{id: form, files: [a.py]}], code_style: {structure: flat}}
