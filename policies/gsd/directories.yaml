# The directories in phases/: their names, and whether they match the roadmap.

patterns:
  # 03-loans, 02.1-fines, SL-104A-holds
  directory_name: '^(?&project_code)?\d{2,}(?:-\d+)*(?&id_ending)-[\w-]+$'
  # A phase that was closed without a directory of its own.
  quick_task: '(?i)quick task'

functions:
  gaps_in:
    description: The neighbours among some numbers that have others missing between them.
    args: [numbers]
    for: numbers.distinct().sort().pairs()
    as: pair
    when: pair[1] - pair[0] > 1
    value: {before: 'pair[0]', after: 'pair[1]'}

rules:
  - code: W005
    name: misnamed-phase-directory
    severity: warning
    description: A phase directory is not named like 03-loans, so GSD may not find it or may sort it wrongly.
    for: directories
    as: directory
    unless:
      - directory.name.matches(patterns.directory_name)
      - directory.key != null && is_sentinel(directory.key)
      - names_are_free
    subject: '{directory.name}'
    message: The directory {directory.name} is not named like 03-short-title{in_workstream}
    fix: Rename it to a number of two or more digits, a hyphen, and a title of ASCII letters, digits, - and _.
    examples:
      flags:
        - files: {.planning/phases/3-loans/: '', .planning/phases/fines/: '', .planning/phases/05-café/: ''}
          subjects: [3-loans, fines, 05-café]
      passes:
        - files: {.planning/phases/SL-104a.1-holds/: '', .planning/phases/0-draft/: '', .planning/phases/notes.md: ''}
        - files: {.planning/phases/fines/: '', .planning/config.json: {phase_naming: custom}}

  - code: W006
    name: phase-without-directory
    severity: warning
    description: >-
      The roadmap has a phase whose work should be on disk, but it has no directory, in use or archived. A phase that
      is still to come, was dropped or has shipped needs none.
    modes: [default, consistency]
    for: declared_phases
    as: phase
    unless:
      - has_directory(phase.key)
      - is_sentinel(phase.key)
      - is_unticked(phase.key)
      - is_retired(phase.key)
      - is_shipped(phase.key)
      - is_upcoming(phase.key)
      - rows_of(phase.key).exists(row, row.progress == 'waiting')
      - declarations_of(phase.key).exists(declaration, declaration.text.matches(patterns.quick_task))
    subject: '{phase.key}'
    message: Phase {phase.key} is in the roadmap but has no directory{in_workstream}
    fix: 'Restore its directory, or give it an empty box if it has not begun: "- [ ] Phase {phase.key}: Title".'
    examples:
      flags:
        - files:
            .planning/phases/02-loans/: ''
            .planning/ROADMAP.md: |
              - [x] Phase 1: Catalogue
              ### Phase 2: Loans
              ### Phase 2.1: Fines
          subjects: ['1', '2.1']
        - about: An old phase 1 does not excuse the phase 1 of an open milestone.
          files:
            .planning/milestones/v1.0-ROADMAP.md: '### Phase 1: Catalogue'
            .planning/ROADMAP.md: "## 🚧 v2.0\n- [x] Phase 1: Kiosk"
      passes:
        - files:
            .planning/milestones/v0.9-phases/01-catalogue/: ''
            .planning/ROADMAP.md: |
              - [x] Phase 1: Catalogue
              <details><summary>v1.0 Lending - SHIPPED</summary>
              - [x] Phase 2: Loans
              </details>
              - [x] Phase 3: Covers (quick task 12)
              - [ ] Phase 4: Fines
              ### ~~Phase 5: Fax orders~~
              ### Phase 6: Holds
              Plans: TBD

  - code: W007
    name: phase-not-in-roadmap
    severity: warning
    description: A phase directory is in neither the roadmap nor a snapshot of it, so GSD overlooks its work.
    modes: [default, consistency]
    for: numbered_directories
    as: directory
    when: roadmap_file.readable
    unless:
      - is_listed(directory.key)
      # A range names no phase and may cover unrelated work, so it vouches only for a directory with a plan.
      - "'shipped' in covering_marks(directory.key) && size(plans_of(directory)) > 0"
    subject: '{directory.key}'
    message: The directory {directory.name} is for phase {directory.key}, which is not in the roadmap{in_workstream}
    fix: Add the phase to ROADMAP.md, or move the directory to its milestone's archive.
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: '- ✅ v1.0 Lending - Phases 1-3'
            .planning/phases/02-loans/: ''
            .planning/phases/09-search/09-01-PLAN.md: ''
          subjects: [2, 9]
      passes:
        - files:
            .planning/ROADMAP.md: "- ✅ v1.0 Lending - Phases 1-3\n### 🚧 Phase 5 — Holds"
            .planning/milestones/v1.1-ROADMAP.md: '### Phase 4: Fines'
            .planning/phases/02.1-renewals/02.1-01-PLAN.md: ''
            .planning/phases/04-fines/: ''
            .planning/phases/05-24-hour-holds/: ''
            .planning/phases/999.1-ideas/: ''

  - code: W023
    name: duplicate-phase-directory
    severity: warning
    description: Several directories have one phase number. GSD takes the first and overlooks the plans in the others.
    for: numbered_directories.groupBy(directory, directory.key).values()
    as: namesakes
    let:
      key: namesakes[0].key
    when: size(namesakes) > 1
    subject: '{key}'
    message: 'Phase {key} has {size(namesakes)} directories: {namesakes.map(each, each.name)}{in_workstream}'
    fix: Merge them, renumber one, or move the older one to its milestone's archive.
    at: namesakes[0]
    examples:
      flags:
        - files: {.planning/phases/03-fines/: '', .planning/phases/003-holds/: ''}
          subjects: [3]
      passes:
        - files: {.planning/phases/03-fines/: '', .planning/phases/03A-holds/: '', .planning/phases/03.1-fees/: ''}

  - code: C001
    name: gap-in-phase-numbers
    severity: warning
    description: The numbers of the phase directories skip a value, which often means that one was lost.
    modes: [consistency]
    let:
      main_phases: numbered_directories.filter(each, !each.key.contains('.') && !each.key.contains('-'))
      by_number: main_phases.indexBy(each, first_number(each.key))
    for: gaps_in(by_number.keys())
    as: gap
    unless: names_are_free
    subject: '{gap.before}-{gap.after}'
    message: The phase directories have a gap in their numbers, {gap.before}-{gap.after}{in_workstream}
    fix: Restore the missing directories, or renumber the later phases.
    at: by_number[gap.after]
    examples:
      flags:
        - files: {.planning/phases/01-catalogue/: '', .planning/phases/02.1-fees/: '', .planning/phases/03-fines/: ''}
          subjects: [1-3]
      passes:
        - files: {.planning/phases/07-loans/: '', .planning/phases/08A-fines/: '', .planning/phases/999-ideas/: ''}
