# What STATE.md tells the next session: when the last one worked, and which file to resume from.

patterns:
  # What shows that a path leads into .planning/.
  planning_prefix: '\.planning/|(?=phases/|workstreams/|\.continue-here)'
  planning_reference:
    description: The path of a Markdown file under .planning/, with or without that folder.
    regex: '(?<![\w/.~-])(?:\./)?(?&planning_prefix)(?<file>[^\s`"''<>()\[\]{}*?]+\.md)(?!\w)'
    matches: ['`.planning/phases/02-loans/.continue-here.md`', 'phases/02-loans/02-01-PLAN.md (task 2)']
    rejects: [None, docs/notes.md, '.planning/phases/{phase}/PLAN.md']
  # The 03-01 of 2026-03-01.
  month_and_day: '(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d)|(?:0[13-9]|1[0-2])-30|(?:0[13578]|1[02])-31'
  leading_date:
    description: A day of the calendar at the start of a value, or the template's place for one.
    regex: '^(?:\d{4}-(?&month_and_day)(?!\d)|\[?YYYY)'
    matches: ['2026-03-01 — Desk done', '2026-12-31T10:00:00Z']
    rejects: [yesterday, '2026-02-30', '1 March 2026']
  line_of_its_own:
    description: A line that does not continue the one above - a field, a heading, a row, a rule, a quote or a tag.
    regex: '^\s*(?:[-*+]\s|\d+[.)]\s|[#|><]|---|[*_]*\p{Lu}[\p{L}\p{N} _-]*[*_]*[:：]|\p{Lo}+[:：])'
    matches: ['**Progress:** 50%', '- a note']
    rejects: ['and the slips too', 'then, at last: the slips']

sources:
  resume_files:
    description: The places where the resume file may be - under .planning/, the workstream's folder or the project's.
    when: resume_reference != null
    entry:
      - '{planning.path}/{resume_reference.file}'
      - '{workstream.path}/{resume_reference.file}'
      - '{resume_reference.file}'

views:
  resume_reference:
    description: The `file` that STATE.md says to resume from, as a path from .planning/, and where it says so; or null.
    let:
      field: state.fields.find(each, each.label.lower() in params.state_labels.resume)
      found: field.text.replace('\\', '/').capture(patterns.planning_reference)
    when: [field != null, found != null]
    unless: "'..' in found.file.split('/')"
    value: {file: found.file, path: field.path, line: field.line}

rules:
  - code: X033
    name: missing-resume-file
    severity: info
    description: The file that STATE.md tells the next session to resume from is not there.
    when: [resume_reference != null, 'resume_files.all(file, is_missing(file))']
    unless: phase_files.exists(file, file.name == resume_reference.file)
    subject: '{resume_reference.file}'
    message: STATE.md says to resume from {resume_reference.file}, which does not exist{in_workstream}
    fix: 'Name the file where it is now, or write "Resume file: None".'
    at: resume_reference
    waits: true
    examples:
      flags:
        - files: {.planning/STATE.md: '**Resume File:** `.planning/phases/02-loans/.continue-here.md`'}
          subjects: [phases/02-loans/.continue-here.md]
      passes:
        - {given: half_done_loans, files: {.planning/STATE.md: 'Resume file: .planning/phases/02-loans/02-02-PLAN.md'}}
        - files: {.planning/STATE.md: 'Resume file: None'}

  - code: X034
    name: unreadable-last-activity
    severity: info
    description: >-
      GSD reads the last activity as a date and one line of text, and loses whatever is written otherwise. Its own
      codes are S008 and S009.
    let:
      place: stated('last_activity', params.state_labels.activity).first().orValue(null)
      field: labelled(params.state_labels.activity).first().orValue(null)
      below: state.lines[?field.line].orValue(null)
    checks:
      - when: [place != null, "place.value != ''", '!place.value.matches(patterns.leading_date)']
        subject: date
        message: >-
          The last activity in STATE.md does not begin with a date:
          {toJson(place.value.shorten(params.quoted_width))}{in_workstream}
        fix: 'Write it as "2026-03-01 — what happened".'
        at: place
      - when: [field != null, below != null, "below.kind == 'prose' && below.text.trim() != ''"]
        unless: below.text.matches(patterns.line_of_its_own)
        subject: length
        message: The last activity in STATE.md runs on to a second line, which GSD drops{in_workstream}
        fix: Join the lines.
        at: below
    examples:
      flags:
        - files: {.planning/STATE.md: "Last activity: Monday, the desk\nand the slips"}
          subjects: [date, length]
      passes:
        - files: {.planning/STATE.md: "Last activity: 2026-03-01 — the desk\nProgress: 50%"}
