# Files that are there but damaged. Each rule has one check for the files at the top of .planning/, which runs once,
# and one for the files of each workstream that is checked.

params:
  files_with_front_matter:
    default: [STATE.md, PLAN.md, SUMMARY.md, VERIFICATION.md]
    items: string
    description: The files whose front matter GSD reads. PLAN.md stands for 02-01-PLAN.md too.

constants:
  conflict: {start: '<<<<<<< ', middle: '=======', end: '>>>>>>> '}

sources:
  workstream_files: {markdown: '{workstream.path}/*.md', when: workstream.name != ''}
  workstream_folders: {entry: ['{workstream.path}/phases', '{workstream.path}/milestones']}

views:
  working_files:
    description: The Markdown files in use, other than those at the top of .planning/.
    value: workstream_files + phase_files

functions:
  planning_path:
    description: A file's path from .planning/.
    args: [file]
    value: file.path.drop(size('.planning/'))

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
    modes: [default, consistency]
    as: file
    when: file.error != null
    subject: '{planning_path(file)}'
    message: '{planning_path(file)} cannot be read: {file.error}'
    fix: Make it readable, and save text as UTF-8. For a link that leaves the project, use --allow-path.
    checks:
      - for: top_files + [project_file, active_workstream_file, workstreams_folder]
      - for: >-
          working_files + snapshots + [roadmap_file, state_file]
          + workstream_folders + directory_entries + plans_folders
        unless: top_files.exists(other, other.path == file.path)
    examples:
      flags:
        - about: '"café" as Windows-1252 saves it.'
          files: {.planning/STATE.md: {base64: Y2Fm6Q==}, .planning/phases/02-loans/02-01-PLAN.md: {base64: Y2Fm6Q==}}
          subjects: [STATE.md, phases/02-loans/02-01-PLAN.md]
        - files: {.planning/ROADMAP.md/: ''}
          subjects: [ROADMAP.md]
      passes:
        - about: '"café" as UTF-16.'
          files: {.planning/STATE.md: {base64: //5jAGEAZgDpAA==}}

  - code: X001
    name: merge-conflict
    severity: info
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

  - code: X014
    name: unreadable-frontmatter
    severity: info
    description: GSD cannot read a file's front matter, so it misses the status, wave or dependencies written there.
    as: file
    when:
      - type_of(file) in params.files_with_front_matter
      - file.readable
      - file.front_matter_error != null
    unless: conflict_in(file) != null
    subject: '{planning_path(file)}'
    message: 'The front matter of {planning_path(file)} cannot be read: {file.front_matter_error.message}'
    fix: Keep one block between two --- lines, and quote any value that has a colon or starts with a symbol.
    at: file.front_matter_error
    checks:
      - for: top_files
      - for: working_files
    examples:
      flags:
        - files:
            .planning/STATE.md: "---\nstatus: executing\n\n# State"
            .planning/phases/02-loans/02-01-PLAN.md: "---\ngoal: Loans: the desk\n---"
          subjects: [STATE.md, phases/02-loans/02-01-PLAN.md]
      passes:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\ngoal: 'Loans: the desk'\n---"
            .planning/phases/02-loans/02-CONTEXT.md: "---\ngoal: Loans: the desk\n---"
