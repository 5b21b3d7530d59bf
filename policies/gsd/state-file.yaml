# STATE.md as a file: whether it is there, and how to write a new one.

constants:
  progress_bar: {cells: 10, full: ██████████, empty: ░░░░░░░░░░, percent: 100}

patterns:
  # "Current Milestone: v1.1 - Holds"
  milestone_heading: '^(?i:(?:current )?milestone):\s*(?<version>(?&version))[\s:—–-]*(?<name>.*)'
  # The symbol of the milestone under way.
  under_way_symbol: '🚧'
  # The version and name in "🚧 **v1.1 Holds** - Phases 5-6 (in progress)".
  named_milestone: '(?<version>(?&version))[\s*:—–-]*+(?<name>(?:(?!\s[—–-]\s|\bPhases? \d)[^*(<|])*)'

views:
  milestone_under_way:
    description: The `version` and `name` that the roadmap gives for it, or null.
    let:
      from_headings: roadmap.headings.map(heading, heading.clean.capture(patterns.milestone_heading))
      marked_lines: roadmap.prose.filter(part, part.text.matches(patterns.under_way_symbol))
      from_marks: marked_lines.map(part, part.text.capture(patterns.named_milestone))
    value: (from_headings + from_marks).find(found, found != null)

  rebuilt_position:
    description: >-
      The phases `in_order`, and the `key` of the one where the work stands: the first that is unfinished, from the
      last with a summary on. GSD can go on only from a phase that has a directory, so one that has is preferred.
    let:
      on_disk: numbered_directories.map(directory, directory.key).filter(key, is_in_play(key))
      in_play: '(size(live_keys) > 0 ? live_keys.keys() : on_disk.distinct()).sortNatural()'
      in_order: 'size(in_play) > 0 ? in_play : known_keys.filter(key, !is_sentinel(key)).takeLast(1)'
      begun: in_order.findLast(key, rebuilt_work(key).?done.orValue(0) > 0)
      ahead: in_play.filter(key, (begun == null || !comes_after(begun, key)) && !is_finished(key))
      passed: in_order.filter(key, key in directories_by_key && !(key in ahead)).takeLast(1)
      choices: ahead.take(1).filter(key, key in directories_by_key) + passed + ahead + in_order.reverse()
    value:
      in_order: in_order
      key: choices.first().orValue('1')
      is_over: size(choices) > 0 && !(choices[0] in ahead)

functions:
  rebuilt_work:
    description: What the disk shows of a phase, even without a roadmap; or null.
    args: [key]
    cases:
      - {when: key in phase_work, value: 'phase_work[key]'}
      - {when: key in directories_by_key, value: 'work_in(directories_by_key[key].last().value())'}

rules:
  - code: E004
    name: missing-state
    severity: error
    description: STATE.md is missing, so a new session cannot tell where the work stands.
    when: is_missing(state_file)
    subject: STATE.md
    message: STATE.md is missing{in_workstream}
    fix: Restore it from version control, or run with --repair to start a new one from the roadmap and the plans.
    at: state_file
    repair: regenerateState
    examples:
      flags:
        - given: half_done_loans
          files:
            .planning/ROADMAP.md: |
              - 🚧 **v1.1 Lending** - Phases 1-3 (in progress)
              - [x] Phase 1: Catalogue
              - [ ] **Phase 2: Loans** - lend books
              - [ ] Phase 3: Fines
          repaired:
            .planning/STATE.md: |
              # Project State

              ## Project Reference

              See: .planning/PROJECT.md

              ## Current Position

              Milestone: v1.1 Lending
              Phase: 2 of 3 (Loans)
              Plan: 2 of 2 in current phase
              Status: In progress
              Last activity: 2026-01-15 — policy-check --repair wrote this file from the roadmap and the plans

              Progress: [███░░░░░░░] 33%

              ## Session Continuity

              Resume file: None
        - about: The first phase gets the directory that GSD looks for.
          files: {.planning/ROADMAP.md: '- [ ] Phase 1: The Catalogue'}
      passes:
        - files: {.planning/STATE.md: ''}

repairs:
  regenerateState:
    description: Write a new STATE.md, with the position that the roadmap and the plans show.
    safety: safe
    # Anything but a title would be lost.
    when: is_emptied(state_file) || state.prose.count(part, part.text != '---') == [size(state.headings), 1].min()
    let:
      key: rebuilt_position.key
      phases: rebuilt_position.in_order
      work: rebuilt_work(key)
      total: work.?total.orValue(0)
      done: work.?done.orValue(0)
      title: live_declarations_of(key).map(each, title_of(each)).find(each, each != '')
      milestone_line:
        cases:
          - when: milestone_under_way != null
            text: "Milestone: {(milestone_under_way.version + ' ' + milestone_under_way.name).trim()}\n"
          - text: ''
      new_status:
        cases:
          - {when: rebuilt_position.is_over, text: Phase complete}
          - {when: total == 0, text: Ready to plan}
          - {when: done == 0, text: Ready to execute}
          - {when: done < total, text: In progress}
          - {text: Phase complete — ready for verification}
      bar: constants.progress_bar
      finished: phases.count(each, is_finished(each) || is_shipped(each))
      percent: bar.percent * finished / [size(phases), 1].max()
      cells: percent * bar.cells / bar.percent
      slug: show(title).lower().replaceAll(patterns.name_gap, '-').replaceAll(patterns.outer_hyphens, '')
      folder: "key.replaceAll(patterns.single_digit, '0') + '-' + slug"
    steps:
      # GSD objects to any STATE.md whose phase has no directory.
      - mkdir: '{workstream.path}/phases/{folder}'
        when:
          - size(directories) == 0 && !rebuilt_position.is_over && title != null
          - folder.matches(patterns.directory_name)
        unless: ids_have_brackets || is_set(effective_setting(['project_code'])) || workstream_folders[0].is_file
      - write: '{state_file.path}'
        text: |
          {state.lines.find(line, line.text.startsWith('#')).?text.orValue('# Project State')}

          ## Project Reference

          See: .planning/PROJECT.md

          ## Current Position

          {milestone_line}Phase: {key} of {phases.last().orValue(key)}{title == null ? '' : ' (' + title + ')'}
          Plan: {[done + 1, total].min()} of {total} in current phase
          Status: {new_status}
          Last activity: {host.today} — policy-check --repair wrote this file from the roadmap and the plans

          Progress: [{bar.full.take(cells)}{bar.empty.drop(cells)}] {percent}%

          ## Session Continuity

          Resume file: None
