# PROJECT.md and config.json are shared. The roadmap, the state, the phases and the milestones belong either to the
# top level or to one workstream. A rule that reads any of those runs once for each workstream that is checked.

options:
  ws:
    type: string
    placeholder: NAME
    env: GSD_WORKSTREAM
    choices: workstreams_folder.folders
    description: Check this workstream instead of the active one.

sources:
  workstreams_folder: {entry: .planning/workstreams}
  active_workstream_file: {text: .planning/active-workstream}
  top_roadmap: {entry: .planning/ROADMAP.md}

views:
  checked_workstreams:
    description: The names of the workstreams to check. The empty name is the top level.
    let:
      existing: workstreams_folder.folders
      active: "active_workstream_file.readable ? active_workstream_file.text.trim() : ''"
    cases:
      - {when: options.ws != null, value: [options.ws]}
      - {when: [active != '', active in existing], value: [active]}
      - {when: ['!top_roadmap.exists', size(existing) > 0], value: existing}
      - {value: "['']"}

  in_workstream:
    description: The end of a message, which names the workstream if there is one.
    cases:
      - {when: workstream.name != '', text: ' (workstream {workstream.name})'}
      - {text: ''}

scopes:
  workstream:
    description: The top level, or one folder of .planning/workstreams/.
    for: >-
      checked_workstreams.map(name, {
        'name': name,
        'path': name == '' ? planning.path : workstreams_folder.path.joinPath(name)
      })
    id: '{workstream.name}'
