# Which sessions belong where. A session's `cwd` is a workspace if the two are spelt alike, or lead to the same folder.
# A folder inside a workspace is not that workspace.

sources:
  cwd_folders:
    description: What is at the `cwd` of each session.
    entry: '{plain_path(cwd)}'
    for: native_cwds
    as: cwd
    outside: true

views:
  placed_sessions:
    description: The sessions that a person started in a folder. Until there is a registry, none is out of place.
    for: session_by_id.values()
    as: session
    when: registry_is_initialised && session.cwd != null && !session.is_subagent

  cwds:
    description: The folders that those sessions ran in.
    value: placed_sessions.map(session, session.cwd).distinct()

  native_cwds:
    description: Those of them that are absolute on this system.
    value: cwds.filter(cwd, is_native(cwd))

  workspaces_at:
    description: From each `cwd` to the workspaces that it is.
    let:
      by_key: workspaces.groupBy(workspace, path_key(workspace.path))
      by_identity: workspaces.filter(workspace, workspace.state == 'ok').groupBy(workspace, workspace.folder.identity)
      identities: native_cwds.zip(cwd_folders.map(folder, folder.identity)).toMap()
      pairs:
        for: cwds
        as: cwd
        let:
          spelt_alike: by_key[?path_key(cwd)].orValue([])
          same_folder: by_identity[?identities[?cwd].orValue(null)].orValue([])
        value: [cwd, spelt_alike + same_folder]
    value: pairs.toMap()

  orphans:
    description: The newest first. Archived sessions count too.
    let:
      unplaced: placed_sessions.filter(session, size(workspaces_at[session.cwd]) == 0)
    # The first `reverse` keeps sessions of the same age in their order.
    value: unplaced.reverse().sortBy(session, session.created).reverse()

rules:
  - code: WS10
    name: session-log-missing
    severity: warning
    description: A workspace lists a session that has no log.
    for: "records.flatMap(record, record.sessionIds.map(id, {'workspace': record, 'id': id}))"
    unless: item.id in session_by_id
    subject: '{item.id}'
    at: place_of(item.workspace, 'sessionIds')
    message: workspace {item.workspace.title} lists session {item.id}, which has no log
    fix: Restore the log from a backup. If a profile keeps logs elsewhere, say where with --set sessions_root=PATH.
    details: {workspace: item.workspace.id}
    examples:
      flags:
        - given: garden
          files:
            sessions/--work-garden--/seeds/session.jsonl: null
            sessions/--work-garden--/seeds/session.jsonl.bak: a copy is no log
          subjects: [seeds]
      passes:
        - {given: garden}

  - code: WS11
    name: session-unlisted
    severity: warning
    description: A session ran in a workspace's folder, but is not in its list, so DSH does not show it there.
    for: placed_sessions
    as: session
    let:
      homes: workspaces_at[session.cwd]
    when: size(homes) > 0
    unless: homes.exists(workspace, session.id in workspace.listed)
    subject: '{session.id}'
    at: session.log.parent
    message: session {session.id} ran in workspace {homes[0].title}, which does not list it
    fix: Read it with --preview {session.id}, or carry it into a new session with --import {session.id}.
    details: {workspace: 'homes[0].id', archived: session.id in archived_ids}
    examples:
      flags:
        - given: garden
          files: {sessions/--work-garden--/weeds/session.jsonl: [{id: weeds, cwd: /work//garden/}]}
          subjects: [weeds]
      passes:
        - given: garden
          files: {sessions/--work-garden--/weeds/session.jsonl: [{id: weeds, cwd: /work/garden, origin: subagent}]}

  - code: WS12
    name: orphan-session
    severity: warning
    description: A session ran in a folder that is no workspace, so no workspace shows it.
    for: orphans
    as: session
    subject: '{session.id}'
    at: session.log.parent
    message: session {session.id} ran in {session.cwd}, which is not a workspace
    fix: Read it with --preview {session.id}, or carry it into a new session with --import {session.id}.
    details: {cwd: session.cwd, createdAt: session.created, archived: session.id in archived_ids}
    examples:
      flags:
        - about: A folder inside a workspace is another place, and so is one in another case.
          given: garden
          files:
            sessions/--work-garden-shed--/tools/session.v4.jsonl.zstd: [{id: tools, cwd: /work/garden/shed}]
            sessions/--work-Garden--/weeds/session.jsonl: [{id: weeds, cwd: /work/Garden}]
          subjects: [tools, weeds]
      passes:
        - about: The workspace's folder is missing, but it is still a workspace.
          given: garden
        - about: The session was opened through a link.
          given: garden
          files: {/work/garden/: null, sessions/--home-user-g--/weeds/session.jsonl: [{id: weeds, cwd: /home/user/g}]}
          links: {/home/user/g: /work/garden}
        - about: Windows paths are compared in Windows' way, on any host.
          given: garden_on_windows
          files: {sessions/--e-work-garden--/weeds/session.jsonl: [{id: weeds, cwd: '\\?\e:\work/./garden\'}]}
        - about: Only the newest generation of a log counts, and a session may have no folder.
          given: garden
          files:
            sessions/_no-cwd/weeds/session.v9.jsonl: [{id: weeds, cwd: /elsewhere}]
            sessions/_no-cwd/weeds/session.v10.jsonl: [{id: weeds}]
