# Versions, and how a line says that its milestone has shipped or is still open.

patterns:
  version_number:
    description: A version.
    regex: 'v\d+(?:\.\d+)*'
    matches: ['v1', 'v1.0', 'v2.10.1']
    rejects: ['1.0', 'v1.']
    whole: true
  version:
    description: A version at the start of a word.
    regex: '\b(?&version_number)'
    matches: ['Shelves (v1.2)']
    rejects: ['ipv6']
  trailing_zeros:
    description: The end of a version that makes no difference, since v1 and v1.0 are one.
    regex: '(?:\.0)+$'
    matches: ['v1.0', 'v2.0.0']
    rejects: ['v1.10']
  versioned_snapshot:
    description: The name of a snapshot that belongs to a version.
    regex: '^(?<version>(?&version_number))-ROADMAP\.md$'
    matches: ['v1.0-ROADMAP.md']
    rejects: ['pilot-ROADMAP.md']

  line_opening:
    description: 'What may come before the first word of a line: HTML tags, a ticked box, bullets, emoji.'
    regex: '(?:<[^<>]*>|\[[xX]\]|[^\p{L}\p{N}])*+'
    matches: ['- [x] ✅ **', '<summary>🚧 ']
    rejects: ['See ']
    whole: true
  milestone_line:
    description: A line about one milestone.
    regex: '^(?&line_opening)(?:(?i:milestone)(?&line_opening))?(?<version>(?&version_number))'
    matches: ['v1.0 MVP', '<summary>✅ Milestone v1.0']
    rejects: ['Needs v1.0']
  milestone_name:
    description: The `name` that starts a line about a milestone, whether or not it has a version.
    regex: >-
      (?x) ^ (?&line_opening) (?:(?i:milestone)(?&line_opening))? (?:(?&version_number)(?&line_opening))?
      (?<name>(?:(?![ ]-[ ])[^(—–*<])+)
    matches: ['## Milestone: Pilot (Shipped)', '- ✅ **v1.0 Pilot** - Phases 1-3']
    rejects: ['---']

  open_symbol:
    description: The symbols of an open milestone. They outweigh every other mark.
    regex: '🚧|📋'
  shipped_symbol:
    description: The symbols of a shipped milestone, or the ticked box before its version. They outweigh any word.
    regex: '[✅✓✔☑]|^[-*+] \[[xX]\] [*_]*(?&version_number)'
  open_word:
    description: The words for an open milestone. They outweigh the word for a shipped one.
    regex: '(?i)\b(?:in progress|planned)\b'
  shipped_word:
    description: The word for a shipped milestone.
    regex: '(?i)\bshipped\b'
  released_mark:
    description: Another word for a shipped milestone, which counts only on the milestone's own line.
    regex: '(?i)(?:[(（\[—–,]| -)[\s*]*+(?&released_words)(?&word_end)'
    matches: [v1.0 Shelves (released), v1.0 Regale — ausgeliefert]
    rejects: [v2.0 (to be released), v2.0 Books delivered by post]

views:
  milestone_entries:
    description: The entries of the workstream's MILESTONES.md.
    value: entries_in(milestones_file)

  shipped_versions:
    description: The versions that have a snapshot, or an entry in MILESTONES.md that is not marked open.
    let:
      archived: versioned(snapshots)
      recorded: milestone_entries.filter(entry, !entry.is_open)
    value: (archived + recorded).map(milestone, milestone.version).toSet()

functions:
  version_in:
    description: The first version in a text, spelt for comparing (v1.0 gives v1), or null.
    args: [text]
    let:
      found: text.capture(patterns.version)
    when: found != null
    value: found.match.replaceAll(patterns.trailing_zeros, '')

  name_in:
    description: The words of the milestone's name that starts a text.
    args: [text]
    value: title_words(text.capture(patterns.milestone_name).?name.orValue(''))

  has_shipped_as:
    description: Whether a snapshot, MILESTONES.md or the roadmap has a shipped milestone of this name.
    args: [name]
    let:
      entries: milestones.headings.filter(heading, heading.level > 1 && written_mark(heading.text) == 'shipped')
      lines: roadmap.prose.filter(part, written_mark(part.text) == 'shipped')
      names: (entries + lines).map(part, part.text) + snapshots.map(file, file.name.replace('-ROADMAP.md', ''))
    value: size(name_in(name)) > 0 && names.exists(each, name_in(each) == name_in(name))

  versioned:
    description: The snapshots that are named after a version.
    args: [files]
    for: files
    as: file
    let:
      found: file.name.capture(patterns.versioned_snapshot)
    when: found != null
    value: {file: file, written: found.version, version: version_in(found.version)}

  entries_in:
    description: The headings of a MILESTONES.md that each record a milestone.
    args: [file]
    for: contents(file).headings
    as: heading
    let:
      found: heading.text.capture(patterns.milestone_line)
    when: [heading.level > 1, found != null]
    value:
      line: heading.line
      version: version_in(found.version)
      is_open: written_mark(heading.text) == 'open'

  written_mark:
    description: What a line itself says of its milestone - open, shipped or null.
    args: [text]
    when: text.matches(patterns.version) || text.matches(patterns.shipped_word)
    cases:
      - {when: text.matches(patterns.open_symbol), text: open}
      - {when: text.matches(patterns.shipped_symbol), text: shipped}
      - {when: text.matches(patterns.open_word), text: open}
      - {when: text.matches(patterns.shipped_word), text: shipped}
      - {when: [text.matches(patterns.milestone_line), text.matches(patterns.released_mark)], text: shipped}

  mark_of:
    description: The mark of a line of the roadmap. The archive overrules a mark that nobody updated.
    args: [text]
    value: "version_in(text) in shipped_versions ? 'shipped' : written_mark(text)"
