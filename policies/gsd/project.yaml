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
      METHODOLOGY.md, DECISIONS-INDEX.md, MEMORY.md, MILESTONE-CONTEXT.md, MILESTONE-AUDIT.md, .continue-here.md,
    ]
    items: string
    description: The Markdown files that GSD writes or reads directly in .planning/.
  standing_documents:
    default: [
      README.md, AGENTS.md, ARCHITECTURE.md, CONVENTIONS.md, STACK.md, STRUCTURE.md, TESTING.md, INTEGRATIONS.md,
      CONCERNS.md,
    ]
    items: string
    description: Files that are kept in .planning/ on purpose, such as a map of the codebase, whoever refers to them.
  guiding_files:
    default: [PROJECT.md, ROADMAP.md, STATE.md, REQUIREMENTS.md, MILESTONES.md, CLAUDE.md]
    items: string
    description: A file of your own at the top of .planning/ is in order if one of these refers to it.

patterns:
  milestone_report:
    description: A file that GSD writes about one milestone.
    regex: >-
      (?x) ^ (?i:(?&version_number)-)+
      (?: (?i:MILESTONE-)? (?:AUDIT|INTEGRATION|SUMMARY)\b
      | (?i: (?:MILESTONE-)? (?:AUDIT|INTEGRATION(?:-CHECK)?|SUMMARY|ROADMAP|REQUIREMENTS) \.md ) )
    matches: [v1.0-MILESTONE-AUDIT.md, V1.2-AUDIT.md, v2-INTEGRATION-CHECK.md, v2-ROADMAP.md]
    rejects: [v1-ideas.md, v2.0-launch-party.md, v1-summary-of-call.md]
  before_top_file:
    description: How the text may end before the name of a file at the top of .planning/, where it refers to that file.
    regex: '(?:(?<![\w./\\-])(?:\.\.?[/\\])*|\.planning[/\\])$'
    matches: ['See ', '(../', '@.planning/']
    rejects: [docs/, OLD-]
  handoff_file:
    description: A note that GSD writes when work is paused.
    regex: '^\.?continue-here.*\.md$'

sources:
  agent_instructions:
    description: The files in which a project instructs its coding agents and its people.
    text: [CLAUDE.md, AGENTS.md, GEMINI.md, README.md, .planning/README.md]
  notes_folder:
    description: The folder in which GSD keeps notes.
    entry: .planning/notes
  workstream_documents:
    description: The Markdown files at the top of each workstream, checked or not.
    for: workstream_entries
    as: folder
    when: folder.error == null
    markdown: '{folder.path}/*.md'

views:
  guiding_texts:
    description: The texts that GSD's workflows read first. An agent follows them to any file that they refer to.
    let:
      documents: (top_files + workstream_documents).filter(file, file.name in params.guiding_files)
    value: (documents + [config_file] + agent_instructions).filter(file, file.readable).map(file, file.text)

functions:
  is_referred_to:
    description: Whether a guiding text names a file at the top of .planning/, in a link or otherwise.
    args: [file]
    let:
      spellings: "[file.name, file.name.replace(' ', '%20')]"
    value: >-
      spellings.exists(name, guiding_texts.exists(text,
        text.split(name).pairs().exists(around, around[0].takeLast(100).matches(patterns.before_top_file))))
      || guiding_texts.exists(text, text.contains('[[' + file.name.take(size(file.name) - size('.md')) + ']]'))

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
    when: has_content(project_file)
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
    description: >-
      A Markdown file at the top of .planning/ is not one of GSD's, and none of those refers to it, so no workflow will
      read or update it.
    for: top_files
    as: file
    let:
      has_no_project: "!project_file.exists && !top_roadmap.exists && !workstreams_folder.exists"
    unless:
      - file.name in params.recognised_files
      - file.name.matches(patterns.milestone_report)
      - file.name.matches(patterns.handoff_file)
      - file.name in params.standing_documents
      - has_no_project  # E002
      - is_referred_to(file)
    subject: '{file.name}'
    message: '{file.name} is not a file that GSD knows'
    fix: Link to it from PROJECT.md, move it to .planning/notes/, or add its name to the parameter recognised_files.
    repair: moveToNotes
    examples:
      flags:
        - files: {.planning/PROJECT.md: '', .planning/IDEAS.md: '', .planning/roadmap.md: '', .planning/v2-ideas.md: Fax.}
          subjects: [IDEAS.md, roadmap.md, v2-ideas.md]
          repaired: {.planning/notes/v2-ideas.md: Fax., .planning/roadmap.md: ''}
        - about: The reference is to another file of that name.
          files: {.planning/SURVEY.md: '', .planning/PROJECT.md: See research/SURVEY.md and OLD-SURVEY.md.}
      passes:
        - files: {.planning/STACK.md: '', .planning/SURVEY.md: '', .planning/PROJECT.md: 'See [[SURVEY]].'}
        - {about: The folder holds nothing but notes., files: {.planning/IDEAS.md: ''}}
        - files: {.planning/PROJECT.md: '', .planning/STYLE.md: '', AGENTS.md: Follow @.planning/STYLE.md.}
        - files: {.planning/SURVEY.md: '', .planning/ROADMAP.md: 'Siehe `.planning/SURVEY.md`.'}
        - files: {.planning/Our Rules.md: '', .planning/PROJECT.md: '[Rules](./Our%20Rules.md#fines)'}
        - files: {.planning/PROJECT.md: '', .planning/V1.2-AUDIT.md: '', .planning/notes/IDEAS.md: ''}

repairs:
  moveToNotes:
    description: Move a stray file to .planning/notes/. Files elsewhere in the project may have paths to it.
    safety: unsafe
    independent: true
    as: file
    when: [notes_folder.error == null, '!notes_folder.is_file', file.readable]
    unless:
      - file.name.lower() in notes_folder.files.map(name, name.lower())
      # roadmap.md is ROADMAP.md misspelt, and no note.
      - file.name.lower() in params.recognised_files.map(name, name.lower())
    steps:
      - {move: '{file.path}', to: '{notes_folder.path}/{file.name}'}
