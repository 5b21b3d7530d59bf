# What STATE.md says, against the roadmap.

params:
  known_phases_shown:
    default: 8
    min: 1
    description: How many of the latest known phases a W002 message lists.

patterns:
  # Text between backticks.
  inline_code: '``.*?``|`[^`]*`'
  # "Phase 3" in running text, but not in inline code or in a command such as /gsd-plan-phase 3.
  mention: '(?&inline_code)|(?<![\w-])[Pp]hase\p{Zs}+(?&project_code)?(?&both_readings)'
  # A word of a status that speaks of a part of the work, or of the future.
  unfinished_word: '(?<![\p{L}\p{N}])(?&no_name_word)'
  closing_words:
    description: A status that ends by saying that something other than a plan has shipped.
    regex: '^(?!plan|task|wave).*(?<!\b(?:not|yet|be|being)) (?:(?&released_words)|archived|closed)$'
    matches: [v1.0 not just books shipped, front desk — closed]
    rejects: [v1.0 not yet shipped, plan 2 closed]
  # A status which says that the whole milestone is over.
  closed_status: 'milestone complete|archived'

views:
  state_mentions:
    description: The first mention of each phase in STATE.md. The current phase is one too.
    let:
      front_matter: state.lines.filter(line, line.kind == 'front_matter')
      mentions: 'mentions_in(front_matter + state.prose)'
    value: '(current_phase == null ? mentions : [current_phase] + mentions).indexBy(each, each.key).values()'

  discussed_keys:
    description: The phases that the roadmap, a snapshot or MILESTONES.md mentions.
    let:
      documents: '[roadmap, milestones] + snapshots.map(file, contents(file))'
    value: documents.flatMap(document, mentions_in(document.prose)).map(mention, mention.key).toSet()

  known_keys:
    description: The phases that are known by name or as the end of a range, in order.
    let:
      named: >-
        [declarations_by_key, rows_by_key, directories_by_key, archived_keys, snapshot_declared_keys, snapshot_row_keys]
      range_ends: ranges.flatMap(span, [string(span.first), string(span.last)])
    value: (named.flatMap(set, set.keys()) + range_ends).distinct().sortNatural()
  known_in_brief:
    description: The latest known phases, for a message.
    text: "{size(known_keys) > params.known_phases_shown ? '…, ' : ''}{known_keys.takeLast(params.known_phases_shown)}"

functions:
  mentions_in:
    description: The `key`, `path` and `line` of each mention. Inline code matches too, but has no `short`.
    args: [lines]
    value: >-
      lines.flatMap(part, part.text.captureAll(patterns.mention).map(found, found.short != null,
        {'key': choose_key(found), 'path': part.path, 'line': part.line}))

rules:
  - code: W002
    name: unknown-phase-in-state
    severity: warning
    description: >-
      STATE.md names a phase that no roadmap, archive or directory knows. STATE.md is also a diary, so a phase that the
      roadmap or the archive still talks about is in order, unless it is given as the current one. So is an earlier
      phase once a milestone has shipped, and a later one while the next milestone has no roadmap.
    for: state_mentions
    as: mention
    let:
      is_current: mention == current_phase
      is_history: size(snapshots) > 0 && current_phase != null && comes_after(current_phase.key, mention.key)
      is_outlook: between_milestones && known_keys.all(key, is_sentinel(key) || comes_after(mention.key, key))
    when: any_phase_is_known
    unless:
      - is_out_of_reach(roadmap_file) || is_emptied(roadmap_file) || roadmap_is_lost
      - is_sentinel(mention.key)
      - is_known(mention.key)
      - '!is_current && (is_history || is_outlook || mention.key in discussed_keys)'
    subject: '{mention.key}'
    message: 'STATE.md names phase {mention.key}, which is not among the known ones: {known_in_brief}{in_workstream}'
    fix: Correct the number in STATE.md, or add the phase to the roadmap.
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: '### Phase 3: Fines'
            .planning/STATE.md: Phase 03 needs Phase 3A and phase 7. Start with Phase 07.
          subjects: [3A, 7]
        - about: Talk of a phase does not excuse it as the current one.
          files:
            .planning/ROADMAP.md: "### Phase 3: Fines\nReminders wait for Phase 4."
            .planning/STATE.md: '**Phase:** 4 of 4'
          subjects: [4]
      passes:
        - files:
            .planning/ROADMAP.md: "- ✅ v1.0 Shelves (Phases 1-2)\n### Phase 3: Fines\nReminders wait for Phase 4."
            .planning/STATE.md: Phase 2.1 chose SQLite. Phase 4 is open. Try /gsd-plan-phase 8 or `phase 9`.
        - about: Shipping a milestone may leave no record of its phases.
          files:
            .planning/milestones/v1.0-ROADMAP.md: ''
            .planning/ROADMAP.md: '### Phase 9: Holds'
            .planning/STATE.md: "Phase: 9\nSearch has worked since Phase 6."
        - about: The next milestone has no roadmap yet.
          files:
            .planning/milestones/v1.0-ROADMAP.md: '### Phase 3: Fines'
            .planning/STATE.md: "Status: Milestone complete\nHolds can wait for Phase 4."
        - about: There is nothing to compare with.
          files: {.planning/STATE.md: 'Phase: 1'}

  - code: W011
    name: current-phase-already-ticked
    severity: warning
    description: STATE.md is still at work on a phase that the roadmap has ticked, so a new session may redo it.
    when: [current_phase != null, is_ticked(current_phase.key)]
    let:
      # In any language, a status that names the milestone after its last phase is ticked says that it is over.
      is_about_milestone: >-
        (status.matches(patterns.version) && !status.matches(patterns.unfinished_word)
          || status.matches(patterns.closing_words))
        && !status_is_unfinished && live_keys.all(key, is_called_finished(key))
    unless: [status_is_finished, conflict_in(state_file) != null, is_about_milestone]
    subject: '{current_phase.key}'
    message: >-
      The roadmap ticks phase {current_phase.key}, but STATE.md has it as current with
      {status == '' ? 'no status' : 'the status ' + toJson(stated_status.value)}{in_workstream}
    fix: Move STATE.md on to the next phase, or untick this one if work remains.
    at: current_phase
    waits: true
    repair: markPhaseExecuted
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: '- [x] **Phase 2: Loans**'
            .planning/STATE.md: "## Current Position\nPhase: 02 of 5\nStatus: Plan 02 complete"
          subjects: [2]
        - given: executed_loans
          files: {.planning/ROADMAP.md: '- [x] Phase 2: Loans', .planning/STATE.md: "Phase: 2\nStatus: Executing"}
          repaired: {.planning/STATE.md: "Phase: 2\nStatus: Phase complete"}
      passes:
        - files: {.planning/ROADMAP.md: '- [x] Phase 2: Lainat', .planning/STATE.md: "Phase: 2\nStatus: v1.0 julkaistu"}
        - files:
            .planning/ROADMAP.md: '- [x] Phase 2: Loans'
            .planning/STATE.md: "Phase: 2\nStatus: v2 Front Desk — shipped"
        - files: {.planning/ROADMAP.md: '- [x] Phase 2: Prêts', .planning/STATE.md: "Phase : 2\nStatut : Terminée"}
        - about: The front matter comes first.
          files:
            .planning/ROADMAP.md: '- [x] **Phase 2: Loans**'
            .planning/STATE.md: "---\nstatus: ready_for_verification\n---\nPhase: 2\nStatus: Executing"
        - files:
            .planning/ROADMAP.md: '- [ ] **Phase 2: Loans**'
            .planning/STATE.md: "Phase: 2\nStatus: Executing"

  - code: W026
    name: milestone-closed-early
    severity: warning
    description: STATE.md calls the milestone complete, but some of its phases were never started.
    let:
      unstarted:
        for: declarations
        as: phase
        let:
          is_of_another_milestone: >-
            phase.milestone != null && current_milestone != null && version_in(phase.milestone) != current_milestone
        unless:
          - is_sentinel(phase.key)
          - is_ticked(phase.key)
          - has_directory(phase.key)
          - '!is_in_play(phase.key)'
          - is_of_another_milestone
        value: phase.key
      keys: unstarted.distinct().sortNatural()
    when: [status.matches(patterns.closed_status), size(keys) > 0]
    subject: '{keys}'
    message: 'STATE.md calls the milestone complete, but these phases were never started: {keys}{in_workstream}'
    fix: Do them, move them to a later milestone or strike them out; or correct the status.
    at: stated_status
    items: keys
    examples:
      flags:
        - files:
            .planning/STATE.md: 'Status: Milestone complete'
            .planning/ROADMAP.md: "- [x] Phase 8: Loans\n- [ ] Phase 9: Fines\n- [ ] Phase 10: Holds"
          subjects: ['9, 10']
        - about: v1 and v1.0 are one milestone.
          files:
            .planning/STATE.md: "Milestone: v1\nStatus: Archived"
            .planning/ROADMAP.md: "## v1.0\n- [ ] Phase 9: Fines"
      passes:
        - files:
            .planning/STATE.md: "Milestone: v1.0\nStatus: Milestone complete"
            .planning/ROADMAP.md: "## v1.0\n- [~] Phase 9: Fines\n## v1.1\n- [ ] Phase 10: Holds"
