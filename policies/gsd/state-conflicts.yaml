# STATE.md says most things twice, in its front matter and in its body. These rules compare it with itself.

params:
  percent_slack:
    default: 15
    min: 0
    description: By how many points the two percentages of STATE.md may differ, since GSD works them out in two ways.

patterns:
  percentage:
    description: A percentage, and its `whole` part.
    regex: '(?<![\d.,])(?<whole>\d{1,3})(?:[.,]\d+)?\s?[%％]'
    matches: ['[██░░] 50%', '33,3 %']
    rejects: [3/4 plans]
  drawn_bar:
    description: A bar of `full` and `empty` cells.
    regex: '(?:\[(?=[#=]*+[-.·]*+\])|(?=[█▓■▰░▒□▱]))(?=[^\]\s]{5})(?<full>[█▓■▰#=]*+)(?<empty>[░▒□▱.·-]*+)'
    matches: ['[██░░░]', ▓▓▓▓▓, '[##---]']
    rejects: ['[x]', '#####', '[...]']
  partial_progress:
    description: The start of a line about one phase, plan or earlier milestone.
    regex: '(?i)^[^\p{L}]*+(?:current )?(?:(?&phase_noun)|(?&plans_noun)|v\d)'
    matches: ['**Phase progress:** 50%', 'v1.0 [█████] 100%']
    rejects: ['Overall progress: 50%']
  further_phase:
    description: The `id` of a second phase in the value of a field, to which the work moves on.
    regex: "(?:→|->|[,;]|(?<=\\s)(?&phase_label))\\s*(?<id>(?&short_id))\
      (?![/%-]| (?:of\\b|(?i:(?&plans_noun)|tasks?|waves?)))"
    matches: ['1 → 2', '1 complete, 2 in progress', '1 of 4, done. Next is Phase 2']
    rejects: ['1 of 2', '1 of 4, 2 plans']
  milestone_code:
    description: The `letters` and the `number` of a milestone that is counted, but has no version.
    regex: '^(?i:milestone )?(?<letters>\p{L}*+)[ -]?0*(?<number>\d+)(?&word_end)'
    matches: [M2, Milestone 3, Sprint 04 - Lending]
    rejects: [Lending, 2FA]
  # The whole part of a number that may have a fraction or a sign after it.
  percent_value: '^(?<whole>\d{1,3})(?:\.\d+)?\s?%?$'

views:
  phase_contradictions:
    description: The places that name another phase than the first place does, each with `what` it says.
    let:
      # Elsewhere in the file, such a field may be a diary's, unless its phase does not exist.
      further:
        for: state.fields.filter(field, field.label.lower() in params.state_labels.phase)
        as: field
        let:
          key: choose_key(field.value.capture(patterns.phase_value))
          is_position: position_heading != null && field in position_fields
          is_unknown: any_phase_is_known && size(shipped_versions) == 0 && !is_known(key)
        when: [key != null, is_position || is_unknown]
      by_number:
        for: stated_phases + further
        as: place
        let:
          key: choose_key(place.value.capture(patterns.phase_value))
        when: [key != null, key != current_phase.key]
        unless: place.value.captureAll(patterns.further_phase).exists(found, key_of(found.id) == current_phase.key)
        value: {what: "'phase ' + key", path: place.path, line: place.line}
      name: front_text(state_file, 'current_phase_name')
      bears_name: declarations_of(current_phase.key).exists(each, are_alike(described_title_of(each), name))
      namesake: declared_phases.find(each, title_stems(title_of(each)) == title_stems(name))
    cases:
      - {when: current_phase == null, value: []}
      - {when: size(by_number) > 0, value: by_number}
      - when: [size(title_stems(name)) > 0, current_phase.key in declarations_by_key, '!bears_name', namesake != null]
        value:
          - "state_file.front_matter_at.current_phase_name.merge({'what': 'the name of phase ' + namesake.key})"
      - {value: []}

  milestone_contradictions:
    description: The places that name milestones, but not the one that the first place does.
    let:
      by_version:
        for: stated_milestones.drop(1)
        as: place
        let:
          outside_brackets: place.value.replaceAll(patterns.phase_note, '').findAll(patterns.version)
          versions: 'size(outside_brackets) > 0 ? outside_brackets : place.value.findAll(patterns.version)'
        when: [size(versions) > 0, 'versions.all(version, version_in(version) != current_milestone)']
        value: {what: 'versions[0]', path: place.path, line: place.line}
      by_code:
        for: named_milestones.drop(1)
        as: place
        let:
          first: named_milestones[0].value.capture(patterns.milestone_code)
          code: place.value.capture(patterns.milestone_code)
        when: [first != null, code != null, code.letters.lower() == first.letters.lower(), code.number != first.number]
        value: {what: code.match, path: place.path, line: place.line}
    value: by_version + by_code

functions:
  percent_in:
    description: The percentage that a line gives as a number, or else as a bar; or null.
    args: [text]
    let:
      number: text.capture(patterns.percentage)
      bar: text.capture(patterns.drawn_bar)
    cases:
      - {when: number != null, value: int(number.whole)}
      - when: [bar != null, bar.full + bar.empty != '']
        value: constants.progress_bar.percent * size(bar.full) / size(bar.full + bar.empty)

rules:
  - code: X024
    name: state-contradicts-itself
    severity: warning
    description: >-
      STATE.md gives two answers for its phase, milestone, plan or status. GSD goes by the front matter, and people by
      the body. For the phase, GSD's own code is S003.
    unless: conflict_in(state_file) != null
    fix: Find out which is right, and make the other agree.
    waits: true
    checks:
      - when: size(phase_contradictions) > 0
        subject: phase
        message: >-
          STATE.md has phase {current_phase.key} on line {current_phase.line}, but
          {phase_contradictions[0].what} on line {phase_contradictions[0].line}{in_workstream}
        at: current_phase
      - let:
          first: (stated_milestones + named_milestones)[0]
        when: size(milestone_contradictions) > 0
        subject: milestone
        message: >-
          STATE.md has the milestone {first.value} on line {first.line}, but
          {milestone_contradictions[0].what} on line {milestone_contradictions[0].line}{in_workstream}
        at: first
      - let:
          in_front: whole_number(front_text(state_file, 'current_plan'))
        when: [size(phase_contradictions) == 0, stated_plan != null, '!(in_front in [null, stated_plan.current])']
        subject: plan
        message: >-
          STATE.md is at plan {in_front} in its front matter, but at plan {stated_plan.current} in its
          body{in_workstream}
        at: stated_plan
      - when: [stated_plan != null, stated_plan.current > stated_plan.total]
        subject: plan total
        message: STATE.md is at plan {stated_plan.current} of only {stated_plan.total}{in_workstream}
        at: stated_plan
      - let:
          in_body: stated_statuses.drop(1).find(place, plain_status(place.value).matches(patterns.busy_status))
        when: [size(phase_contradictions) == 0, status.matches(patterns.ended_status), in_body != null]
        subject: status
        message: >-
          STATE.md has the status {toJson(stated_status.value)} on line {stated_status.line}, but
          {toJson(in_body.value.shorten(params.quoted_width))} on line {in_body.line}{in_workstream}
        at: stated_status
    examples:
      flags:
        - files:
            .planning/STATE.md: "---\ncurrent_phase: '03'\nmilestone: v1\n---\n**Fase:** 2 de 4\nMilestone: v2.0"
          subjects: [phase, milestone]
        - files:
            .planning/ROADMAP.md: "### Phase 2: Loans\n### Phase 3: Fines"
            .planning/STATE.md: "---\ncurrent_phase: 3\ncurrent_phase_name: loans\n---"
          subjects: [phase]
        - files: {.planning/STATE.md: "## Current Position\nPhase: 2\nPhase: 3"}
          subjects: [phase]
        - files:
            .planning/ROADMAP.md: '### Phase 2: Loans'
            .planning/STATE.md: "## Current Position\nPhase: 2\n## Notes\nPhase: 77"
          subjects: [phase]
        - files: {.planning/STATE.md: "---\nstatus: completed\n---\nStatus: Executing phase 2"}
          subjects: [status]
        - files: {.planning/STATE.md: "---\ncurrent_plan: 2\n---\nPlan: 4 of 3"}
          subjects: [plan, plan total]
        - files: {.planning/STATE.md: "---\nmilestone: 1.0\n---\n**Current milestone:** v2\n## Current Position"}
          subjects: [milestone]
        - files: {.planning/STATE.md: "---\nmilestone: m2\n---\nMilestone: M3 — Lending"}
          subjects: [milestone]
      passes:
        - files: {.planning/STATE.md: "---\ncurrent_phase: 2\n---\nPhase: 1 complete, 2 in progress"}
        - files: {.planning/STATE.md: "---\nmilestone: v1.1\n---\nMilestone: Lending (follows v1.0)"}
        - files:
            .planning/STATE.md: |
              ---
              current_phase: '02'
              milestone: v1.1
              ---
              ## Current Position
              Phase: 2 of 4
              Milestone: v1.0 has shipped, and v1.1 is under way
              ## History
              Phase: 1

  - code: X025
    name: percentages-disagree
    severity: info
    description: The progress bar of STATE.md is far from the percentage in its front matter, so one of them is stale.
    let:
      progress: state.front_matter.?progress.orValue(null)
      written: progress.?percent.or(state.front_matter.?percent).orValue(progress)
      found: show(written).capture(patterns.percent_value)
      in_front: int(found.whole)
      labelled_fields: >-
        position_fields.filter(each, params.state_labels.progress.exists(word, each.label.lower().contains(word)))
      bars: state.lines.filter(line, line.kind in ['prose', 'code'] && line.text.matches(patterns.drawn_bar))
      usual: labelled(params.state_labels.progress).find(each, percent_in(each.text) != null)
      other: >-
        (labelled_fields + bars).find(each,
          !each.text.matches(patterns.partial_progress) && percent_in(each.text) != null)
      field: 'usual != null ? usual : other'
      in_body: percent_in(field.text)
    when: [found != null, field != null, abs(in_front - in_body) > params.percent_slack]
    unless: conflict_in(state_file) != null
    subject: percent
    message: STATE.md shows {in_body}% progress, but its front matter has {in_front}{in_workstream}
    fix: Have GSD write both anew, with "gsd-tools state update-progress".
    at: field
    waits: true
    examples:
      flags:
        - files: {.planning/STATE.md: "---\nprogress: {percent: 80}\n---\n**Fortschritt:** [█░░░] 20 %"}
        - files: {.planning/STATE.md: "---\nprogress: {percent: 87.5}\n---\nOverall progress: 12.5%"}
        - files: {.planning/STATE.md: "---\npercent: 80%\n---\n```\nEdistyminen [#----]\n```"}
      passes:
        - files: {.planning/STATE.md: "---\nprogress: {percent: 80}\n---\nPhase progress: 0%\nTest coverage: 9%"}
        - files: {.planning/STATE.md: "---\nprogress: {percent: 80}\n---\nProgress: [███░] 75%"}
