# The registry. DSH keeps it in memory and overwrites any outside edit, so it is only ever read.

constants:
  registry_versions: [1, 2]

sources:
  registry:
    description: The file in which DSH keeps its workspaces.
    json: '{with_home(params.registry_file)}'
    outside: true

views:
  registry_is_absent:
    description: Whether there is no such file.
    value: '!registry.exists && registry.error == null'

  registry_version:
    description: The version that the registry claims, or null.
    value: registry.value.?unit.?version.orValue(null)

  written_global:
    description: The registry's `global`. Version 1 has none, and in version 2 it is null until DSH first starts.
    when: registry_version != 1
    value: registry.value.?global.orValue(null)

  schema_faults:
    description: What the registry's JSON Schema rejects. Version 1 is read as version 2 without its `global`.
    let:
      as_current: "registry.value.without(['global']).merge({'unit': registry.value.unit.merge({'version': 2})})"
    value: 'schemaErrors(registry_version == 1 ? as_current : registry.value, constants.registry_schema)'

  registry_fault:
    description: Why the registry cannot be used, or null.
    cases:
      - {when: registry_is_absent, value: null}
      - {when: registry.error != null, value: registry.error}
      - {when: registry.encoding != 'utf-8', text: 'it is {registry.encoding}, not UTF-8'}
      - {when: registry.has_bom, text: it starts with a byte order mark}
      - when: registry_version != null && !(registry_version in constants.registry_versions)
        text: its version is {toJson(registry_version)}, and only {constants.registry_versions} are known
      - when: schema_faults != []
        value: described_fault(schema_faults[0])

  registry_fault_place:
    description: The line of that fault.
    cases:
      - {when: registry.error == null && size(schema_faults) > 0, value: "locate(registry, schema_faults[0].path)"}
      - {value: {path: registry.path, line: registry.error_line}}

  registry_is_usable:
    description: Whether the registry exists, and its records can be relied on.
    value: '!registry_is_absent && registry_fault == null'

  global_state:
    description: The `global` of a usable registry, or null.
    value: 'registry_is_usable ? written_global : null'

  registry_is_initialised:
    description: Whether DSH has built its workspaces.
    value: registry_is_usable && (registry_version == 1 || global_state.?initialized.orValue(false))

  listed_ids:
    description: The ids of the workspaces, in the order in which DSH shows them.
    value: global_state.?workspaceIds.orValue([])

  archived_ids:
    description: The ids of the archived sessions, as a set.
    value: global_state.?archivedSessionIds.orValue([]).toSet()

  pending_id:
    description: The id of the workspace that DSH was making or deleting, or null.
    value: global_state.?pendingMutation.?workspaceId.orValue(null)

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

  listed_sessions:
    description: The id of each session in each workspace.
    select: records[].sessionIds[]

functions:
  described_fault:
    description: One of the schema's complaints, with the keys that lead to it.
    args: [fault]
    let:
      place: "fault.path == [] ? 'its top level' : '`' + fault.path.map(key, show(key)).join('.') + '`'"
    cases:
      - {when: fault.keyword == 'type', text: '{place} has the wrong type'}
      - {text: 'in {place}, {fault.message}'}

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
    unless: [registry_is_initialised, home_is_empty]
    subject: registry
    at: registry
    message: "the workspace registry {registry_is_absent ? 'does not exist' : 'is not initialised'}"
    fix: If a profile keeps it elsewhere, name it with --set registry_file=PATH.
    examples:
      flags:
        - {given: garden, files: {storages/workspace.json: null}}
        - files: {storages/workspace.json: {unit: &unit {name: workspace, version: 2}, global: null, tables: {}}}
      passes:
        - {given: garden}
        - about: Version 1 has no global state.
          files: {storages/workspace.json: {unit: {name: workspace, version: 1}, tables: {}}}

  - code: WS02
    name: registry-unreadable
    severity: error
    description: >-
      The registry is not in the form that DSH writes, so DSH fails to start. Nothing is healed from it, unless its only
      fault is to be of version 1.
    modes: [default, list]
    subject: registry
    fix: Stop DSH, and correct the file or move it aside. DSH then rebuilds the workspaces whose folders exist.
    checks:
      - when: registry_fault != null
        at: registry_fault_place
        message: 'the workspace registry cannot be used: {registry_fault}'
      - when: registry_fault == null && registry_version == 1
        at: locate(registry, ['unit', 'version'])
        message: the workspace registry is of version 1, which releases 0.1.0 to 0.2.1 of DSH refuse
    examples:
      flags:
        - files: {storages/workspace.json: ''}
        - files: {storages/workspace.json: "\uFEFF{}"}
        - files: {storages/workspace.json: {unit: {name: workspace, version: 3}, tables: {}}}
        - files: {storages/workspace.json: {unit: *unit, tables: {workspaces: {w1: {path: /work/garden}}}}}
        - files: {storages/workspace.json: {unit: *unit, global: {initialized: true}, tables: {}}}
        - files: {storages/workspace.json: {unit: {name: workspace, version: 1}, tables: {}}}
        - files:
            storages/workspace.json:
              {unit: *unit, global: {initialized: true, workspaceIds: [], pinnedSessionIds: null}, tables: {}}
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
      - for: listed_sessions.duplicates()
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
