# The files that the rules read, and what holds for any of them.

patterns:
  word_continues:
    description: Text that would continue the word before it.
    regex: '^[A-Za-z0-9]'
  number:
    description: Digits, as many as an integer can hold.
    regex: '\d{1,18}'
  only_a_number:
    description: A value that is a whole number and nothing else.
    regex: '^(?&number)$'
  no_content:
    description: All that a failed write leaves - white space, NUL bytes, empty front matter, or a script's "no value".
    regex: '^(?:[\s\x00]++|---|\{\}|undefined|null|\[object Object\])*+(?:(?<=^---\n)\w++)?$'
    matches: ['', "---\n---\n", "---\nmiles", undefined]
    rejects: ["---\nwave: 1\n---"]
  bare_outline:
    description: A title and headings, with nothing under them. A heading with a number or a colon says more.
    regex: >-
      (?x) ^ (?: \s++ | --- | (?:gsd_state_version|last_updated):.*+ | status:[ ]unknown | <!--\s*+-->
      | \#[ ].*+ | .++\n==++ | \#++[^\d:\n]*+(?![^\n]) )*+ $
    matches: ["# Roadmap: Library\n\n## Phases\n", "---\nstatus: unknown\n---\n# State"]
    rejects: ['### Phase 1', "# State\nAll is lent."]
  numbered_box:
    description: The box of a row in a numbered list.
    regex: '\[(?<=\d[.)] \[)[ xX~-]\]'
    matches: ['1. [ ] Desk', '2) [x] Slips']
    rejects: ['- [ ] Desk', '1. [Desk](desk.md)']
  # Such a row, with its `box` and its `text`.
  numbered_row: '^\s*\d+[.)] \[(?<box>[ xX~-])\]\s+(?<text>.*)'

constants:
  empty_document:
    {text: '', front_matter: {}, lines: [], prose: [], headings: [], checkboxes: [], tables: [], fields: [], links: [],
     details: []}

sources:
  top_files:
    description: The Markdown files directly in .planning/.
    markdown: .planning/*.md
  project_file:
    description: PROJECT.md, which all workstreams share.
    markdown: .planning/PROJECT.md

  roadmap_file:
    description: The workstream's ROADMAP.md.
    markdown: '{workstream.path}/ROADMAP.md'
  state_file:
    description: The workstream's STATE.md.
    markdown: '{workstream.path}/STATE.md'
  requirements_file:
    description: The workstream's REQUIREMENTS.md.
    markdown: '{workstream.path}/REQUIREMENTS.md'
  milestones_file:
    description: The workstream's MILESTONES.md.
    markdown: '{workstream.path}/MILESTONES.md'
  snapshots:
    description: The copies of the roadmap that GSD keeps when a milestone ships.
    markdown: '{workstream.path}/milestones/*-ROADMAP.md'

  directory_entries:
    description: The folders directly in phases/.
    entry: '{workstream.path}/phases/*/'
  plans_folders:
    description: The plans/ folders of those phase directories that have one.
    for: directory_entries
    as: folder
    when: [folder.error == null, "'plans' in folder.folders"]
    entry: '{folder.path}/plans'
  phase_files:
    description: The Markdown files of the phase directories and of their plans/ folders.
    for: directory_entries + plans_folders
    as: folder
    when: folder.error == null
    markdown: '{folder.path}/*.md'

views:
  roadmap:
    description: The parts of ROADMAP.md; none if it is absent or cannot be read.
    value: contents(roadmap_file)
  state:
    description: The parts of STATE.md; none if it is absent or cannot be read.
    value: contents(state_file)
  requirements:
    description: The parts of REQUIREMENTS.md; none if it is absent or cannot be read.
    value: contents(requirements_file)
  milestones:
    description: The parts of MILESTONES.md; none if it is absent or cannot be read.
    value: contents(milestones_file)
  phase_files_by_folder:
    description: The Markdown files of the phases, under the path of their folder.
    value: phase_files.groupBy(file, file.parent)

functions:
  contents:
    description: The file, or an empty document if it is absent or cannot be read. U001 reports the latter.
    args: [file]
    value: 'file.readable ? file : constants.empty_document'

  checkboxes_in:
    description: A document's checkbox rows, and after them those of its numbered lists.
    args: [document]
    let:
      numbered:
        for: document.prose
        as: part
        let:
          found: part.text.capture(patterns.numbered_row)
          clean: found.text.replaceAll(patterns.decoration, '')
        when: found != null
        value: "part.merge({'box': found.box, 'text': found.text, 'clean': clean})"
    value: 'document.text.matches(patterns.numbered_box) ? document.checkboxes + numbered : document.checkboxes'

  is_missing:
    description: Whether a file is absent, and not merely out of reach.
    args: [file]
    value: '!file.exists && file.error == null'

  is_out_of_reach:
    description: Whether a file may be there, but cannot be read.
    args: [file]
    value: '!file.readable && !is_missing(file)'

  is_emptied:
    description: Whether a file is there, but holds nothing. X040 reports that.
    args: [file]
    value: file.readable && file.text.matches(patterns.no_content)

  is_outline:
    description: Whether a file holds at most headings. X040 reports that where the project shows there was more.
    args: [file]
    value: file.readable && file.text.matches(patterns.bare_outline)

  has_content:
    description: Whether there is something in a file to compare the others with.
    args: [file]
    value: file.readable && !is_emptied(file)

  files_in:
    description: The Markdown files directly in a phase directory, or in its plans/ folder.
    args: [folder]
    value: phase_files_by_folder[?folder].orValue([])

  type_of:
    description: A file's name after its last hyphen, so PLAN.md for 02-01-PLAN.md.
    args: [file]
    value: file.name.split('-').last().value()

  is_titled:
    description: Whether a heading starts with a title, in whole words and any case. "Goals (v1)" is titled "Goals".
    args: [heading, title]
    value: >-
      heading.clean.lower().startsWith(title.lower())
      && !heading.clean.drop(size(title)).matches(patterns.word_continues)

  section_of:
    description: A file's first heading with this title, other than at level 1; or null.
    args: [file, title]
    value: contents(file).headings.find(heading, heading.level > 1 && is_titled(heading, title))

  has_section:
    description: Whether a file has a heading with this title, other than at level 1. A search rules most files out.
    args: [file, title]
    let:
      text: contents(file).text.lower()
    value: title.lower().split(' ').all(word, text.contains(word)) && section_of(file, title) != null

  front_text:
    description: The text under a key of the front matter; empty if there is none, or if it is a list or a map.
    args: [file, key]
    let:
      written: contents(file).front_matter[?key].orValue('')
    value: "isString(written) ? written.trim() : ''"

  status_of:
    description: The status in a file's front matter, in lower case.
    args: [file]
    value: front_text(file, 'status').lower()

  has_status:
    description: Whether a file has this status. A search rules most files out, at far less cost than parsing them.
    args: [file, status]
    value: contents(file).text.lower().contains(status) && status_of(file) == status

  whole_number:
    description: The number that a value of the front matter spells, or null.
    args: [written]
    when: [isString(written), written.matches(patterns.only_a_number)]
    value: int(written)
