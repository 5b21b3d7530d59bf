# PROJECT.md and config.json are shared. The roadmap, the state, the phases and the milestones belong either to the
# top level or to one workstream. A rule that reads any of those runs once for each workstream that is checked.

options:
  ws:
    type: string
    placeholder: NAME
    env: GSD_WORKSTREAM
    choices: workstreams_folder.folders
    description: Check this workstream instead of the active one.

modes:
  all_workstreams:
    description: Check the top level and every workstream, even if one is selected.
    rules: also

patterns:
  workstream_archive:
    description: The folder that GSD makes in milestones/ when it completes a workstream.
    regex: '^ws-(?<name>.+)-\d{4}-\d\d-\d\d(?:-\d+)?$'
    matches: ['ws-kiosk-2026-03-19']
    rejects: ['ws-kiosk']

sources:
  workstreams_folder:
    description: The folder that holds one folder for each workstream.
    entry: .planning/workstreams
  active_workstream_file:
    description: The file that names the selected workstream.
    text: .planning/active-workstream
  top_roadmap:
    description: The roadmap of the top level.
    entry: .planning/ROADMAP.md
  top_state:
    description: The STATE.md of the top level.
    markdown: .planning/STATE.md
  top_phases:
    description: The phases/ folder of the top level.
    entry: .planning/phases
  top_archive:
    description: The milestones/ folder of the top level.
    entry: .planning/milestones
  workstream_entries:
    description: The folder of each workstream.
    entry: .planning/workstreams/*/
    when: workstreams_folder.error == null
  workstream_states:
    description: The STATE.md of each workstream, checked or not.
    for: workstream_names
    as: name
    markdown: '{workstreams_folder.path}/{name}/STATE.md'

views:
  selected_workstream:
    description: The workstream that the flag, the variable or the file active-workstream names; or null.
    let:
      active: "active_workstream_file.readable ? active_workstream_file.text.trim() : ''"
    cases:
      - {when: options.ws != null, value: options.ws}
      - {when: [active != '', active in workstreams_folder.folders], value: active}

  completed_workstreams:
    description: The folders that are left of workstreams which GSD has archived, with their roadmap and state.
    let:
      archives: top_archive.folders.map(name, name.capture(patterns.workstream_archive))
    for: workstream_entries
    as: folder
    when: [folder.error == null, top_archive.error == null]
    unless:
      - "'ROADMAP.md' in folder.files || 'STATE.md' in folder.files"
      - archives.all(found, found == null || found.name != folder.name)

  workstream_names:
    description: The workstreams that are in use.
    value: workstreams_folder.folders.except(completed_workstreams.map(folder, folder.name))

  all_workstream_names:
    description: The same, after the empty name if the top level has work of its own, or is all there is.
    let:
      has_phases: top_phases.error != null || size(top_phases.folders) > 0
      top_is_in_use: size(workstream_names) == 0 || !is_missing(top_roadmap) || (top_state.exists && has_phases)
    value: "(top_is_in_use ? [''] : []) + workstream_names"

  checked_workstreams:
    description: The names of the workstreams to check. The empty name is the top level.
    value: 'selected_workstream == null || options.all_workstreams ? all_workstream_names : [selected_workstream]'

  in_workstream:
    description: The end of a message, which names the workstream if there is one.
    cases:
      - {when: workstream.name != '', text: ' (workstream {workstream.name})'}
      - {text: ''}

functions:
  says_finished:
    description: Whether the first status in a STATE.md is that of finished work.
    args: [file]
    let:
      field: contents(file).fields.find(each, each.label.lower() in params.status_titles)
      written: "status_of(file) != '' ? status_of(file) : field.?value.orValue('').lower()"
    value: written.replaceAll(patterns.decoration, '').replace('_', ' ').matches(patterns.finished_status)

scopes:
  workstream:
    description: The top level, or one folder of .planning/workstreams/.
    for: >-
      checked_workstreams.map(name, {
        'name': name,
        'path': name == '' ? planning.path : workstreams_folder.path.joinPath(name)
      })
    id: '{workstream.name}'

rules:
  - code: X041
    name: superseded-top-level
    severity: warning
    description: >-
      The work has moved into workstreams, but none is selected, so GSD reads the old STATE.md of the top level. The
      dates of the files decide which is old; without dates, the top level is old if its work is over or its
      directories are gone.
    let:
      top_date: front_text(top_state, 'last_updated')
      has_lost_its_phases: >-
        size(directories) == 0 && live_keys.exists(key, is_ticked(key) && !has_directory(key)) && !phases_are_private
      top_is_over: >-
        says_finished(top_state) || is_missing(top_roadmap) || has_lost_its_phases
        || (size(declared_phases) > 0 && declared_phases.all(phase, is_finished(phase.key) || !is_in_play(phase.key)))
      successors:
        for: workstream_states
        as: file
        let:
          date: front_text(file, 'last_updated')
        when: "date != '' && top_date != '' ? date > top_date : top_is_over && !says_finished(file)"
        value: file.parent.basename()
    when:
      - selected_workstream == null && top_state.exists
      - workstream.name == checked_workstreams[0]
      - size(successors) > 0
    subject: STATE.md
    message: No workstream is selected, so GSD reads the top level's STATE.md, though the work has moved to {successors}
    fix: Write the workstream's name into .planning/active-workstream, or archive the top level's files.
    at: top_state
    examples:
      flags:
        - files: {.planning/STATE.md: 'Status: Shipped', .planning/ROADMAP.md: '', .planning/workstreams/kiosk/: ''}
        - files:
            .planning/STATE.md: 'Status: Executing'
            .planning/ROADMAP.md: "- [x] Phase 1: Catalogue\n- [ ] Phase 2: Loans"
            .planning/workstreams/kiosk/STATE.md: 'Status: Executing'
        - about: The ticks show that the top level is over, whatever the language of its status.
          files:
            .planning/STATE.md: 'Status: Abgeschlossen'
            .planning/ROADMAP.md: '- [x] Phase 1: Katalog'
            .planning/workstreams/kiosk/STATE.md: 'Status: In Arbeit'
        - files:
            .planning/ROADMAP.md: '- [ ] Phase 1: Catalogue'
            .planning/STATE.md: "---\nlast_updated: 2026-01-02\n---"
            .planning/workstreams/kiosk/STATE.md: "---\nlast_updated: 2026-01-09\n---"
      passes:
        - files:
            .planning/STATE.md: 'Status: Shipped'
            .planning/workstreams/kiosk/STATE.md: 'Status: Executing'
            .planning/active-workstream: kiosk
        - about: The top level is still at work.
          files:
            .planning/ROADMAP.md: '- [ ] Phase 1: Catalogue'
            .planning/STATE.md: 'Status: Executing'
            .planning/workstreams/kiosk/STATE.md: 'Status: Executing'

  - code: X042
    name: completed-workstream-left
    severity: info
    description: GSD has archived a workstream, but its folder is still there. Nothing in that folder is checked.
    for: completed_workstreams
    as: folder
    unless: folder.name in checked_workstreams
    subject: '{folder.name}'
    message: The workstream {folder.name} is archived, but its folder is still there and was not checked
    fix: Move what is left in it to its archive in .planning/milestones/, and delete the folder.
    examples:
      flags:
        - files: {.planning/workstreams/kiosk/phases/: '', .planning/milestones/ws-kiosk-2026-01-09/: ''}
          subjects: [kiosk]
      passes:
        - about: Without an archive the files are missing, which is E003 and E004.
          files: {.planning/workstreams/kiosk/phases/: ''}
        - about: The name is in use again.
          files: {.planning/workstreams/kiosk/STATE.md: '', .planning/milestones/ws-kiosk-2026-01-09/: ''}

  - code: X043
    name: unchecked-workstreams
    severity: info
    description: >-
      One workstream is selected, so the verdict says nothing of the others. An agent's session may have selected
      another one for itself, which leaves no trace in the project.
    modes: [default, consistency, plans]
    let:
      left_out: "all_workstream_names.except(checked_workstreams).map(name, name == '' ? 'the top level' : name)"
    when: [workstreams_folder.error == null, size(left_out) > 0]
    subject: workstreams
    message: 'Only the workstream {selected_workstream} was checked. Left out: {left_out}'
    fix: Run with --all-workstreams to check them too.
    at: workstreams_folder
    items: left_out
    examples:
      flags:
        - {given: two_workstreams, files: {.planning/active-workstream: kiosk}}
        - {options: {ws: kiosk}, files: {.planning/workstreams/kiosk/: '', .planning/ROADMAP.md: ''}}
      passes:
        - {about: 'With none selected, all are checked.', given: two_workstreams}
        - {given: two_workstreams, options: {ws: kiosk, all_workstreams: true}}

fixtures:
  two_workstreams:
    files: {.planning/workstreams/desk/: '', .planning/workstreams/kiosk/: ''}
