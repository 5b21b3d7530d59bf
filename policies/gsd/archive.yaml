# The record of shipped milestones: MILESTONES.md, and the snapshots in milestones/.

modes:
  backfill:
    description: Add an entry to MILESTONES.md for each archived milestone that has none.
    rules: also
    repairs: [backfillMilestones]

patterns:
  title_gap:
    description: The marks between the parts of a snapshot's title.
    regex: '[\s:—–-]*'
  title_word:
    description: The word "Milestone" in a snapshot's title, with the marks around it.
    regex: '(?&title_gap)(?i:\bmilestone\b)(?&title_gap)'
  title_version:
    description: The version in a snapshot's title, with the marks around it.
    regex: '(?&title_gap)(?:\((?&version)\)|(?&version))(?&title_gap)'
    matches: ['v1.0: ', ' (v2) - ']
    rejects: ['Shelves']
    whole: true
  archive_link:
    description: The target of a link into the archive.
    regex: '^(?:\./|\.planning/)?(?<file>milestones/[^#]*\.md)(?:#|$)'
    matches: ['milestones/v1.0-ROADMAP.md', './milestones/v1.0-ROADMAP.md#phases']
    rejects: ['docs/milestones/v1.0.md']

sources:
  top_milestones_file:
    description: The MILESTONES.md of the top level.
    markdown: .planning/MILESTONES.md
  top_snapshots:
    description: The snapshots of the top level.
    markdown: .planning/milestones/*-ROADMAP.md
  linked_files:
    description: The two places where each link into the archive may lead.
    for: archive_links
    as: link
    entry: ['{workstream.path}/{link.file}', '.planning/{link.file}']

views:
  top_entries:
    description: The entries of the top level's MILESTONES.md.
    value: entries_in(top_milestones_file)

  unrecorded_snapshots:
    description: The top level's snapshots that have no entry, oldest first.
    value: without_entry(top_snapshots, top_entries)

  archive_links:
    description: The links into milestones/ of the roadmap and of MILESTONES.md, each with the `file` that it names.
    for: roadmap.links + milestones.links
    as: link
    let:
      found: link.target.capture(patterns.archive_link)
    when: found != null
    unless: link.target.contains('/../')
    value: {file: found.file, path: link.path, line: link.line}

functions:
  without_entry:
    description: Those of some snapshots that none of some entries records, oldest first.
    args: [files, entries]
    let:
      recorded: entries.map(entry, entry.version).toSet()
    for: versioned(files).sortBy(each, each.version.naturalKey())
    as: snapshot
    unless: snapshot.version in recorded

  without_match:
    description: A text with one match cut out.
    args: [text, found]
    value: "found == null ? text : (text.take(found.start) + ' ' + text.drop(found.end)).trim()"

  milestone_name:
    description: A snapshot's title, less its own version and the first "Milestone". The name may hold others.
    args: [snapshot]
    let:
      title: contents(snapshot.file).headings.find(heading, heading.level == 1).?clean.orValue('')
      own_version: title.captureAll(patterns.title_version).find(found, version_in(found.match) == snapshot.version)
      rest: without_match(title, own_version)
    value: without_match(rest, rest.capture(patterns.title_word))

  backfilled_entry:
    description: The text that records a snapshot in MILESTONES.md.
    args: [snapshot]
    text: |
      ## {(snapshot.written + ' ' + milestone_name(snapshot)).trim()} (Backfilled: {host.today})

      This entry was rebuilt from `milestones/{snapshot.file.name}`. Its real date is unknown.

      ---

rules:
  - code: W018
    name: unrecorded-milestone
    severity: warning
    description: A milestone was archived but has no entry in MILESTONES.md, so the project's history has a hole.
    as: register
    let:
      versions: register.unrecorded.map(snapshot, snapshot.written)
    when: size(versions) > 0
    unless: is_out_of_reach(register.file)
    subject: '{versions}'
    message: '{planning_path(register.file)} has no entry for the archived {versions}'
    fix: Run with --backfill to add what the snapshots tell.
    at: register.file
    items: versions
    waits: true
    repair: backfillMilestones
    checks:
      - for: "[{'file': top_milestones_file, 'unrecorded': unrecorded_snapshots}]"
      # A workstream's milestone may be recorded in either file.
      - for: "[{'file': milestones_file, 'unrecorded': without_entry(snapshots, milestone_entries + top_entries)}]"
        when: workstream.name != ''
    examples:
      flags:
        - about: New entries go above the old ones, newest first.
          files:
            .planning/milestones/v0.8-ROADMAP.md: ''
            .planning/milestones/v0.9-ROADMAP.md: ''
            .planning/milestones/v0.10-ROADMAP.md: '# Milestone v0.10: Holds'
            .planning/MILESTONES.md: |
              # History

              ## v0.8 Shelves
          subjects: ['v0.9, v0.10']
          repaired:
            .planning/MILESTONES.md: |
              # History

              ## v0.10 Holds (Backfilled: 2026-01-15)

              This entry was rebuilt from `milestones/v0.10-ROADMAP.md`. Its real date is unknown.

              ---

              ## v0.9 (Backfilled: 2026-01-15)

              This entry was rebuilt from `milestones/v0.9-ROADMAP.md`. Its real date is unknown.

              ---

              ## v0.8 Shelves
        - about: Another version is part of the name.
          files: {.planning/milestones/v1-ROADMAP.md: '# v1 — Shelves on the v3 API'}
          repaired:
            .planning/MILESTONES.md: |
              # Milestones

              ## v1 Shelves on the v3 API (Backfilled: 2026-01-15)

              This entry was rebuilt from `milestones/v1-ROADMAP.md`. Its real date is unknown.

              ---
        - files: {.planning/workstreams/kiosk/milestones/v2-ROADMAP.md: ''}
          repaired:
            .planning/workstreams/kiosk/MILESTONES.md: |
              # Milestones

              ## v2 (Backfilled: 2026-01-15)

              This entry was rebuilt from `milestones/v2-ROADMAP.md`. Its real date is unknown.

              ---
      passes:
        - files: {.planning/workstreams/kiosk/milestones/v2-ROADMAP.md: '', .planning/MILESTONES.md: '## v2.0 Kiosk'}
        - about: v1 and v1.0 are one version, and a snapshot need not have any.
          files:
            .planning/milestones/v1-ROADMAP.md: ''
            .planning/milestones/pilot-ROADMAP.md: ''
            .planning/MILESTONES.md: '## ✅ Milestone v1.0: Shelves'

  - code: X013
    name: dead-archive-link
    severity: info
    description: The roadmap or MILESTONES.md links to an archived file that is not there.
    let:
      existing: linked_files.filter(file, !is_missing(file)).map(file, file.path).toSet()
    for: archive_links.indexBy(each, each.file).values()
    as: link
    unless:
      - workstream.path.joinPath(link.file).normalizePath() in existing
      - planning.path.joinPath(link.file).normalizePath() in existing
    subject: '{link.file}'
    message: The link to {link.file} leads nowhere{in_workstream}
    fix: Restore the file from version control, or correct the link.
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: '[Details](./milestones/v1.0-ROADMAP.md#phases)'
            .planning/MILESTONES.md: '[Roadmap](milestones/v1.0-ROADMAP.md)'
          subjects: [milestones/v1.0-ROADMAP.md]
      passes:
        - about: A workstream may link to the top level's archive.
          files:
            .planning/workstreams/kiosk/ROADMAP.md: '[Details](.planning/milestones/v1.0-ROADMAP.md)'
            .planning/milestones/v1.0-ROADMAP.md: ''

repairs:
  backfillMilestones:
    description: Add an entry for each snapshot that has none, above the existing entries.
    safety: safe
    as: register
    let:
      file: register.file
      entries: entries_in(file)
      new_entries: register.unrecorded.reverse().map(snapshot, backfilled_entry(snapshot)).join('\n')
      is_blank: file.text.trim() == ''
      last_line: file.lines.last().value()
    when: file.error == null
    detail: 'entries added: {size(register.unrecorded)}'
    steps:
      - create: '{file.path}'
        unless: file.exists
        text: "# Milestones\n\n{new_entries}"
      - write: '{file.path}'
        when: [file.exists, is_blank]
        text: "# Milestones\n\n{new_entries}"
      - insert: '{file.path}'
        when: size(entries) > 0
        text: "{new_entries}\n"
        before_line: entries[0].line
      - insert: '{file.path}'
        unless: [is_blank, size(entries) > 0]
        text: "{last_line.text.trim() == '' ? '' : '\\n'}{new_entries}"
