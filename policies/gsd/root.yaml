# Whether there is a project here at all. If not, nothing else runs.

sources:
  planning:
    description: The .planning/ folder.
    entry: .planning

rules:
  - code: I010
    name: checked-folder
    severity: info
    description: Accompanies E010 with the folder that was checked.
    modes: [default, consistency]
    when: target.path == host.home
    subject: '{target.path}'
    message: The checked folder is {target.path}
    fix: Name the project's folder, or change to it.
    examples:
      flags:
        - {target: /home/user, subjects: [/home/user]}
      passes:
        - {target: /home/user/library}

  - code: E010
    name: home-folder-as-project
    severity: error
    description: >-
      The check was started in the home folder. A .planning/ there belongs to no project, and a repair would write
      stray files.
    modes: [default, consistency]
    final: true
    status: error
    when: target.path == host.home
    subject: '{target.path}'
    message: '{target.path} is your home folder, not a project'
    fix: Name the project's folder, or change to it.
    examples:
      flags:
        - {target: /home/user, files: {.planning/: ''}, subjects: [/home/user]}
      passes:
        - {target: /home/user/library, files: {.planning/: ''}}

  - code: E001
    name: no-planning-folder
    severity: error
    description: There is no .planning/ folder that can be read, so there is nothing to check.
    modes: [default, consistency]
    final: true
    subject: .planning
    at: planning
    checks:
      - when: planning.error != null
        message: '.planning/ cannot be read: {planning.error}'
        fix: Give yourself access to it. If it is a link to a folder elsewhere, name that folder with --allow-path.
      - unless: [planning.error != null, planning.is_folder]
        message: There is no .planning/ folder
        fix: Run /gsd-new-project to start one, or check another folder.
    examples:
      flags:
        - {files: {README.md: '# Library'}}
        - {about: A link to itself cannot be read., links: {.planning: .planning}}
        - {about: A plain file is no folder., files: {.planning: ''}}
      passes:
        - {files: {.planning/: ''}}
