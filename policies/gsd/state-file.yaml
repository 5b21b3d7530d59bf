# STATE.md as a file: whether it is there, and whether its counters are possible.

params:
  progress_counters:
    default: {completed_phases: total_phases, completed_plans: total_plans}
    items: string
    description: Each counter under `progress` in STATE.md's front matter, and the counter that it cannot exceed.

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

rules:
  - code: E004
    name: missing-state
    severity: error
    description: STATE.md is missing, so a new session cannot tell where the work stands.
    when: is_missing(state_file)
    subject: STATE.md
    message: STATE.md is missing{in_workstream}
    fix: Restore it from version control, or run with --repair to start a new one from the roadmap.
    at: state_file
    repair: regenerateState
    examples:
      flags:
        - files: {.planning/ROADMAP.md: '- 🚧 **v1.1 Holds** - Phases 5-6 (in progress)'}
          repaired:
            .planning/STATE.md: |
              # Session State

              ## Project Reference

              See: .planning/PROJECT.md

              ## Position

              **Milestone:** v1.1 Holds
              **Current phase:** (determining...)
              **Status:** Resuming

              ## Session Log

              - 2026-01-15: STATE.md was missing, and policy-check --repair wrote this one.
      passes:
        - files: {.planning/STATE.md: ''}

  - code: X012
    name: impossible-progress
    severity: info
    description: STATE.md counts more as completed than there is in total, so its progress figures mislead.
    let:
      progress: state.front_matter.?progress.orValue(null)
      completed: whole_number(progress[?counter.key].orValue(null))
      total: whole_number(progress[?counter.value].orValue(null))
    for: params.progress_counters.entries()
    as: counter
    when: [completed != null, total != null, completed > total]
    subject: progress.{counter.key}
    message: progress.{counter.key} is {completed}, but {counter.value} is only {total}{in_workstream}
    fix: Count both for the same milestone, and correct the one that is wrong.
    at: state_file.front_matter_at.progress
    examples:
      flags:
        - files: {.planning/STATE.md: "---\nprogress: {total_plans: 9, completed_plans: 10}\n---"}
          subjects: [progress.completed_plans]
      passes:
        - files: {.planning/STATE.md: "---\nprogress: {total_phases: 4, completed_phases: 4}\n---"}
        - files: {.planning/STATE.md: "---\nprogress: 40%\n---"}

repairs:
  regenerateState:
    description: Write a new STATE.md that names the milestone under way.
    safety: safe
    let:
      version: milestone_under_way.?version.orValue('v1.0')
      name: milestone_under_way.?name.orValue('').trim()
    steps:
      - create: '{state_file.path}'
        text: |
          # Session State

          ## Project Reference

          See: .planning/PROJECT.md

          ## Position

          **Milestone:** {version} {name == '' ? 'Unknown' : name}
          **Current phase:** (determining...)
          **Status:** Resuming

          ## Session Log

          - {host.today}: STATE.md was missing, and policy-check --repair wrote this one.
