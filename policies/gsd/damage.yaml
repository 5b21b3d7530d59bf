# Files that are there but damaged. Each rule has one check for the files at the top of .planning/, which runs once,
# and one for the files of each workstream that is checked.

constants:
  core_files: [PROJECT.md, ROADMAP.md, STATE.md]
  conflict: {start: '<<<<<<< ', middle: '=======', end: '>>>>>>> '}

sources:
  workstream_files:
    description: The Markdown files at the top of the workstream. None for the top level.
    markdown: '{workstream.path}/*.md'
    when: workstream.name != ''
  workstream_folders:
    description: The folders phases/ and milestones/, in that order.
    entry: ['{workstream.path}/phases', '{workstream.path}/milestones']

views:
  roadmap_is_lost:
    description: Whether the roadmap has only headings, although there are phases that it should have.
    value: is_outline(roadmap_file) && size(unaccounted_directories) > 0
  current_files:
    description: The Markdown files of the phases that are present work.
    value: >-
      directories.filter(directory, is_current_work(directory))
        .flatMap(directory, files_in(directory.path) + files_in(directory.path + '/plans'))
  current_paths:
    description: The paths of those files, as a set.
    value: current_files.map(file, file.path).toSet()
  working_files:
    description: The Markdown files in use, other than those at the top of .planning/.
    value: workstream_files + phase_files

functions:
  planning_path:
    description: A file's path from .planning/.
    args: [file]
    value: file.path.drop(size('.planning/'))

  is_unusable:
    description: Whether nothing of a file can be trusted, since it is out of reach or has NUL bytes among its text.
    args: [file]
    value: file.error != null && (!file.readable || (file.text.contains('\x00') && !is_emptied(file)))

  has_own_rule:
    description: Whether X040 or X048 reports a file at the top of .planning/ or of a workstream.
    args: [file]
    value: >-
      (file.name in constants.core_files && is_unusable(file))
      || (file.name in constants.core_files + ['REQUIREMENTS.md'] && is_emptied(file))

  conflict_in:
    description: The line that opens a merge conflict outside fenced code, or null.
    args: [file]
    let:
      lines: file.lines.filter(line, line.kind != 'code')
      start: lines.find(line, line.text.startsWith(constants.conflict.start))
      middle: lines.find(line, line.line > start.line && line.text.trim() == constants.conflict.middle)
      end: lines.find(line, line.line > middle.line && line.text.startsWith(constants.conflict.end))
    when:
      - file.readable && file.text.contains(constants.conflict.start)
      - start != null && middle != null && end != null
    value: start

rules:
  - code: U001
    name: unreadable-file
    severity: warning
    description: >-
      A planning file or folder cannot be read, or a file is not valid text. The other rules go on without it, or with
      as much of it as can be decoded, so they may miss something.
    modes: [default, consistency, plans]
    as: file
    when: file.error != null
    subject: '{planning_path(file)}'
    message: '{planning_path(file)} cannot be read: {file.error}'
    fix: Make it readable, and save text as UTF-8. For a link that leaves the project, use --allow-path.
    checks:
      - for: top_files + [project_file, active_workstream_file, workstreams_folder]
        unless: has_own_rule(file)
      - for: >-
          working_files + snapshots + [roadmap_file, state_file, requirements_file, milestones_file]
          + (workstream.name == '' ? [] : top_snapshots) + workstream_folders + directory_entries + plans_folders
        unless:
          - top_files.exists(other, other.path == file.path)
          - file.path in [roadmap_file.path, state_file.path, requirements_file.path] && has_own_rule(file)
    examples:
      flags:
        - about: '"café" as Windows-1252 saves it.'
          files: {.planning/STATE.md: {base64: Y2Fm6Q==}, .planning/phases/02-loans/02-01-PLAN.md: {base64: Y2Fm6Q==}}
          subjects: [STATE.md, phases/02-loans/02-01-PLAN.md]
        - files: {.planning/workstreams/kiosk/REQUIREMENTS.md/: ''}
          subjects: [workstreams/kiosk/REQUIREMENTS.md]
      passes:
        - {about: That is X048., files: {.planning/ROADMAP.md/: ''}}
        - about: '"café" as UTF-16.'
          files: {.planning/STATE.md: {base64: //5jAGEAZgDpAA==}}

  - code: X001
    name: merge-conflict
    severity: warning
    description: A file still holds both sides of a merge, and GSD will read whichever comes first.
    as: file
    let:
      conflict: conflict_in(file)
    when: conflict != null
    subject: '{planning_path(file)}'
    message: '{planning_path(file)} has an unresolved merge conflict'
    fix: Keep the side that is right, and delete the markers.
    at: conflict
    checks:
      - for: top_files
      - for: working_files
    examples:
      flags:
        - files: {.planning/workstreams/kiosk/STATE.md: "<<<<<<< HEAD\nPhase: 2\n=======\nPhase: 3\n>>>>>>> fines"}
          subjects: [workstreams/kiosk/STATE.md]
        - about: A marker in the front matter counts.
          files: {.planning/STATE.md: "---\n<<<<<<< HEAD\nstatus: done\n=======\n>>>>>>> fines\n---"}
      passes:
        - files: {.planning/STATE.md: "```\n<<<<<<< HEAD\nPhase: 2\n=======\nPhase: 3\n>>>>>>> fines\n```"}

  - code: X040
    name: emptied-file
    severity: warning
    description: >-
      A file that GSD relies on is there but holds nothing, or only its headings, as happens when a write fails. An
      empty summary even counts as finished work.
    modes: [default, consistency, plans]
    as: file
    subject: '{planning_path(file)}'
    message: "{planning_path(file)} {is_emptied(file) ? 'is empty' : 'has nothing but headings'}"
    fix: Restore it from version control, or delete it and have GSD write it again.
    checks:
      - {for: '[project_file]', when: is_emptied(file)}
      - {for: '[state_file]', when: is_emptied(file) || is_outline(file), repair: regenerateState}
      - {for: '[roadmap_file]', when: is_emptied(file) || roadmap_is_lost}
      - {for: '[requirements_file]', when: is_emptied(file) || (is_outline(file) && size(cited_requirements) > 0)}
      # With snapshots, an empty MILESTONES.md is W018.
      - {for: '[milestones_file]', when: [size(snapshots) == 0, is_emptied(file)]}
      - for: current_files
        when: [is_emptied(file), type_of(file) in params.files_with_front_matter]
    examples:
      flags:
        - files: {.planning/PROJECT.md: '', .planning/ROADMAP.md: "\uFEFF \r\n", .planning/STATE.md: "\0\0\0"}
          subjects: [PROJECT.md, ROADMAP.md, STATE.md]
        - files: {.planning/workstreams/kiosk/phases/02-loans/02-01-SUMMARY.md: "\n"}
          subjects: [workstreams/kiosk/phases/02-loans/02-01-SUMMARY.md]
        - files:
            .planning/PROJECT.md: "---\n---"
            .planning/ROADMAP.md: '# Roadmap'
            .planning/STATE.md: '# Stand'
            .planning/MILESTONES.md: undefined
            .planning/phases/02-loans/: ''
          subjects: [PROJECT.md, ROADMAP.md, STATE.md, MILESTONES.md]
        - files:
            .planning/ROADMAP.md: "### Phase 2: Loans\n**Requirements**: LOAN-01"
            .planning/REQUIREMENTS.md: "# Requirements\n## Traceability"
      passes:
        - {about: Nothing shows that it ever held more., files: {.planning/ROADMAP.md: '# Roadmap'}}
        - files: {.planning/STATE.md: 'Phase: 1', .planning/BACKLOG.md: '', .planning/phases/02-loans/NOTES.md: ''}

  - code: X048
    name: unreadable-core-file
    severity: error
    description: PROJECT.md, ROADMAP.md or STATE.md cannot be read, or is not text. That is as bad as its being missing.
    modes: [default, consistency, plans]
    as: file
    when: is_unusable(file)
    subject: '{planning_path(file)}'
    message: '{planning_path(file)} cannot be read: {file.error}'
    fix: Make it readable, or restore it from version control. For a link that leaves the project, use --allow-path.
    checks:
      - for: '[project_file]'
      - for: '[roadmap_file, state_file]'
    examples:
      flags:
        - files: {.planning/ROADMAP.md/: '', .planning/STATE.md: "Phase: 2\0\0"}
          links: {.planning/PROJECT.md: PROJECT.md}
          subjects: [PROJECT.md, ROADMAP.md, STATE.md]
      passes:
        - {about: One byte of another encoding is U001., files: {.planning/STATE.md: {base64: Y2Fm6Q==}}}
