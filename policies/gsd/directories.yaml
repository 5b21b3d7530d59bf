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
  quick_task:
    description: A phase that was closed without a directory of its own.
    regex: '(?i)quick task'
  without_plans:
    description: Words which say that a phase was done without plans.
    regex: >-
      (?ix) (?<![\w/.]) (?:no|without(?:\s+an?y?)?|zero|0|0/0|sans|aucun|ohne|keine|sin|sem) \s+
      (?:(?:formal|gsd|separate|phase)\s+)? (?:(?&plans_noun)|directory) (?![A-Za-z])
      | (?<![A-Za-z]) (?:done|completed|delivered|executed|implemented|built) \s+
      (?:by\s+hand|manually|inline|directly|ad.hoc|outside|before\s+gsd) \b
      | \b (?:pre-gsd|never\s+planned) \b | (?:无|没有)计划 | ^-\s(?:none|n/a)\.?$
    matches: ['(no plans)', '0/0 plans complete', 'Done by hand in March', 'Shipped without a plan', Fait sans plan]
    rejects: [10 plans, 0/3 plans]
  plans_field:
    description: The line under a phase's heading that counts its plans, in any of several languages.
    regex: '(?i)^(?:(?&plans_noun))\s*[:：]\s*(?<count>\S.*)'
  some_plans:
    description: A value of that line which has plans or leaves them open. Any other, such as "keine", says "none".
    regex: >-
      (?ix) ^(?:0/)?0*[1-9] | [1-9]\d*\s*plans?\b | PLAN\.md | \bTBD\b
      | ^(?:one|two|three|four|five|six|deux|trois|zwei|drei|dos|tres|see|complete)\b
    matches: [2 plans, 0/3 plans executed, TBD, two]
    rejects: ['none, done by hand', N/A, '0', aucun]
  phases_ignored:
    description: A line of a .gitignore that leaves the phase directories out of a clone.
    regex: '(?m)^/?(?:\*\*/)?\.planning/(?:\*\*/)?phases(?:/\*{0,2})?[ \t]*$'
    matches: [.planning/phases/, '/.planning/phases/**']
    rejects: ['.planning/phases/*/*.log', '!.planning/phases/']
  phases_withheld:
    description: Words of a roadmap which say that the phase directories are kept somewhere else.
    regex: >-
      (?ix) \b (?:not|never) [ ] (?:(?:kept|stored|committed)[ ])? (?:in|under) [ ] [^.]{0,30}?
      \.planning/phases/?(?![\w/])
      | \.planning/phases/?`? [ ] (?:is|are) [ ] (?:git-?ignored|not[ ](?:committed|tracked|published))
    matches: ['The plans are not kept in `.planning/phases/`.', '`.planning/phases/` is gitignored']
    rejects: ['not in .planning/phases/02-loans']
  under_way_status:
    description: A status of STATE.md under which the current phase must have plans.
    regex: '\b(?:execut|in.progress|verif)'

sources:
  ignore_file:
    description: The project's .gitignore.
    text: .gitignore

views:
  phases_are_private:
    description: Whether there is no phase directory because the owner keeps them out of the repository.
    value: >-
      size(directories) == 0
      && (roadmap.text.matches(patterns.phases_withheld)
        || (ignore_file.readable && ignore_file.text.matches(patterns.phases_ignored)))

  stated_version:
    description: The version of STATE.md's milestone as it is written, or null.
    value: >-
      stated('milestone', ['milestone']).flatMap(place, place.value.findAll(patterns.version)).first().orValue(null)

  unaccounted_directories:
    description: The numbered directories whose phase no roadmap, snapshot or record has.
    value: numbered_directories.filter(directory, !is_accounted_for(directory))

  nothing_is_begun:
    description: Whether STATE.md has the work before its first step, at a phase that is still to be planned.
    let:
      is_under_way: >-
        !status.matches(patterns.early_status) && (status.matches(patterns.under_way_status) || status_is_busy)
      is_waiting: (status != '' || current_phase != null) && !status_is_finished && !is_under_way
    value: >-
      is_waiting && (current_phase == null
        ? last_started == null
        : !(current_phase.key in directories_by_key) || size(plans_of(directories_by_key[current_phase.key][0])) == 0)

functions:
  had_no_plans:
    description: Whether the roadmap says that a phase was done without plans, and so without a directory.
    args: [key]
    let:
      counts: body_of(key).map(part, part.clean.capture(patterns.plans_field)).filter(found, found != null)
      lines: declarations_of(key) + rows_of(key) + body_of(key)
    value: >-
      !counts.exists(found, found.count.matches(patterns.some_plans))
      && (size(counts) > 0 || lines.exists(part, part.text.matches(patterns.without_plans))
        || rows_of(key).exists(row, row.text.contains(' 0/0 ')))

  is_not_begun:
    description: Whether the phase lies ahead by STATE.md's account, and the roadmap claims no work on it.
    args: [key]
    value: >-
      nothing_is_begun && (current_phase == null || !comes_after(current_phase.key, key))
      && !is_ticked(key) && !rows_of(key).exists(row, row.progress in ['done', 'busy'])
      && !('ticked' in body_boxes_of(key))

  is_in_finished_milestone:
    description: >-
      Whether the phase is in a part of the roadmap that is over, whatever its heading calls that. All the part's phases
      are ticked, and it is folded into a <details> block or has another version than STATE.md.
    args: [phase]
    let:
      section: innermost(versioned_sections, phase.line)
      block: innermost(roadmap.details, phase.line)
      part:
        cases:
          - {when: block != null, value: block}
          - when: [section != null, current_milestone != null, version_in(section.version) != current_milestone]
            value: section
      keys: declarations.map(each, part.line <= each.line && each.line <= part.end, each.key)
    value: >-
      part != null && phase.mark != 'open' && keys.all(key, is_ticked(key) || is_retired(key))
      && (current_phase == null || !(current_phase.key in keys))

  is_in_earlier_milestone:
    description: Whether the phase is ticked under an earlier version than that of STATE.md, whatever its mark says.
    args: [phase]
    let:
      summary: innermost(roadmap.details, phase.line).?summary.orValue(null)
      version: version_in(show([summary, phase.milestone]))
    value: >-
      is_ticked(phase.key) && version != null && current_milestone != null && comes_after(current_milestone, version)

  is_accounted_for:
    description: Whether a roadmap, a snapshot or the project's history has a directory's phase.
    args: [directory]
    # A range names no phase and may cover unrelated work, so it vouches only for a directory with a plan.
    value: >-
      is_listed(directory.key) || ('shipped' in covering_marks(directory.key) && size(plans_of(directory)) > 0)
      || is_remembered(directory)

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
