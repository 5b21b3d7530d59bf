# What REQUIREMENTS.md defines and traces, and how far the phases of each requirement have come.

params:
  met_statuses:
    default: [complete, done, satisfied, met, validated, fulfilled, gap closed, gaps closed]
    items: string
    description: The statuses, in lower case, of a requirement that is met, besides `done_words`.
  unmet_statuses:
    default: [pending, open, new, not yet, not implemented, awaiting, waiting, outstanding, backlog]
    items: string
    description: The statuses, in lower case, of a requirement that is still to be met, besides `unstarted_words`.
  requirement_column_titles:
    default: [phase, phases, phase(s), mapped phase, fase, fases, étape, etap, vaihe, фаза, этап, 阶段, フェーズ, 단계]
    items: string
    description: The titles, in lower case, of the column that says which phases deliver a requirement.

patterns:
  # API-01, UI-NAV-3b, FR-1.2. All before the last hyphen is its family.
  requirement_id: '(?<![A-Za-z0-9-])(?<family>[A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*)-\d+(?:\.\d+)*[a-z]?(?![A-Za-z0-9-])'
  # The UI-NAV of UI-NAV-3b.
  id_family: '[A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*'
  # The line under a phase's heading that lists what it delivers.
  requirements_line: '(?i)^requirements:'
  # Each id in a cell such as "Phase 2, Phase 3" or "P2".
  phase_in_cell: '(?<![\w.-])P?(?&phase_id)'
  # The note or title after a phase in such a cell.
  cell_remark: '\([^()]*\)|(?<=\d)(?::| [—–]) [^,;]*'
  # A cell of at most three words.
  only_words: '^\p{L}++(?: \p{L}++){0,2}$'
  # A cell that starts with the word "phase" and an id.
  labelled_phase: '^(?&phase_label)(?&phase_id)'
  # A status which says that somebody has looked at a requirement, and found it not met.
  held_words: "(?:has )?gaps?(?! (?:closed|fixed|resolved))|blocked|on hold|(?:verification )?failed|partial(?:ly)?\
    |incomplete|needs|reopened|missing|future|later|paused|cut|fail|regressed|v\\d\\S*$\
    |not (?:met|satisfied|(?&done_words))|un(?:met|satisfied|verified)\
    |lücken|blockiert|teilweise|lacunes|bloquée?|partiel(?:le)?|bloquead[oa]|parcial|частично|阻塞|有缺口|部分完成"
  held_status: '^(?:(?&held_words)|(?&set_aside_words))(?&word_end)'
  # A status under which nobody waits for a requirement, whatever its box says.
  moot_status: '^(?:not (?:applicable|needed|required)|optional|stretch|waived|duplicate|merged|replaced)\b'
  # A cell that says the same with a cross alone.
  crossed_cell: '\|\s*[❌✗]\s*(?:\||$)'
  id_stem:
    description: An id without the letter of a part, so LOAN-02 for LOAN-02a and LOAN-02-B.
    regex: '(?<![A-Za-z0-9-])(?&id_family)-\d+(?=-?[A-Za-z]?(?![A-Za-z0-9]))'
    matches: [LOAN-02, LOAN-02a, LOAN-02-B]
    rejects: [LOAN-02nd]
  id_range:
    description: Several requirements of a family at once.
    regex: '(?<family>(?&id_family))-(?:\*|\d+\s*(?:\.\.|…|[-–—~/]\s*\d|[–—]|to\b|through\b|,\s*\d))'
    matches: [LOAN-01..04, LOAN-01 to LOAN-04, 'LOAN-01, 02']
    rejects: [LOAN-01 (desk)]
  # The title of a section whose requirements no phase is meant to deliver yet.
  later_section: '(?i)\b(?:future|later|backlog|v2 requirements|(?&set_aside_words))\b'

views:
  defined_requirements:
    description: The checkbox rows of REQUIREMENTS.md that start with an id.
    for: checkboxes_in(requirements)
    as: row
    let:
      found: row.clean.capture(patterns.requirement_id)
    when: [found != null, found.start == 0]
    value: {id: found.match, family: found.family, box: 'constants.box_states[row.box]', row: row}

  trace_tables:
    description: >-
      The tables of REQUIREMENTS.md that have a column for the `status` or the `phase`, with those titles. A column of
      another title is known by its cells.
    for: requirements.tables
    as: table
    let:
      titles: table.header.map(title, title.lower())
      listed: table.rows.filter(row, id_in(row) != null)
      titled_status: titles.find(title, title in params.status_titles)
      titled_phase: titles.find(title, title in params.requirement_column_titles)
      status: 'titled_status != null ? titled_status : titles.find(title, is_status_column(listed, title))'
      phase: >-
        titled_phase != null ? titled_phase
        : titles.find(title, listed.exists(row, row.named[?title].orValue('').matches(patterns.labelled_phase)))
    when: status != null || phase != null
    value: {rows: table.rows, titles: titles, status: status, phase: phase}

  traced_requirements:
    description: >-
      The requirements that have exactly one table row, and one kind of `box` or none (null). Tables without a status
      count only if there is no other.
    let:
      with_status: trace_tables.filter(table, table.status != null)
      entries: >-
        (size(with_status) > 0 ? with_status : trace_tables)
          .flatMap(table, table.rows.map(row, {'id': id_in(row), 'row': row, 'table': table}))
      definitions_by_id: defined_requirements.groupBy(each, each.id)
      entry: same[0]
      column: entry.table.status
      definitions: definitions_by_id[?entry.id].orValue([])
      boxes: definitions.map(each, each.box).distinct()
    for: entries.groupBy(each, each.id).values()
    as: same
    when: [entry.id != null, size(same) == 1, size(boxes) <= 1]
    value:
      id: entry.id
      box: boxes.first().orValue(null)
      box_rows: definitions.map(each, each.row)
      row: entry.row
      column: column
      status: entry.row.named[?column].orValue('').lower()
      progress: 'column == null ? null : progress_in_cell(entry.row, entry.table.titles.indexOf(column))'

  open_statuses:
    description: The statuses of unticked requirements whose phases are unfinished. In any language they mean "to do".
    for: traced_requirements.filter(each, each.box == 'empty' && each.status != '')
    as: requirement
    when: phases_in(requirement.row).exists(key, key in live_keys && !is_finished(key))
    value: requirement.status

  cited_open_requirements:
    description: >-
      The unticked requirements, in the form of `traced_requirements`, with the `phases` whose sections cite them. A
      range of ids may hide another such phase.
    let:
      citations: cited_requirements.groupBy(each, each.id)
      ranged: requirement_lines.flatMap(part, part.clean.captureAll(patterns.id_range)).map(found, found.family)
    for: defined_requirements.groupBy(each, each.id).values()
    as: same
    when: ["same.all(each, each.box == 'empty')", 'same[0].id in citations']
    unless:
      - same[0].family in ranged
      - same.exists(each, (each.row.under + [each.row.text]).exists(text, text.matches(patterns.later_section)))
    value:
      id: same[0].id
      box: "'empty'"
      box_rows: same.map(each, each.row)
      row: same[0].row
      column: 'null'
      status: "''"
      progress: 'null'
      phases: citations[same[0].id].map(each, phase_by_line[each.line])

  stale_requirements:
    description: The requirements whose box or status is out of date. Without a table, the roadmap gives their phases.
    value: "(size(trace_tables) > 0 ? traced_requirements : cited_open_requirements).filter(each, is_stale(each))"

  requirement_lines:
    description: The "Requirements:" lines of the phases in play.
    let:
      keys: body_lines.keys().filter(key, !is_sentinel(key) && is_in_play(key))
    value: keys.flatMap(key, body_of(key)).filter(part, part.clean.matches(patterns.requirements_line))
  cited_requirements:
    description: The ids on those lines.
    value: >-
      requirement_lines.flatMap(part, part.clean.captureAll(patterns.requirement_id).map(found,
        {'id': found.match, 'family': found.family, 'path': part.path, 'line': part.line}))

functions:
  id_in:
    description: The requirement that a table row is about, or null if it names none or several. A phase may come first.
    args: [row]
    let:
      first: row.cells.first().orValue('')
      comes_later: first.matches(patterns.phase_cell) || progress_of(first) != null
      cell: "comes_later && !first.matches(patterns.requirement_id) ? row.cells[?1].orValue('') : first"
      ids: cell.findAll(patterns.requirement_id)
    when: [size(ids) == 1, 'cell.startsWith(ids[0])', '!cell.matches(patterns.id_range)']
    value: ids[0]

  is_status_column:
    description: Whether some rows have a few words under a title, one of which is a status and nothing else.
    args: [rows, title]
    let:
      cells: rows.map(row, row.named[?title].orValue('').lower())
    value: >-
      cells.all(cell, cell.matches(patterns.only_words))
      && cells.exists(cell, cell.capture(patterns.row_status).?match.orValue('') == cell)

  phases_in:
    description: The keys of the phases that a table row names.
    args: [row]
    let:
      titled: params.requirement_column_titles.map(title, title in row.named, row.named[title])
      cell: (titled + row.cells.filter(each, size(titled) == 0 && each.matches(patterns.labelled_phase))).first()
    value: >-
      cell.orValue('').replaceAll(patterns.cell_remark, '').captureAll(patterns.phase_in_cell)
        .map(found, key_of(found.id))

  phases_of:
    description: The keys of the phases that are to deliver a requirement.
    args: [requirement]
    value: 'has(requirement.phases) ? requirement.phases : phases_in(requirement.row)'

  is_delivered:
    description: Whether the roadmap calls all the phases of a requirement finished, with nothing on disk against it.
    args: [requirement]
    let:
      keys: phases_of(requirement)
      has_work_left: keys.exists(key, key in phase_work && (phase_work[key].has_gaps || size(phase_work[key].open) > 0))
    value: size(keys) > 0 && keys.all(key, is_called_finished(key) && !is_retired(key)) && !has_work_left

  standing_of:
    description: What the status of a requirement comes to - met, held, unmet, unclear for a few other words, or null.
    args: [requirement]
    let:
      written: requirement.status
      is_own_version: >-
        written.matches(patterns.milestone_line)
        && (version_in(written) == current_milestone || version_in(written) in shipped_versions)
    cases:
      - {when: [requirement.progress == 'done', written.matches(patterns.reservation)], value: null}
      - {when: written in params.met_statuses || requirement.progress == 'done', text: met}
      - {when: is_own_version || written.matches(patterns.moot_status), value: null}
      - {when: written in params.unmet_statuses, text: unmet}
      - {when: written.matches(patterns.held_status), text: held}
      - {when: [written == '', requirement.row.text.matches(patterns.crossed_cell)], text: held}
      - {when: requirement.progress != null, text: unmet}
      - {when: [requirement.box == 'empty', written == '' || written in open_statuses], text: unmet}
      - {when: written.matches(patterns.only_words), text: unclear}

  is_stale:
    description: Whether a requirement's box, its status and its phases disagree.
    args: [requirement]
    let:
      standing: standing_of(requirement)
    cases:
      - when: requirement.box == 'ticked'
        value: standing in ['unmet', 'held']
      - when: requirement.box == 'empty'
        value: standing == 'met' || (standing in ['unmet', 'unclear'] && is_delivered(requirement))
      - value: requirement.box == null && standing == 'unmet' && is_delivered(requirement)

  lags_behind_phases:
    description: Whether a stale requirement can be marked as met, since its phases are finished or shipped.
    args: [requirement]
    let:
      keys: phases_of(requirement)
      has_shipped: size(keys) > 0 && keys.all(key, is_shipped(key) && !(key in live_keys))
    value: "!(standing_of(requirement) in ['held', 'unclear']) && (is_delivered(requirement) || has_shipped)"

  is_surely_met:
    description: >-
      Whether its status says so already. If that is just "Pending" or the like, its box or the verification of all its
      phases may say so.
    args: [requirement]
    let:
      is_verified: phases_of(requirement).all(key, work_of(key).?is_verified.orValue(false))
    value: >-
      standing_of(requirement) == 'met'
      || (!is_qualified(requirement.status) && (requirement.box == 'ticked' || is_verified))
