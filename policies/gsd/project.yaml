# PROJECT.md, and the other files at the top of .planning/.

params:
  required_sections:
    default: [What This Is, Core Value, Requirements]
    items: string
    description: The sections that PROJECT.md must have.
  recognised_files:
    default: [
      PROJECT.md, ROADMAP.md, STATE.md, REQUIREMENTS.md, MILESTONES.md, BACKLOG.md, LEARNINGS.md, THREADS.md,
      CLAUDE.md, RETROSPECTIVE.md, WINDOWS.md, STATE-ARCHIVE.md, PATTERNS.md, INGEST-CONFLICTS.md, INBOX-TRIAGE.md,
      METHODOLOGY.md, DECISIONS-INDEX.md, MEMORY.md, .continue-here.md,
    ]
    items: string
    description: The Markdown files that GSD writes or reads directly in .planning/.

patterns:
  # A file about one milestone, such as v1.0-MILESTONE-AUDIT.md.
  milestone_report: '^(?i:(?&version_number))-'

rules:
  - code: E002
    name: missing-project
    severity: error
    description: PROJECT.md is missing. Every GSD workflow reads it to learn what is being built.
    when: is_missing(project_file)
    subject: PROJECT.md
    message: PROJECT.md is missing
    fix: Restore it from version control, or run /gsd-new-project to write one.
    at: project_file
    examples:
      flags:
        - files: {.planning/: ''}
      passes:
        - {about: An empty file exists., files: {.planning/PROJECT.md: ''}}

  - code: W001
    name: missing-project-section
    severity: warning
    description: PROJECT.md lacks a section that GSD's planners look for. Bold, emoji and a note after it are fine.
    for: params.required_sections
    as: title
    when: project_file.readable
    unless: has_section(project_file, title)
    subject: '{title}'
    message: PROJECT.md has no section "{title}"
    fix: 'Add the heading "## {title}" and a few lines under it.'
    at: project_file
    examples:
      flags:
        - about: The title of the file is no section, and neither is an example in a fence.
          files:
            .planning/PROJECT.md: |
              # Requirements
              ## What This Is
              ```
              ## Core Value
              ```
          subjects: [Core Value, Requirements]
      passes:
        - files:
            .planning/PROJECT.md: |
              ## 📚 What this is
              ## **Core Value**
              ### Requirements (v1)

  - code: W019
    name: unrecognised-file
    severity: warning
    description: A Markdown file at the top of .planning/ is not one of GSD's, so no workflow will read or update it.
    for: top_files
    as: file
    unless:
      - file.name in params.recognised_files
      - file.name.matches(patterns.milestone_report)
    subject: '{file.name}'
    message: '{file.name} is not a file that GSD knows'
    fix: Move it to a subfolder such as .planning/notes/, or add its name to the parameter recognised_files.
    examples:
      flags:
        - files: {.planning/IDEAS.md: '', .planning/roadmap.md: ''}
          subjects: [IDEAS.md, roadmap.md]
      passes:
        - files: {.planning/BACKLOG.md: '', .planning/V1.2-AUDIT.md: '', .planning/notes/IDEAS.md: ''}
