# The registry. DSH keeps it in memory and overwrites any outside edit, so it is only ever read.

constants:
  registry_versions: [1, 2]
  registry_shape:
    unit: {name: =workspace, version: whole, ...: any}
    tables:
      (workspaces):
        ...: {path: string, title: string, sessionIds: [string], createdAt: string, updatedAt: string, ...: any}
      ...: any
    ...: any
  global_shape:
    global:
      initialized: bool
      workspaceIds: [string]
      (archivedSessionIds): [string]
      (pendingMutation): {operation: =create|delete, workspaceId: string, ...: any}
      ...: any
    ...: any

sources:
  registry: {json: '{with_home(params.registry_file)}', outside: true}

views:
  registry_is_absent: '!registry.exists && registry.error == null'
  registry_version: registry.value.?unit.?version.orValue(null)

  written_global:
    description: The registry's `global`. Version 1 has none, and in version 2 it is null until DSH first starts.
    when: registry_version != 1
    value: registry.value.?global.orValue(null)

  registry_fault:
    description: Why the registry cannot be used, or null.
    let:
      shape_fault: misfit(registry.value, constants.registry_shape)
    cases:
      - {when: registry_is_absent, value: null}
      - {when: registry.error != null, value: registry.error}
      - {when: registry.encoding != 'utf-8', text: 'it is {registry.encoding}, not UTF-8'}
      - {when: registry.has_bom, text: it starts with a byte order mark}
      - when: registry_version != null && !(registry_version in constants.registry_versions)
        text: its version is {toJson(registry_version)}, and only {constants.registry_versions} are known
      - {when: shape_fault != null, value: shape_fault}
      - {when: written_global != null, value: 'misfit(registry.value, constants.global_shape)'}

  registry_is_usable: '!registry_is_absent && registry_fault == null'
  global_state: 'registry_is_usable ? written_global : null'
  registry_is_initialised: registry_is_usable && (registry_version == 1 || global_state.?initialized.orValue(false))
  listed_ids: global_state.?workspaceIds.orValue([])
  archived_ids: global_state.?archivedSessionIds.orValue([]).toSet()
  pending_id: global_state.?pendingMutation.?workspaceId.orValue(null)

  record_by_id:
    description: Without the record that DSH was in the middle of making or deleting, and removes at its next start.
    let:
      written: 'registry_is_usable ? registry.value.tables.?workspaces.orValue({}) : {}'
    value: 'pending_id in listed_ids ? written : written.without([pending_id])'

  records:
    description: The workspaces as the file has them, with their ids, in the order in which DSH shows them.
    for: listed_ids.intersect(record_by_id.keys()).union(record_by_id.keys())
    as: id
    value: "record_by_id[id].merge({'id': id})"

functions:
  place_of:
    description: The line of a field of a workspace's record.
    args: [workspace, field]
    value: locate(registry, ['tables', 'workspaces', workspace.id, field])

rules:
  - code: WS01
    name: registry-missing
    severity: info
    description: >-
      There is no registry yet, so no session counts as an orphan. Only some editions of DSH keep one, and they build it
      at their next start.
    modes: [default, list]
    when: registry_fault == null
    unless: registry_is_initialised
    subject: registry
    at: registry
    message: "the workspace registry {registry_is_absent ? 'does not exist' : 'is not initialised'}"
    fix: If a profile keeps it elsewhere, name it with --set registry_file=PATH.
    examples:
      flags:
        - files: {sessions/: null}
        - files: {storages/workspace.json: {unit: &unit {name: workspace, version: 2}, global: null, tables: {}}}
      passes:
        - {given: garden}
        - about: Version 1 has no global state.
          files: {storages/workspace.json: {unit: {name: workspace, version: 1}, tables: {}}}

  - code: WS02
    name: registry-unreadable
    severity: error
    description: The registry is not in the form that DSH writes. DSH fails to start, and nothing is healed from it.
    modes: [default, list]
    when: registry_fault != null
    subject: registry
    at: {path: registry.path, line: registry.error_line}
    message: 'the workspace registry cannot be used: {registry_fault}'
    fix: Stop DSH, and correct the file or move it aside. DSH then rebuilds the workspaces whose folders exist.
    examples:
      flags:
        - files: {storages/workspace.json: ''}
        - files: {storages/workspace.json: "\uFEFF{}"}
        - files: {storages/workspace.json: {unit: {name: workspace, version: 3}, tables: {}}}
        - files: {storages/workspace.json: {unit: *unit, tables: {workspaces: {w1: {path: /work/garden}}}}}
        - files: {storages/workspace.json: {unit: *unit, global: {initialized: true}, tables: {}}}
      passes:
        - {given: garden}
        - files: {storages/workspace.json: {unit: *unit, global: null, tables: {other: 1}, note: unknown keys load}}

  - code: WS03
    name: registry-inconsistent
    severity: error
    description: The registry contradicts itself, and DSH fails to start on it.
    modes: [default, list]
    fix: Stop DSH before you correct the file, or it will overwrite the edit.
    at: locate(registry, ['global', 'workspaceIds'])
    checks:
      - for: listed_ids.duplicates()
        subject: 'repeated {item}'
        message: workspaceIds names {item} more than once
      - for: listed_ids.except(record_by_id.keys())
        subject: 'unknown {item}'
        message: workspaceIds names {item}, which has no record
      - for: record_by_id.keys().except(listed_ids)
        when: global_state.?initialized.orValue(false)
        subject: 'unlisted {item}'
        message: workspace {record_by_id[item].title} ({item}) is not in workspaceIds
      - for: records.groupBy(record, record.path).values()
        as: holders
        when: size(holders) > 1
        subject: 'path {holders[0].path}'
        at: place_of(holders[1], 'path')
        message: '{size(holders)} workspaces have the path {holders[0].path}'
      - for: records.flatMap(record, record.sessionIds).duplicates()
        let:
          holders: records.filter(record, item in record.sessionIds)
        subject: 'session {item}'
        at: place_of(holders[0], 'sessionIds')
        message: session {item} is listed more than once, by {holders.map(record, record.title)}
      - when: pending_id in listed_ids
        subject: 'pending {pending_id}'
        at: locate(registry, ['global', 'pendingMutation'])
        message: pendingMutation names {pending_id}, which is still in workspaceIds
    examples:
      flags:
        - files:
            storages/workspace.json:
              unit: *unit
              global:
                initialized: true
                workspaceIds: [w1, w1, w3]
                pendingMutation: {operation: delete, workspaceId: w1}
              tables:
                workspaces:
                  w1: &record {path: /work/garden, title: garden, sessionIds: [s1], createdAt: '', updatedAt: ''}
                  w2: *record
          subjects: [repeated w1, unknown w3, unlisted w2, path /work/garden, session s1, pending w1]
      passes:
        - about: DSH removes the record that it was making.
          files:
            storages/workspace.json:
              unit: *unit
              global: {initialized: true, workspaceIds: [w1], pendingMutation: {operation: create, workspaceId: w2}}
              tables: {workspaces: {w1: *record, w2: *record}}
