# The directories in phases/: their names, and whether they match the roadmap.

patterns:
  directory_name:
    description: An id with two digits or more, a hyphen, and a title in any script with no spaces or ASCII symbols.
    regex: '^(?&project_code)?\d{2,}(?:-\d+)*(?&id_ending)-[\w.\u00A1-\uD7FF\uE000-\U0010FFFF-]+$'
    matches: [03-loans, 02.1-fines, SL-104A-holds, 04-Rückgabe, 05-予約, 06-v2.1-import]
    rejects: [3-loans, loans, '03', 03-late fees, 03-fines**]
  name_gap:
    description: What stands between the words of a directory's name, once it is tidied to one hyphen.
    regex: '(?:[^\p{L}\p{M}\p{N}.]|\.(?!\d))+'
  single_digit:
    description: A first number that lacks its leading zero.
    regex: '^(?=\d(?!\d))'
  outer_hyphens:
    description: Hyphens at either end of a name.
    regex: '^-+|-+$'
  bracket_prefix:
    description: The SL.02- that starts a directory's name under the bracket convention.
    regex: '^(?&bracket_code)-'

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
    let:
      folder: directory_entries.find(each, each.path == directory.path)
    unless:
      - >-
        (ids_have_brackets ? directory.name.replaceAll(patterns.bracket_prefix, '') : directory.name)
          .matches(patterns.directory_name)
      - directory.key != null && is_sentinel(directory.key)
      - names_are_free
      - directory.name.startsWith('.')
      # A folder of phase directories is an archive of the owner's making.
      - directory.key == null && folder.error == null && folder.folders.exists(name, short_key_of(name) != null)
    subject: '{directory.name}'
    message: The directory {directory.name} is not named like 03-short-title{in_workstream}
    fix: Rename it to a number of two or more digits, a hyphen, and a title without spaces or symbols.
    repair: renamePhaseDirectory
    examples:
      flags:
        - files: {.planning/phases/3-loans/: '', .planning/phases/fines/: '', .planning/phases/05-late fees/: ''}
          subjects: [3-loans, fines, 05-late fees]
          repaired: {.planning/phases/03-loans/: null, .planning/phases/05-late-fees/: null}
        - {about: GSD reads brackets only if the config says so., files: {.planning/phases/SL.02-01-loans/: ''}}
      passes:
        - files: {.planning/phases/05-café/: '', .planning/phases/06-возврат/: '', .planning/phases/old/01-shelves/: ''}
        - files: {.planning/phases/SL.02-01-loans/: '', .planning/config.json: {phase_id_convention: bracket}}
        - files: {.planning/phases/SL-104a.1-holds/: '', .planning/phases/0-draft/: '', .planning/phases/notes.md: ''}
        - files: {.planning/phases/fines/: '', .planning/config.json: {phase_naming: custom}}

  - code: W006
    name: phase-without-directory
    severity: warning
    description: >-
      The roadmap has a phase whose work should be on disk, but it has no directory, in use or archived. A phase that
      is still to come, was dropped, has shipped or was done without plans needs none.
    modes: [default, consistency]
    for: declared_phases
    as: phase
    let:
      at_top:
        when: [workstream.name != '', top_phases.error == null]
        value: >-
          top_phases.folders.find(name, short_key_of(name) == phase.key && has_title({'name': name}, phase.text))
    unless:
      - has_directory(phase.key)
      - is_sentinel(phase.key)
      - is_unticked(phase.key)
      - is_retired(phase.key)
      - is_shipped(phase.key)
      - is_upcoming(phase.key)
      - rows_of(phase.key).exists(row, row.progress == 'waiting')
      - declarations_of(phase.key).exists(declaration, declaration.text.matches(patterns.quick_task))
      - is_not_begun(phase.key)
      - had_no_plans(phase.key)
      - is_in_finished_milestone(phase)
      - declarations_of(phase.key).all(each, is_in_earlier_milestone(each))
      - phases_are_private
      - is_kept_elsewhere(phase.key)
    subject: '{phase.key}'
    message: >-
      Phase {phase.key} is in the roadmap but has no directory{in_workstream}{at_top == null ? ''
      : '; it may be the ' + at_top + ' of the top level'}
    fix: 'Restore its directory, or give it an empty box if it has not begun: "- [ ] Phase {phase.key}: Title".'
    waits: true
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
        - about: A quick task of the same number is not its directory.
          files:
            .planning/ROADMAP.md: "- [x] Phase 1: Catalogue\n### Phase 1: Catalogue\n**Plans:** 2 plans"
            .planning/quick/001-fix-typo/001-PLAN.md: ''
      passes:
        - files: {.planning/ROADMAP.md: "- [x] Phase 1: Katalog\n### Phase 1: Katalog\n**Pläne:** keine"}
        - files: {.planning/ROADMAP.md: '- [x] Phase 1: Catalogue (done by hand)'}
        - files: {.planning/ROADMAP.md: '- [x] Phase 1: Catalogue', .gitignore: .planning/phases/}
        - files: {.planning/ROADMAP.md: "## 🚧 v1.1\n- [x] Phase 1: Kiosk", .planning/STATE.md: 'Milestone: v2.0'}
        - about: Phase 3 was just added, and phase 2 is not over.
          given: half_done_loans
          files: {.planning/ROADMAP.md: "### Phase 2: Loans\n### Phase 3: Fines"}
        - files:
            .planning/ROADMAP.md: "## Phase 1: Catalogue\n## Phase 2: Prêts"
            .planning/STATE.md: "Phase: 1 sur 2\nStatus: Prêt à planifier"
        - files: {.planning/ROADMAP.md: '- [x] Phase 1: Catalogue', .planning/attic/2025/01-shelves/01-01-PLAN.md: ''}
        - files:
            .planning/ROADMAP.md: "<details><summary>v1 Regale - fertig</summary>\n- [x] Phase 1: Katalog\n</details>"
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
    for: 'has_content(roadmap_file) && !roadmap_is_lost ? unaccounted_directories : []'
    as: directory
    let:
      filing: filing_for(directory)
      covering: milestones_covering(directory.key)
      whose:
        cases:
          - {when: 'filing != null && filing.is_taken', text: '; it is in the archive of {filing.milestone} too'}
          - {when: filing != null, text: '; it seems to have shipped with {filing.milestone}'}
          - {when: size(covering) > 0, text: '; its number is in the range of {covering}'}
          - {when: stated_version != null, text: ' of {stated_version} or of an earlier milestone'}
          - {text: ''}
    subject: '{directory.key}'
    message: >-
      The directory {directory.name} is for phase {directory.key}, which is not in the roadmap{whose}{in_workstream}
    fix: Add the phase to ROADMAP.md, or move the directory to its milestone's archive.
    waits: true
    repair: [archivePhase, archivePhaseAnyway, archiveByDate]
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: '- ✅ v1.0 Lending - Phases 1-3'
            .planning/phases/02-loans/: ''
            .planning/phases/09-search/09-01-PLAN.md: ''
          subjects: [2, 9]
          repaired: {.planning/milestones/v1.0-phases/02-loans/: null}
        - about: Phase 2 is finished and older than the open milestone. Phase 9 may be work that the roadmap forgot.
          files:
            .planning/MILESTONES.md: '## v1.0 Shelves'
            .planning/ROADMAP.md: '- [ ] Phase 5: Holds'
            .planning/phases/02-loans/SUMMARY.md: Lent.
            .planning/phases/09-search/SUMMARY.md: Found.
          subjects: [2, 9]
          repaired:
            .planning/milestones/archived-20260115-phases/02-loans/SUMMARY.md: Lent.
            .planning/phases/09-search/SUMMARY.md: Found.
        - about: The top level's snapshot has the number, but for other work.
          files:
            .planning/milestones/v1.0-ROADMAP.md: '### Phase 1: Catalogue'
            .planning/workstreams/kiosk/ROADMAP.md: '### Phase 2: Receipts'
            .planning/workstreams/kiosk/phases/01-screen/: ''
      passes:
        - files:
            .planning/milestones/v1.0-ROADMAP.md: '### Phase 1: Touch Screen'
            .planning/workstreams/kiosk/ROADMAP.md: '### Phase 2: Receipts'
            .planning/workstreams/kiosk/phases/01-screen/: ''
        - files:
            .planning/ROADMAP.md: '### Phase 3: Fines'
            .planning/STATE.md: "- [x] Phase 1: Shelves\n\n| Nr | Titel | Stand |\n|-|-|-|\n| 2 | Ausleihe | ✅ Fertig |"
            .planning/phases/01-shelves/: ''
            .planning/MILESTONES.md: "## v1.0 Desk\nPhase 4 (Holds) came last."
            .planning/phases/02-ausleihe/: ''
            .planning/phases/04-holds/: ''
        - about: The snapshot's front matter was never closed.
          files:
            .planning/milestones/v1.0-ROADMAP.md: "---\nstatus: shipped\n\n# v1.0\n### Phase 1: Shelves\n\n---"
            .planning/ROADMAP.md: '1. [ ] **Phase 2: Loans**'
            .planning/phases/01-shelves/: ''
            .planning/phases/02-loans/: ''
        - given: executed_loans
          files:
            .planning/ROADMAP.md: '### Phase 3: Fines'
            .planning/STATE.md: "| Milestone | Phases | Shipped |\n|-|-|-|\n| v1.0 | 1-2 | 2026-01-10 |"
        - files: {.planning/ROADMAP.md: "| Status | Phase |\n|-|-|\n| Done | 1 |", .planning/phases/01-shelves/: ''}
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
    let:
      groups: numbered_directories.groupBy(each, each.key).values().filter(group, size(group) > 1)
      key: directory.key
      namesakes: directories_by_key[key]
    # Of each group, one that can be archived stands for all.
    for: groups.map(group, group.filter(each, can_be_filed(each)).first().orValue(group[0]))
    as: directory
    subject: '{key}'
    message: 'Phase {key} has {size(namesakes)} directories: {namesakes.map(each, each.name)}{in_workstream}'
    fix: Merge them, renumber one, or move the older one to its milestone's archive.
    at: namesakes[0]
    items: namesakes.map(each, each.name)
    repair: [archivePhase, archivePhaseAnyway, dropEmptyTwin]
    examples:
      flags:
        - files: {.planning/phases/03-fines/: '', .planning/phases/003-holds/: ''}
          subjects: [3]
        - about: The phase was renamed, and its first directory never used.
          given: half_done_loans
          files: {.planning/ROADMAP.md: '### Phase 2: Loans', .planning/phases/02-lending/.gitkeep: ''}
          repaired: {.planning/phases/02-lending/.gitkeep: null, .planning/phases/02-loans/02-01-PLAN.md: ''}
        - about: One of the two shipped with an earlier milestone.
          given: shipped_catalogue
          files: {.planning/ROADMAP.md: "## 🚧 v2.0\n- [ ] Phase 1: Kiosk", .planning/phases/01-kiosk/: ''}
          repaired:
            .planning/milestones/v1.0-phases/01-catalogue/01-01-SUMMARY.md: Done.
            .planning/phases/01-kiosk/: null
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

repairs:
  dropEmptyTwin:
    description: Delete the empty directories of a phase, if another has its title and its files.
    safety: safe
    as: directory
    let:
      twins: directory_entries.filter(folder, directories_by_key[directory.key].exists(each, each.name == folder.name))
      titled: twins.filter(folder, live_declarations_of(directory.key).exists(each, has_title(folder, each.text)))
      in_use: titled.filter(folder, size(files_in(folder.path)) > 0)
      empty:
        for: twins
        as: folder
        when:
          - folder.error == null && !folder.is_link && size(folder.folders) == 0
          - folder.files.isSubsetOf(['.gitkeep'])
        unless: folder.name in mentioned_directories
    when: [size(in_use) > 0, size(empty) > 0, '!is_ambiguous(directory.key)']
    detail: '{empty.map(folder, folder.name)}'
    steps:
      - {discard: '{folder.path}', for: empty, as: folder}

  renamePhaseDirectory:
    description: Pad a directory's number, and join its words with hyphens. Other files may have paths to it.
    safety: unsafe
    as: directory
    let:
      joined: directory.name.replaceAll(patterns.name_gap, '-').replaceAll(patterns.outer_hyphens, '')
      new_name: joined.replaceAll(patterns.single_digit, '0')
    when: [directory.key != null, new_name.matches(patterns.directory_name)]
    unless: directories.exists(other, other.name == new_name)
    detail: '{directory.name} is now {new_name}'
    steps:
      - {move: '{directory.path}', to: '{directory.path.dirname()}/{new_name}'}
