# The folder of each workspace. A session is bound to a workspace that lists it, as long as it has a log.

sources:
  native_folders:
    description: What is at each workspace's path.
    entry: '{plain_path(path)}'
    for: native_paths
    as: path
    outside: true

  volume_folders:
    description: What is at the root of each volume that those paths may be on.
    entry: '{root}'
    for: volume_roots
    as: root
    outside: true

views:
  native_paths:
    description: The workspaces' paths that are absolute on this system.
    value: records.map(record, record.path).filter(path, is_native(path)).distinct()

  folder_at:
    description: What is at each of those paths, by the path.
    value: native_paths.zip(native_folders).toMap()

  volume_roots:
    description: The roots of the volumes that those paths may be on.
    value: native_folders.flatMap(folder, folder.real_path.findAll(patterns.volume_root)).distinct()

  volume_at:
    description: What is at each of those roots, by the root.
    value: volume_roots.zip(volume_folders).toMap()

  workspaces:
    description: >-
      The records, each with the `state` of its folder. `listed` holds the ids of its sessions, and `bound` counts those
      that have a log.
    for: records
    as: record
    let:
      folder: folder_at[?record.path].orValue(null)
      state:
        cases:
          - {when: folder == null, text: foreign}
          - {when: folder.is_folder, text: ok}
          - {when: folder.exists || folder.error != null, text: blocked}
          - {when: absent_volume_of(folder) != null, text: unmounted}
          - {text: missing}
    value:
      id: record.id
      title: record.title
      path: record.path
      listed: record.sessionIds
      bound: size(record.sessionIds.distinct().filter(id, id in session_by_id))
      folder: folder
      state: state

functions:
  absent_volume_of:
    description: The root of the volume that a folder would be on, if nothing is mounted there.
    args: [folder]
    value: folder.real_path.findAll(patterns.volume_root).find(root, !volume_at[root].is_mount)

  needed_workspaces:
    description: Those in this state that have bound sessions.
    args: [state]
    value: workspaces.filter(workspace, workspace.state == state && workspace.bound > 0)

  described:
    args: [workspace]
    text: workspace {workspace.title} ({counted(workspace.bound, 'session')})

rules:
  - code: WS04
    name: workspace-missing-dir
    severity: warning
    description: >-
      A workspace's folder is gone, so DSH hides its sessions from its next start on. If the workspace is then changed,
      even just retitled, DSH forgets them for good.
    for: needed_workspaces('missing')
    as: workspace
    subject: '{workspace.path}'
    at: place_of(workspace, 'path')
    message: the folder of {described(workspace)}, {workspace.path}, does not exist
    fix: Put the folder back, or recreate it empty with --repair. Then restart DSH before you touch the workspace.
    details: {id: workspace.id, sessions: workspace.bound}
    repair: recreateFolder
    examples:
      flags:
        - {given: garden, subjects: [/work/garden], repaired: {/work/garden/: null}}
        - about: A log with a damaged header still binds its session.
          given: garden
          files: {sessions/--work-garden--/seeds/session.jsonl: "{\"type\":\n"}
      passes:
        - {given: garden, files: {/work/garden/: null}}
        - {given: garden, files: {sessions/--work-garden--/seeds/session.jsonl: null}}

  - code: WS05
    name: workspace-missing-unused
    severity: info
    description: A workspace has neither a folder nor sessions. There is nothing to save, so it is never recreated.
    for: workspaces
    as: workspace
    when: workspace.state != 'ok' && workspace.bound == 0
    subject: '{workspace.path}'
    at: place_of(workspace, 'path')
    message: workspace {workspace.title} has no sessions, and no folder at {workspace.path}
    fix: Remove the workspace in DSH.
    details: {id: workspace.id, state: workspace.state}
    examples:
      flags:
        - {given: garden, files: {sessions/--work-garden--/seeds/session.jsonl: null}}
      passes:
        - {given: garden}

  - code: WS06
    name: workspace-blocked
    severity: warning
    description: A file, a dangling link or a refusal stands where a workspace's folder should be, or above it.
    for: needed_workspaces('blocked')
    as: workspace
    let:
      cause: "workspace.folder.error != null ? workspace.folder.error : 'it is not a folder'"
    subject: '{workspace.path}'
    at: place_of(workspace, 'path')
    message: '{described(workspace)} cannot use {workspace.path}: {cause}'
    fix: Clear the way. Nothing is ever removed for you.
    details: {id: workspace.id, sessions: workspace.bound}
    examples:
      flags:
        - {given: garden, files: {/work/garden: a file}}
        - {given: garden, files: {/work: a file}}
        - {given: garden, files: {/work/: null}, links: {/work/garden: /nowhere}}
      passes:
        - {given: garden}

  - code: WS07
    name: workspace-unmounted
    severity: warning
    description: >-
      A workspace seems to be on a volume that is not mounted. A folder made there would be on the wrong disk, and could
      keep the volume from its usual place.
    for: needed_workspaces('unmounted')
    as: workspace
    subject: '{workspace.path}'
    at: place_of(workspace, 'path')
    message: >-
      {described(workspace)} is at {workspace.path}, but nothing is mounted on {absent_volume_of(workspace.folder)}
    fix: Mount the volume, then restart DSH.
    details: {id: workspace.id, sessions: workspace.bound}
    examples:
      flags:
        - {given: garden_on_a_stick}
        - {given: garden_on_a_stick, files: {/media/user/stick/: null}}
      passes:
        - {given: garden_on_a_stick, files: {/media/user/stick/garden/: null}}
        - {given: garden}

  - code: WS08
    name: workspace-foreign-path
    severity: warning
    description: A workspace's path is not absolute on this system. Another one wrote it, and DSH cannot open it here.
    for: needed_workspaces('foreign')
    as: workspace
    subject: '{workspace.path}'
    at: place_of(workspace, 'path')
    message: '{described(workspace)} is at {workspace.path}, which is not a path of this system'
    fix: Open it on the system that made it, or carry a session over with --import ID.
    details: {id: workspace.id, sessions: workspace.bound}
    examples:
      flags:
        - {given: garden_on_windows, subjects: ['E:\Work\Garden']}
      passes:
        - {given: garden}

  - code: WS09
    name: workspace-path-not-canonical
    severity: warning
    description: >-
      A workspace's path is not its folder's real one, as after a move that left a link behind. DSH compares real paths,
      so it shows the workspace without its sessions.
    for: workspaces
    as: workspace
    when:
      - workspace.state == 'ok'
      - workspace.folder.real_path != plain_path(workspace.path)
    subject: '{workspace.path}'
    at: place_of(workspace, 'path')
    message: '{described(workspace)} is at {workspace.path}, which is really {workspace.folder.real_path}'
    fix: Move the folder back, or add its real path as a workspace in DSH.
    details: {id: workspace.id, real_path: workspace.folder.real_path}
    examples:
      flags:
        - {given: garden, files: {/work/orchard/: null}, links: {/work/garden: orchard}}
      passes:
        - {given: garden, files: {/work/garden/: null}}

repairs:
  recreateFolder:
    description: Make the missing folder of a workspace that has sessions, and its parents.
    safety: safe
    independent: true
    as: workspace
    steps:
      - {mkdir: '{workspace.folder.absolute_path}', outside: true}
    detail: >-
      The folder is empty: its files are not restored. Restart DSH before you touch workspace {workspace.title},
      and its sessions will be back.

repairing:
  unit: finding
