# Where STATE.md says that the work stands. Its front matter comes first, then its "Label: value" fields.

params:
  position_section:
    default: Current Position
    description: The section of STATE.md whose fields count. Without it, fields anywhere in the file do.

patterns:
  # The id that starts a value: "2 of 5 (Loans)", "Phase 2".
  phase_value: '^(?&phase_label)?(?:(?&bracket_code)-|(?&project_code))?(?&both_readings)'

  # What clean text leaves out: bullets and emoji before the first word, and emphasis marks.
  decoration: '^[^\p{L}\p{N}]+|\*|__|~~'
  # Statuses are matched in lower case, with _ read as a space. This is what parts their words.
  status_gap: '[\s:—–-]+'
  # What is over: "phase 3", "milestone", "all 4 phases".
  finished_subject: '(?:phase|milestone|workstream)(?:\s+\S+)?|all\s+(?:\S+\s+)?phases'
  # GSD ticks a phase before it verifies it, so verifying counts as finished.
  finished_verb: 'completed?|done|finished|closed|executed|verifying|verified|shipping|shipped|archived'
  # "v1.0 milestone complete", "done"
  work_is_over: '(?:(?&version_number)(?&status_gap))?(?:(?&finished_subject)(?&status_gap))?(?&finished_verb)'
  # "awaiting next milestone", "ready to ship"
  next_step_is_due: '(?:awaiting|ready for|ready to) (?:(?:the|next|new) )*(?:milestone|verification|verify|ship)'
  # Any status under which a ticked phase may still be the current one.
  finished_status: '^(?:(?&work_is_over)|(?&next_step_is_due)|between milestones)\b'
  # A new milestone has begun, but has no roadmap yet.
  preparing_status: '^defining requirements'

views:
  position_fields:
    let:
      section: state.headings.find(heading, heading.level in [2, 3] && is_titled(heading, params.position_section))
    for: state.fields
    as: field
    when: section == null || (section.line < field.line && field.line <= section.end)

  current_phase:
    description: Its `key`, `path` and `line`; or null.
    let:
      place: stated('current_phase', ['current phase', 'phase']).first().orValue(null)
      key: choose_key(place.value.capture(patterns.phase_value))
    when: [place != null, key != null]
    value: {key: key, path: place.path, line: place.line}

  stated_status:
    description: Its `value` as written, `path` and `line`; or null.
    value: stated('status', ['status']).first().orValue(null)
  status:
    description: The status as the patterns above read it; empty if there is none.
    value: stated_status.?value.orValue('').replaceAll(patterns.decoration, '').lower().replace('_', ' ')
  status_is_finished: status.matches(patterns.finished_status)

  current_milestone:
    description: Its version, spelt for comparing; or null.
    value: stated('milestone', ['milestone']).map(place, version_in(place.value)).find(each, each != null)

  between_milestones:
    description: Whether one milestone has shipped and the next has no roadmap yet.
    value: size(snapshots) > 0 && (status_is_finished || status.matches(patterns.preparing_status))

functions:
  stated:
    description: The `value`, `path` and `line` of a front matter key, then of the first field with each label.
    args: [key, labels]
    let:
      written: front_text(state_file, key)
      in_front_matter: "written == '' ? [] : [state_file.front_matter_at[key].merge({'value': written})]"
      in_fields: labels.flatMap(label, position_fields.filter(field, field.label.lower() == label).take(1))
    value: in_front_matter + in_fields
