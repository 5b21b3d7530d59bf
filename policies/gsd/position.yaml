# Where STATE.md says that the work stands. Its front matter comes first, then its "Label: value" fields.

params:
  position_section:
    default: Current Position
    description: The section of STATE.md whose fields count. Without it, fields anywhere in the file do.
  state_labels:
    description: The labels, in lower case, under which the body of STATE.md gives each thing.
    default:
      phase: [current phase, phase, active phase, phase actuelle, phase courante, étape, aktuelle phase, fase,
              fase actual, fase atual, fase corrente, huidige fase, faza, etap, vaihe, фаза, текущая фаза, этап,
              当前阶段, 阶段, フェーズ, 現在のフェーズ, 단계, 현재 단계]
      plan: [current plan, plan, plano, piano, план, 当前计划, 计划, プラン, 계획]
      milestone: [milestone, current milestone, active milestone, jalon, jalon actuel, meilenstein,
                  aktueller meilenstein, hito, hito actual, marco, mijlpaal, веха,
                  当前里程碑, 里程碑, マイルストーン, 마일스톤]
      progress: [progress, progression, avancement, fortschritt, progreso, avance, progresso, voortgang, postęp,
                 прогресс, 进度, 進捗, 진행률, completion, percent]
      current_milestone: [current milestone]
      plan_total: [total plans in phase]
      activity: [last activity]
      resume: [resume file, resume from]

patterns:
  phase_name_first:
    description: A phase's name before its number.
    regex: '^(?!.*?\b(?i:(?&done_words)|milestone|none)\b)\p{L}[^()\d]*+\((?=(?&phase_label)?\d[\d.]*(?&out_of)\d)'
    matches: ['Loans (2 of 5)']
    rejects: ['Complete (5/5)', 'None (2 left)']
  phase_value:
    description: The id that starts the value of a field.
    regex: >-
      (?x) ^ (?: [^\p{L}\p{N}(]*+ (?:第[ ]?)? | (?&phase_name_first) ) (?&phase_label)?
      (?:(?&bracket_code)-|(?&project_code))? (?&both_readings) (?![ ](?i:phases|plans)\b)
    matches: ['2 of 5 (Loans)', 'Phase 2', '`02-loans`', 'Loans (2 of 5)', 第 2 阶段]
    rejects: [None, '— 5 phases planned']
  position_line:
    description: A line that gives the phase without a colon, and its `value`.
    regex: '^(?&phase_label)(?<value>(?&short_id)(?&out_of)\d.*)'
    matches: [Phase 2 of 5 (Loans)]
    rejects: [Phase 2 is over]
  next_field:
    description: What parts two fields on one line.
    regex: '(?:\s[|·•]\s++(?=[*_]*+\p{L}[\p{L} ]{0,24}+[*_]*+[:：])|[,;]\s++(?=[*_]*+(?:Phase|Plan|Status)[*_]*+:))'
    matches: ['2 of 4 | Plan: 1 of 2', '2 of 4, **Status:** Executing']
    rejects: ['Executing, next: the slips']
  # One of those fields.
  labelled_value: '^(?<label>[^:：]+?)\s*[:：]\s*(?<value>.*)'
  # A version that a milestone's line gives as the one before.
  earlier_version: '(?i)\b(?:after|follows|following|since|post|après|nach|tras)[ -](?&version_number)'

  # What clean text leaves out: bullets and emoji before the first word, and emphasis marks.
  decoration: '^[^\p{L}\p{N}]+|\*|__|~~'
  # Statuses are matched in lower case, with _ read as a space. This is what parts their words.
  status_gap: '[\s:—–-]+'
  # What is over: "phase 3", "milestone", "all 4 phases".
  finished_subject: '(?:phase|milestone|workstream)(?:\s+\S+)?|project|all(?:\s+(?:\S+\s+)?phases)?'
  # GSD ticks a phase before it verifies it, so verifying counts as finished.
  finished_verb: '(?&done_words)|closed|executed|verifying|shipping|archived'
  # "v1.0 milestone complete", "done"
  work_is_over: '(?:(?&version_number)(?&status_gap))?(?:(?&finished_subject)(?&status_gap))?(?&finished_verb)'
  # "awaiting next milestone", "ready to ship"
  next_step_is_due: '(?:awaiting|ready for|ready to) (?:(?:the|next|new) )*(?:milestone|verification|verify|ship)'
  # A word that cannot be part of a milestone's name, since it speaks of a part of the work or of the future.
  no_name_word: >-
    (?x: (?:phase|plan|task|wave)[ ](?:\d\S*|(?&done_words)) | not|be|being|until|before|once|when|(?&busy_words)
    )(?&word_end)
  # A few words that may be a milestone's name. In brackets, any words may be.
  name_words: '(?:(?:\([^()]*\)|(?!(?&no_name_word))\S+)\s+){0,8}?'
  # The word that shows a name to be a milestone's.
  milestone_sign: '\(?(?:milestone|(?&version_number))\S*\s+'
  name_is_over:
    description: A status which says that a milestone is over, and gives its name.
    regex: '^(?&name_words)(?:(?&released_words)|archived|(?&milestone_sign)(?&name_words)(?&finished_verb))'
    matches: [v1.0 front desk shipped, milestone front desk — complete, front desk (v1.0) shipped, v1.0 plan b shipped,
              v2.1 (work in progress board) shipped, v1.0 plan & build shipped, v1.0 ausleihe ausgeliefert]
    rejects: [v1.0 plan 02 complete, v1.0 not yet shipped, 'executing, v1.0 shipped', research complete]
  # Any status under which a ticked phase may still be the current one.
  finished_status: '^(?:(?&work_is_over)|(?&name_is_over)|(?&next_step_is_due)|between milestones)(?&word_end)'
  # A status which says that nothing at all is left to do.
  ended_status: '^(?:milestone )?(?:completed?|shipped|archived)$'
  busy_status:
    description: A status which says that plans are being carried out.
    regex: '^(?:(?:phase|plan) \S+(?: of \d+)?(?&status_gap)|currently )?(?&busy_words)(?&word_end)'
    matches: [executing phase 3, phase 3 in progress, plan 1 of 2 executing, en cours]
    rejects: [ready to plan]
  early_status:
    description: A status which says that no plan has been carried out yet.
    regex: '^(?&unstarted_words)(?&word_end)(?! (?:\S+ )?(?:v[eé]rif|review|uat\b))'
    matches: [ready to plan, pending]
    rejects: [pending verification, en attente de vérification]
  next_milestone:
    description: Words of a phase line or a status which say that one milestone is over and the next is to come.
    regex: >-
      (?ix) \b (?: (?:next|new|between)[ _-]milestones?
      | (?:milestone|(?&version_number)) [ ] (?:\S+[ ])? (?:complete|shipped|archived) ) \b
    matches: [Planning the next milestone, 4 of 4 (milestone complete), 4 of 4 (v1.0 shipped), Run /gsd-new-milestone]
    rejects: [1 of 4 in this milestone]
  # A version that was written without its v, or with a capital.
  bare_version: '^(?:(?=\d+\.\d)|V(?=\d))'
  # The first number of a field: the 2 of "Total Plans in Phase: 2".
  field_number: '[:：|][*_\s]*+((?&number))(?![\w.-]\d)'
  # The second number of "Plan: 1 of 3", "1/3" or "1 sur 3".
  plan_total: '(?&number)(?&out_of)((?&number))'
  # A value that starts that way.
  plan_position: '^(?&plan_total)'
  # A value that starts with one plan: "1", "02-01", "1 of 3".
  plan_value: '^`?(?:(?<phase>(?&short_id))-)?(?<number>\d{1,3})(?=$|[`/]|-PLAN| (?:of|[(—–-]))'
  # A new milestone has begun, but has no roadmap yet.
  preparing_status: '^defining requirements'

views:
  position_fields:
    description: The fields of STATE.md that say where the work stands.
    let:
      lines:
        for: state.fields
        as: field
        when: position_heading == null || (position_heading.line < field.line && field.line <= position_heading.end)
    value: "lines.flatMap(field, field.value.matches(patterns.next_field) ? fields_in(field) : [field])"
  position_heading:
    description: The heading of the section that holds them, or null.
    value: state.headings.find(heading, heading.level in [2, 3] && is_titled(heading, params.position_section))

  position_by_label:
    description: The first of those fields with each label, in lower case.
    value: position_fields.indexBy(field, field.label.lower())

  stated_phases:
    description: Each place that gives the current phase.
    let:
      with_label: stated('current_phase', params.state_labels.phase)
      without_colon:
        for: 'position_heading == null ? [] : state.prose'
        as: part
        let:
          found: part.clean.capture(patterns.position_line)
        when: [position_heading.line < part.line && part.line <= position_heading.end, found != null]
        value: {value: found.value, path: part.path, line: part.line}
    value: 'with_label + (size(labelled(params.state_labels.phase)) > 0 ? [] : without_colon.take(1))'
  current_phase:
    description: Its `key`, `path` and `line`; or null.
    let:
      place: stated_phases.first().orValue(null)
      key: choose_key(place.value.capture(patterns.phase_value))
    when: [place != null, key != null]
    value: {key: key, path: place.path, line: place.line}

  stated_plan:
    description: The `current` and the `total` of "Plan 1 of 3", with `path` and `line`; or null.
    let:
      field: labelled(params.state_labels.plan).find(each, each.value.matches(patterns.plan_position))
      numbers: field.value.findAll(patterns.number)
    when: field != null
    unless: names_other_phase(field.value)
    value: {current: 'int(numbers[0])', total: 'int(numbers[1])', path: field.path, line: field.line}
  current_plan:
    description: The number of the plan of the current phase at which STATE.md stands; or null.
    let:
      written: "labelled(params.state_labels.plan).map(field, field.value) + [front_text(state_file, 'current_plan')]"
      found: written.map(text, !names_other_phase(text), text.capture(patterns.plan_value)).find(each, each != null)
    cases:
      - {when: stated_plan != null, value: stated_plan.current}
      - when: [found != null, found.phase == null || key_of(found.phase) == current_phase.key, int(found.number) > 0]
        value: int(found.number)
  stated_plan_totals:
    description: Each place that counts the plans of the current phase, with the `pattern` that finds its `total`.
    let:
      in_fields:
        for: state.fields.filter(each, each.label.lower() in params.state_labels.plan_total).take(1)
        as: field
        when: whole_number(field.value) != null
        value: {total: whole_number(field.value), path: field.path, line: field.line, pattern: patterns.field_number}
    value: "in_fields + (stated_plan == null ? [] : [stated_plan.merge({'pattern': patterns.plan_total})])"

  stated_statuses:
    description: Each place that gives the status. GSD writes "unknown" where it could not read the body's.
    value: stated('status', params.status_titles).sortBy(place, place.value == 'unknown')
  stated_status:
    description: Its `value` as written, `path` and `line`; or null.
    value: stated_statuses.first().orValue(null)
  status:
    description: The status as the patterns above read it; empty if there is none.
    value: plain_status(stated_status.?value.orValue(''))
  status_is_finished:
    description: Whether the status says that the current phase, or all the work, is over.
    value: status.matches(patterns.finished_status)
  status_is_busy:
    description: Whether the status says that plans are being carried out.
    value: status.matches(patterns.busy_status)
  status_is_unfinished:
    description: Whether the status says that plans are being carried out, or are yet to be.
    value: status_is_busy || status.matches(patterns.early_status)

  stated_milestones:
    description: Each place that gives the version of the current milestone.
    let:
      # Below the position, a plain "Milestone:" may be a diary's.
      anywhere: >-
        state.fields.filter(field, field.label.lower() in params.state_labels.current_milestone
          || (position_heading != null && field.line < position_heading.line
            && field.label.lower() in params.state_labels.milestone)).take(1)
      value: place.value.replaceAll(patterns.bare_version, 'v').replaceAll(patterns.earlier_version, '')
    for: stated('milestone', params.state_labels.milestone) + anywhere
    as: place
    when: version_in(value) != null
    value: {value: value, path: place.path, line: place.line}
  current_milestone:
    description: Its version, spelt for comparing; or null.
    value: stated_milestones.first().optMap(place, version_in(place.value)).orValue(null)

  named_milestones:
    description: Each place that gives the current milestone, if none gives a version.
    value: "current_milestone == null ? stated('milestone', params.state_labels.milestone) : []"

  between_milestones:
    description: Whether one milestone has shipped and the next has no roadmap yet.
    let:
      names_no_phase: >-
        (stated_phases + stated_statuses).exists(place, place.value.matches(patterns.next_milestone))
        || (size(stated_phases) > 0 && (current_phase == null || is_sentinel(current_phase.key)))
    value: >-
      size(snapshots) > 0
      && (status_is_finished || status.matches(patterns.preparing_status) || (names_no_phase && !status_is_busy))

functions:
  fields_in:
    description: The fields of a line that has several.
    args: [field]
    for: (field.label + ':' + field.value).splitOn(patterns.next_field)
    as: text
    let:
      found: text.capture(patterns.labelled_value)
    when: found != null
    value: {label: found.label, value: found.value, text: text, path: field.path, line: field.line}

  names_other_phase:
    description: Whether a text mentions a phase that is not the current one.
    args: [text]
    value: >-
      current_phase != null
      && text.captureAll(patterns.mention).exists(found, found.short != null && choose_key(found) != current_phase.key)

  stated:
    description: >-
      The `value`, `path` and `line` of a front matter key, with or without "current_"; then of the first field with
      each label.
    args: [key, labels]
    let:
      spelt: "[key, key.replace('current_', ''), 'current_' + key].find(each, front_text(state_file, each) != '')"
      place: "state_file.front_matter_at[spelt].merge({'value': front_text(state_file, spelt)})"
    value: '(spelt == null ? [] : [place]) + labelled(labels)'

  labelled:
    description: The first position field with each of some labels.
    args: [labels]
    value: labels.map(label, label in position_by_label, position_by_label[label])

  plain_status:
    description: A status as the patterns above read it.
    args: [written]
    value: written.replaceAll(patterns.decoration, '').lower().replace('_', ' ')
