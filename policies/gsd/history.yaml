# What the project remembers of earlier phases besides its snapshots. Numbers get used again, so titles are compared.

patterns:
  milestone_record:
    description: A file that may list the phases of one milestone. Older releases of GSD named it after the milestone.
    regex: '^(?<milestone>.+(?=-ROADMAP\.md$)|(?&version_number)(?=-(?!(?i:REQUIREMENTS|MILESTONE|AUDIT))))'
    matches: [v1.0-ROADMAP.md, pilot-ROADMAP.md, v1.0-lending.md]
    rejects: [v1.0-REQUIREMENTS.md, v1.0-MILESTONE-AUDIT.md, ROADMAP.md]
  finished_sign:
    description: What shows in a line of STATE.md that the work which it names is over.
    regex: '[✅✓✔☑]|(?<![\p{L}\p{N}])(?<!(?i:not) )(?i:(?&done_words))(?&word_end)'
    matches: ['v1.0 Shelves (COMPLETE)', '| 1 | Katalog | Fertig |']
    rejects: [Incomplete, Not done]
  # What makes a cell a date.
  year: '\b20\d\d\b'
  bracketed_range:
    description: The bracket before a range that follows its count.
    regex: '(?i)(?<=phases )\('
    matches: [All 4 phases (6-9) shipped]
  other_work_folder:
    description: A path through a folder whose numbered subfolders are not this project's or workstream's phases.
    regex: '/(?:[^/]*quick[^/]*|debug|spikes|sketches|todos|seeds|workstreams|ws-[^/]*)/'
    matches: [/quick/001-typo, /milestones/v1.0-quick-tasks/2-typo]
    rejects: [/archive/spring/phases/01-catalogue]

sources:
  milestone_files:
    description: The files in milestones/, and the roadmaps of single milestones that were left outside it.
    markdown: ['{workstream.path}/milestones/*.md', '{workstream.path}/*-ROADMAP.md']
  planning_folders:
    description: Every folder in .planning/.
    entry: .planning/**/

views:
  records_by_key:
    description: >-
      The phases that the files of earlier milestones declare or list, by key. Each has its `text`, its `milestone`, and
      `is_own`, which is false for the top level's snapshots in a workstream.
    let:
      records:
        for: "milestone_files + (workstream.name == '' ? [] : top_snapshots)"
        as: file
        let:
          found: file.name.capture(patterns.milestone_record)
        when: [found != null, file.readable]
        value: >-
          phases_named_in(file).map(each,
            each.merge({'milestone': found.milestone, 'is_own': file.path.isUnder(workstream.path)}))
    value: records.flatten().sortBy(each, each.milestone.naturalKey()).groupBy(each, each.key)

  shipped_ranges:
    description: The ranges that have shipped, and that name their milestone.
    value: ranges.filter(span, span.mark == 'shipped' && span.milestone != '')

  state_ranges:
    description: The ranges that STATE.md gives under the heading of a finished milestone.
    let:
      lists:
        for: state.headings
        as: heading
        let:
          lines: state.prose.filter(part, heading.line <= part.line && part.line <= heading.end)
          found: lines.flatMap(part, ranges_in(part.text.replaceAll(patterns.bracketed_range, '')))
        when: [heading.text.matches(patterns.version), heading.text.matches(patterns.finished_sign)]
        value: of_milestone(marked(found, 'shipped'), heading.text)
    value: lists.flatten()

  remembered_rows:
    description: The table rows of STATE.md and MILESTONES.md that start with a phase, by key.
    value: (state.tables + milestones.tables).flatMap(table, phase_rows_of(table)).groupBy(row, row.key)
  remembered_lines:
    description: >-
      The lines that start with a phase, and call it finished or are in a shipped entry of MILESTONES.md, by key.
    let:
      lines:
        for: state.prose + milestones.prose
        as: part
        let:
          found: part.clean.capture(patterns.labelled_phase)
        when:
          - found != null
          - >-
            part.path == state_file.path ? part.text.matches(patterns.finished_sign)
            : entry_mark(part.line) == 'shipped'
        value: {key: key_in(found), part: part}
    value: lines.groupBy(found, found.key)
  remembered_ranges:
    description: The ranges under "Phases" in those rows of STATE.md's tables that say they are finished, or when.
    let:
      rows: state.tables.flatMap(table, table.rows).filter(row, 'phases' in row.named)
      cells:
        for: rows
        as: row
        let:
          is_dated: row.named.exists(title, cell, progress_of(title) == 'done' && cell.matches(patterns.year))
        when: row.text.matches(patterns.finished_sign) || is_dated
        value: row.named.phases
    value: marked(cells.flatMap(cell, cell.captureAll(patterns.range_item)), 'shipped')
  remembered_ticks:
    description: The phases that STATE.md or MILESTONES.md ticks, as a set.
    value: >-
      declared_by((state.checkboxes + milestones.checkboxes).filter(row, row.box != ' ')).map(each, each.key).toSet()

  open_versions:
    description: The versions that the roadmap marks as open, spelt for comparing.
    value: >-
      roadmap.prose.filter(part, part.text.matches(patterns.milestone_line) && mark_of(part.text) == 'open')
        .map(part, version_in(part.text))

  folders_elsewhere:
    description: The numbered folders that are in no phases/ folder in use, by key.
    let:
      in_use: "[top_phases.path] + workstream_names.map(name, workstreams_folder.path + '/' + name + '/phases')"
      numbered: planning_folders.filter(folder, !(folder.parent in in_use) && short_key_of(folder.name) != null)
    value: numbered.groupBy(folder, choose_key(folder.name.capture(patterns.numbered_name)))

functions:
  phases_named_in:
    description: The `key` and `text` of each phase that a file declares, or lists in a table.
    args: [file]
    value: >-
      declared_in_record(file).map(found, {'key': found.key, 'text': found.part.text})
      + phase_rows_in(contents(file)).map(row, {'key': row.key, 'text': row.text})

  records_of:
    description: What the files of earlier milestones say of a key, oldest first.
    args: [key]
    value: records_by_key[?key].orValue([])

  has_title:
    description: Whether most words of a directory's title are in a text. A slug may shorten or cut off a title.
    args: [directory, text]
    let:
      number: directory.name.capture(patterns.numbered_name)
      stems: title_stems(directory.name.drop(number.?end.orValue(0)))
      lowered: text.lower()
      found: stems.count(stem, lowered.contains(stem))
    value: found > size(stems) - found

  milestones_covering:
    description: The shipped milestones, as written, whose ranges cover a key.
    args: [key]
    let:
      number: first_number(key)
      covering: (shipped_ranges + state_ranges).filter(each, each.first <= number && number <= each.last)
      versions: covering.map(each, each.milestone).indexBy(each, version_in(each)).values()
    value: "key.contains('-') ? [] : versions"

  is_remembered:
    description: >-
      Whether a directory's phase is on record as finished work: under its title in the file of a milestone, or in a
      table or a line of STATE.md or MILESTONES.md.
    args: [directory]
    let:
      key: directory.key
      rows: remembered_rows[?key].orValue([])
      # In another language the status cannot be read, but the disk can.
      is_done: size(plans_of(directory)) > 0 && !open_plans.exists(plan, plan.directory.name == directory.name)
      is_past: is_done && (current_phase == null || comes_after(current_phase.key, key))
    value: >-
      key in remembered_ticks || records_of(key).exists(each, has_title(directory, each.text))
      || remembered_lines[?key].orValue([]).exists(found, has_title(directory, found.part.text))
      || (is_done && remembered_ranges.exists(span, span.first <= first_number(key) && first_number(key) <= span.last))
      || rows.exists(row, row.progress in [null, 'done'] && row.text.matches(patterns.finished_sign)
        ? row.titles[?row.column].orValue('') in params.phase_column_titles || has_title(directory, row.text)
        : row.progress == null && is_past && has_title(directory, row.text))

  is_kept_elsewhere:
    description: Whether a phase's directory is in an archive of the owner's making. Its title or its files must fit.
    args: [key]
    value: >-
      folders_elsewhere[?key].orValue([]).exists(folder,
        declarations_of(key).exists(declaration, has_title(folder, declaration.text))
        || (folder.path.isUnder(workstream.path) && folder.error == null
          && !folder.path.drop(size(workstream.path)).matches(patterns.other_work_folder)
          && folder.files.exists(name, name.matches(patterns.plan_file))))

  home_of:
    description: The first milestone, other than one version, whose file has an archived directory's phase and title.
    args: [folder, version]
    value: >-
      records_of(choose_key(folder.name.capture(patterns.numbered_name)))
        .find(each, each.is_own && version_in(each.milestone) != version && has_title(folder, each.text))
        .?milestone.orValue(null)

  is_stray:
    description: Whether an archived directory is no phase of its archive's version, which may not have shipped yet.
    args: [folder, version, is_unshipped]
    let:
      key: choose_key(folder.name.capture(patterns.numbered_name))
      own: records_of(key).filter(each, version_in(each.milestone) == version)
      in_roadmap: declarations_of(key).filter(each, each.mark != 'shipped')
      home: home_of(folder, version)
      is_in_range: milestones_covering(key).exists(each, version_in(each) == version)
    cases:
      - {when: key == null || is_sentinel(key), value: false}
      - {when: '(own + in_roadmap).exists(each, has_title(folder, each.text))', value: false}
      # A later snapshot may repeat a phase in other words, so only an earlier one can take it from its own.
      - {when: [home != null, size(own) > 0], value: "comes_after(version, show(version_in(home)))"}
      - {when: home != null, value: '!is_in_range'}
      - when: key in directories_by_key
        value: is_unshipped && directories_by_key[key].all(each, each.name != folder.name)
      - {value: is_unshipped && size(in_roadmap) == 0 && size(rows_of(key)) == 0}
