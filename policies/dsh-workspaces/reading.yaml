# Whether there was anything to check, and whether it could be read.

views:
  home_is_empty:
    description: Whether the target has neither a registry nor a session, and so is probably not DSH's home.
    value: registry_is_absent && size(newest_logs) == 0

rules:
  - code: WS13
    name: nothing-to-check
    severity: warning
    description: There is neither a registry nor a session log. The folder is probably not DSH's home.
    modes: [default, list]
    when: home_is_empty
    subject: home
    message: >-
      there is no workspace registry at {registry.absolute_path}, and no session log in
      {target.path.joinPath(with_home(params.sessions_root))}
    fix: >-
      Name DSH's home, usually ~/.dsh. If a profile keeps these elsewhere, add --set registry_file=FILE or
      --set sessions_root=DIR.
    examples:
      flags:
        - files: {notes.txt: ''}
      passes:
        - {given: garden}
        - {given: garden, files: {storages/workspace.json: null}}

  - code: WS14
    name: session-log-unreadable
    severity: warning
    description: A session's log cannot be opened, so nothing is known of the folder that it ran in.
    modes: [default, list]
    select: newest_logs[?!readable]
    as: log
    subject: '{log.parent.basename()}'
    message: '{log.name} cannot be read: {log.error}'
    fix: Check that the file exists, and that you may read it.
    examples:
      flags:
        - given: garden
          links: {sessions/--work-garden--/weeds/session.jsonl: gone}
      passes:
        - {given: garden}
