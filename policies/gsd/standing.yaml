# Where a phase stands: the questions that rules ask about a key.

patterns:
  still_to_come:
    description: Words under a phase's heading which show that it is still to come.
    regex: '\bTBD\b|(?i:\bnot started\b)'
    matches: ['Plans: TBD', 'Not started']
    rejects: ['TBDs']
  struck_through:
    description: The start of a line that is struck through.
    regex: '^[*_]*~~'
    matches: ['~~Phase 3: Loans~~', '**~~Phase 3~~**']
    rejects: ['Phase 3: ~~Old~~ Loans']

sources:
  archived_entries:
    description: The phase directories in the archives of milestones.
    entry: '{workstream.path}/milestones/*-phases/*/'

views:
  directories:
    description: The phase directories in use. `key` is null if the name has no id.
    for: directory_entries
    as: folder
    value:
      name: folder.name
      path: folder.path
      key: choose_key(folder.name.capture(patterns.numbered_name))

  numbered_directories:
    description: The directories that have a place in the sequence of phases.
    value: directories.filter(directory, directory.key != null && !is_sentinel(directory.key))
  directories_by_key:
    description: The phase directories that have an id, grouped by key.
    value: directories.filter(directory, directory.key != null).groupBy(directory, directory.key)
  last_started:
    description: The key of the last numbered directory, or null.
    value: numbered_directories.map(directory, directory.key).sortNatural().last().orValue(null)

  archived_keys:
    description: The phases that have a directory in a milestone's archive. An archive only ever excuses a finding.
    let:
      keys: archived_entries.map(folder, choose_key(folder.name.capture(patterns.numbered_name)))
    value: keys.filter(key, key != null).toSet()

  snapshot_declared_keys:
    description: The phases that a snapshot declares, as a set.
    value: snapshots.flatMap(file, declared_in_record(file)).map(found, found.key).toSet()
  snapshot_row_keys:
    description: The phases that a table of a snapshot lists, as a set.
    value: snapshots.flatMap(file, phase_rows_in(contents(file))).map(row, row.key).toSet()

  any_phase_is_known:
    description: Whether the project names a phase anywhere.
    value: >-
      size(declarations) > 0 || size(phase_rows) > 0 || size(directories_by_key) > 0 || size(ranges) > 0
      || size(archived_keys) > 0 || size(snapshot_declared_keys) > 0 || size(snapshot_row_keys) > 0

functions:
  is_unticked:
    description: Whether a box of the phase is empty.
    args: [key]
    value: "'empty' in boxes_of(key)"

  is_ticked:
    description: One empty box outweighs a tick, since numbering may restart with each milestone.
    args: [key]
    value: "'ticked' in boxes_of(key) && !is_unticked(key)"

  is_retired:
    description: Whether the phase is struck through, or its box is [~] or [-].
    args: [key]
    value: declarations_of(key).exists(each, each.box == 'dropped' || each.text.matches(patterns.struck_through))

  is_marked:
    description: Whether the roadmap declares the phase in a milestone with this mark.
    args: [key, mark]
    value: declarations_of(key).exists(declaration, declaration.mark == mark)

  is_shipped:
    description: A phase of an open milestone is never shipped, whatever an older phase of that number did.
    args: [key]
    value: >-
      !is_marked(key, 'open')
      && (is_marked(key, 'shipped') || 'shipped' in covering_marks(key) || key in snapshot_declared_keys)

  is_in_play:
    description: Whether the phase still matters. Being ticked does not end that; being retired or shipped does.
    args: [key]
    value: '!is_retired(key) && !is_shipped(key)'

  is_current_work:
    description: Whether a directory's phase is in play, and the directory is not left over from a shipped milestone.
    args: [directory]
    value: >-
      directory.key == null
      || (is_in_play(directory.key) && !is_sentinel(directory.key)
        && (directory.key in declarations_by_key || (filing_for(directory) == null && !is_remembered(directory))))

  is_upcoming:
    description: >-
      Whether the phase is next in line, so that its directory is not yet due. A bare heading shows that only if an
      earlier phase is plainly unfinished.
    args: [key]
    let:
      is_ahead: last_started == null || comes_after(key, last_started)
      claims_work: >-
        is_ticked(key) || rows_of(key).exists(row, row.progress == 'done') || 'ticked' in body_boxes_of(key)
      is_announced: >-
        is_marked(key, 'open') || 'open' in covering_marks(key) || 'empty' in body_boxes_of(key)
        || body_of(key).exists(part, part.text.matches(patterns.still_to_come))
      waits_its_turn: >-
        live_keys.exists(other, comes_after(key, other) && (last_started == null || !comes_after(last_started, other))
          && (is_unticked(other) || size(work_of(other).?open.orValue([])) > 0))
      is_counted: counts_of(key).exists(count, count.done != null && int(count.done) > 0)
    value: is_ahead && !claims_work && (is_announced || (waits_its_turn && !is_counted))

  has_directory:
    description: Whether the phase has a directory, in use or archived.
    args: [key]
    value: key in directories_by_key || key in archived_keys

  is_listed:
    description: Whether the roadmap or a snapshot declares the phase, or has a table row for it.
    args: [key]
    value: key in declarations_by_key || key in rows_by_key || key in snapshot_declared_keys || key in snapshot_row_keys

  is_known:
    description: Whether anything vouches for the phase, if only a range.
    args: [key]
    value: has_directory(key) || is_listed(key) || size(covering_marks(key)) > 0 || is_kept_elsewhere(key)
