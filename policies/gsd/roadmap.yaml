# ROADMAP.md on its own: whether it is there, and whether GSD can read it.

patterns:
  # The one form of heading that GSD's own commands look up: "Phase 3: Loans", "[beta] Phase 3 (INSERTED): Loans".
  readable_heading: '^(?:\[[^\]]*\]\s*)?(?&phase_word)(?&phase_id)(?&phase_note)?:\s*\S'
  # The form that they look up under the bracket convention: "[SL.02] 03: Loans".
  readable_bracket_heading: '^(?&phase_label)(?&phase_id)(?&phase_note)?:\s*\S'
  # A milestone's heading under that convention, as clean text: "[SL.02] Lending".
  bracket_heading: '^\[?(?&bracket_code)\]'

views:
  readable_keys:
    description: The phases that have a heading which GSD can look up.
    let:
      form: 'ids_have_brackets ? patterns.readable_bracket_heading : patterns.readable_heading'
      matches: roadmap.headings.map(heading, heading.level > 1, heading.text.capture(form))
    value: matches.map(found, found != null, key_in(found)).toSet()

rules:
  - code: E003
    name: missing-roadmap
    severity: error
    description: >-
      ROADMAP.md is missing, so GSD has no phases to plan. Between two milestones that is in order, and so it is in a
      workstream that was only just created.
    modes: [default, consistency]
    let:
      is_new_workstream: >-
        workstream.name != '' && status == 'not started' && current_phase == null && size(directories) == 0
    when: is_missing(roadmap_file)
    unless: [between_milestones, is_new_workstream]
    subject: ROADMAP.md
    message: ROADMAP.md is missing{in_workstream}
    fix: Restore it from version control, or run /gsd-new-milestone to write one.
    at: roadmap_file
    examples:
      flags:
        - files: {.planning/STATE.md: 'Status: Milestone complete'}
        - files: {.planning/STATE.md: 'Status: Executing', .planning/milestones/v1.0-ROADMAP.md: ''}
      passes:
        - files: {.planning/ROADMAP.md: ''}
        - files: {.planning/STATE.md: 'Status: Defining requirements', .planning/milestones/v1.0-ROADMAP.md: ''}
        - files: {.planning/workstreams/kiosk/STATE.md: "**Status:** Not started\n**Current Phase:** None"}
        - about: The phase line says that no phase is under way.
          files: {.planning/STATE.md: "Phase: keine\nStatus: Ready to plan", .planning/milestones/v1.0-ROADMAP.md: ''}

  - code: W021
    name: phase-in-wrong-milestone
    severity: warning
    description: The id of phase 2-01, or of [SL.02] 01, says that it belongs to v2. It stands under another milestone.
    for: declarations
    as: phase
    let:
      number: "phase.key.contains('-') ? first_number(phase.key) : current_bracket"
      above: >-
        roadmap.headings.findLast(heading,
          heading.line < phase.line && phase.line <= heading.end && heading.clean.matches(patterns.bracket_heading)
          && !(heading.line in declaring_lines))
      milestone: >-
        ids_have_brackets && above != null
        ? 'v' + key_of(above.clean.capture(patterns.bracket_heading).bracket) : phase.milestone
    when:
      - "ids_have_brackets ? number != null : ids_have_milestones && phase.key.contains('-')"
      - milestone != null && number != first_number(milestone)
    unless: is_sentinel(phase.key)
    subject: '{phase.key}'
    message: Phase {phase.key} is numbered for v{number} but stands under {milestone}{in_workstream}
    fix: Move the phase to its milestone, or renumber it.
    examples:
      flags:
        - files:
            .planning/config.json: {phase_id_convention: milestone-prefixed}
            .planning/ROADMAP.md: |
              ### v2.1 Holds
              ### Phase 2-01: Queue
              ### Phase 1-04: Reminders
          subjects: [1-4]
        - files:
            .planning/config.json: {phase_id_convention: bracket}
            .planning/ROADMAP.md: "## [SL.02] Holds\n### [SL.02] 01: Queue\n### [SL.01] 04: Reminders"
          subjects: [1-4]
      passes:
        - about: The project does not use this convention.
          files: {.planning/ROADMAP.md: "## v2.1 Holds\n### Phase 1-04: Reminders"}

  - code: X002
    name: empty-roadmap
    severity: info
    description: The roadmap names no phase in any form, so there is nothing to compare the disk with.
    when: has_content(roadmap_file)
    unless:
      - size(declarations) > 0 || size(phase_rows) > 0 || size(roadmap_ranges) > 0
      - size(snapshots) > 0
      - names_are_free
    subject: ROADMAP.md
    message: ROADMAP.md names no phase{in_workstream}
    fix: 'Give each phase a heading such as "### Phase 1: Catalogue".'
    at: roadmap_file
    examples:
      flags:
        - files: {.planning/ROADMAP.md: '## Step 1: Catalogue'}
      passes:
        - files: {.planning/ROADMAP.md: 'Phases 1-3 are being drafted.'}
        - files: {.planning/ROADMAP.md: '# Roadmap', .planning/milestones/v1.0-ROADMAP.md: ''}
        - files: {.planning/ROADMAP.md: '### [SL.02] 01: Loans'}

  - code: X003
    name: unreadable-phase
    severity: info
    description: A phase is clear to a reader, but GSD's commands will not find it, since they know one form of heading.
    for: declared_phases
    as: phase
    let:
      heading: declarations_of(phase.key).find(declaration, declaration.box == null)
      is_under_way: current_phase != null && current_phase.key == phase.key && !status_is_finished
      # GSD also looks phases up in a table with the columns Phase and Name.
      is_in_readable_table: rows_of(phase.key).exists(row, row.titles[0] == 'phase' && 'name' in row.titles)
    when: heading != null || is_under_way
    unless:
      - phase.key in readable_keys
      - is_ticked(phase.key)
      - is_sentinel(phase.key)
      - '!is_in_play(phase.key)'
      - is_in_readable_table
    subject: '{phase.key}'
    message: Phase {phase.key} has no heading that GSD can look up{in_workstream}
    fix: 'Write it as "### Phase {phase.key}: Title", with a plain colon and no bold or emoji before the title.'
    at: 'heading != null ? heading : phase'
    examples:
      flags:
        - files:
            .planning/STATE.md: 'Phase: 3'
            .planning/ROADMAP.md: |
              - [ ] Phase 3: Fines
              - [ ] Phase 4: Holds
              ### **Phase 1: Catalogue**
              ### Phase 2 — Loans
          subjects: [1, 2, 3]
      passes:
        - files:
            .planning/ROADMAP.md: |
              - [x] Phase 1: Catalogue
              ### ✅ Phase 1: Catalogue
              ### Phase 1.1 (INSERTED): **Covers**
