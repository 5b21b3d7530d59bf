# What a roadmap says about phases. A heading or a checkbox row *declares* a phase; a table row only *lists* it.

params:
  phase_column_titles:
    default: [phase, 'phase #', phase no., fase, faza, étape, etap, etapa, vaihe, фаза, этап, 阶段, 階段, フェーズ, 단계]
    items: string
    description: The titles, in lower case, of the column by which a table lists phases.
  name_column_titles:
    default: [name, title, phase, phase name, nom, titre, titel, nombre, título, nome, titolo, naam, название, 名称, 名前]
    items: string
    description: The titles, in lower case, of another column that gives the phase's name.
  number_column_titles:
    default: ['', 'no', no., nr, nr., n°, nº, id, 序号, 编号]
    items: string
    description: The titles, in lower case, of a column that numbers the rows. Clean text leaves nothing of "#".
  grouping_column_titles:
    default: [milestone, version, release, wave, priority, date, shipped, completed]
    items: string
    description: >-
      The titles, in lower case, of other columns that may come before the phase. After any other, such as
      "Requirement", the rows are about something else.

patterns:
  # "(INSERTED)", between an id and its title.
  phase_note: '\s*\([^)]*\)'
  # "Phase 3: Loans", "Phase 2.1 (INSERTED) - Fines", "Phase 4", "[SL.02] 01: Loans"
  declaration: '^(?&phase_label)(?&phase_id)(?&phase_note)?(?:\s*[:：—–]|\s+-|$)'
  # The cell of a table row that gives its phase: "3. Loans", "Phase 3".
  phase_cell: '^(?&phase_label)?(?&phase_id)'
  # The same in the form that GSD writes: "3. Loans".
  numbered_title: '^(?&short_id)\.\s+\S'
  # A cell about one part of a phase, which is a requirement or a plan: "LOAN-01", "02-01".
  part_cell: '^(?:(?&requirement_id)|(?&short_id)-\d\d(?![\d-]))'
  # The `text` of a line that is a heading below the title, or a checkbox row.
  heading_or_box: '^(?:#{2,6}|\s*[-*+] \[[ xX~-]\])\s+(?<text>.*)'
  overrun_front_matter:
    description: Front matter that has such a line before its end.
    regex: '^---[ \t]*+\n(?:(?!---|##|[-*+] \[)[^\n]*+\n)*+(?:##|[-*+] \[)'
    matches: ["---\nstatus: shipped\n\n## Phases\n---"]
    rejects: ["---\nstatus: shipped\n---\n## Phases"]
  side_topic:
    description: The heading of a section that goes through the phases with something else in mind than their progress.
    regex: >-
      (?ix) ^ (?:\p{L}++[ ])? (?:research|risks?|reviews?|audits?|uat|debt|questions|decisions|notes
      |rollout|deployments?) (?:[ ]\p{L}++){0,2} $
    matches: [Research Flags, Security reviews, Notes]
    rejects: [Progress, v2.0 Reviews, 'Roadmap: Reviews']

constants:
  box_states: {' ': empty, x: ticked, X: ticked, '~': dropped, '-': dropped}

views:
  phase_headings:
    description: The headings that declare a phase, each as `key` and `part`.
    value: declared_by(roadmap.headings.filter(heading, heading.level > 1))

  declarations:
    description: Each declaration of the roadmap, in order. A heading's `box` is null; `milestone` is as written.
    for: (phase_headings + declared_by(checkboxes_in(roadmap))).sortBy(found, found.part.line)
    as: found
    let:
      part: found.part
      block: innermost(marked_blocks, part.line)
      section: innermost(marked_sections, part.line)
    value:
      key: found.key
      path: part.path
      line: part.line
      end: part.?end.orValue(part.line)
      text: part.text
      clean: part.clean
      under: part.under
      box: 'has(part.box) ? constants.box_states[part.box] : null'
      mark: block.?mark.or(section.?mark).orValue(null)
      milestone: innermost(versioned_sections, part.line).?version.orValue(null)

  declaring_lines:
    description: The numbers of the lines that declare a phase.
    value: declarations.map(declaration, declaration.line).toSet()
  declarations_by_key:
    description: The declarations of each phase, under its key.
    value: declarations.groupBy(declaration, declaration.key)
  declared_phases:
    description: The first declaration of each phase.
    value: declarations_by_key.values().map(group, group[0])

  phase_rows:
    description: The rows of the roadmap's phase tables, each with its `key`, `status` and `progress`.
    value: phase_rows_in(roadmap)
  rows_by_key:
    description: The table rows of each phase, under its key.
    value: phase_rows.groupBy(row, row.key)

  milestone_sections:
    description: The sections whose heading has a version or a mark. Phase headings neither open nor close one.
    let:
      phase_lines: phase_headings.map(found, found.part.line).toSet()
      outline: roadmap.headings.filter(other, !(other.line in phase_lines))
      version: heading.text.capture(patterns.version).?match.orValue(null)
      mark: mark_of(heading.text)
      following: outline.find(other, other.line > heading.line && other.level <= heading.level)
    for: outline
    as: heading
    when: version != null || mark != null
    value:
      line: heading.line
      end: 'following == null ? size(roadmap.lines) : following.line - 1'
      version: version
      mark: mark
  versioned_sections:
    description: The sections whose heading has a version.
    value: milestone_sections.filter(section, section.version != null)
  marked_sections:
    description: The sections whose heading is marked as open or shipped.
    value: milestone_sections.filter(section, section.mark != null)

  marked_blocks:
    description: The <details> blocks whose summary has a mark.
    for: roadmap.details
    as: block
    let:
      mark: mark_of(block.summary)
    when: [block.summary != null, mark != null]
    value: {line: block.line, end: block.end, mark: mark}

  body_lines:
    description: >-
      For each key, the numbers of the lines under its headings. A body ends with its section or at the next phase
      heading, and leaves out the checkbox rows that declare a phase.
    let:
      bodies:
        for: range(size(phase_headings))
        as: index
        let:
          heading: phase_headings[index].part
          after_section: heading.end + 1
          next_phase: phase_headings[?index + 1].?part.?line.orValue(after_section)
        value:
          key: phase_headings[index].key
          lines: range(heading.line, [next_phase, after_section].min()).filter(line, !(line in declaring_lines))
    value: bodies.groupBy(body, body.key).transformMap(key, group, group.flatMap(body, body.lines))
  prose_by_line:
    description: The roadmap's prose, under the number of each line.
    value: roadmap.prose.indexBy(part, part.line)
  boxes_by_line:
    description: The roadmap's checkbox rows, under the number of each line.
    value: roadmap.checkboxes.indexBy(part, part.line)

functions:
  declared_by:
    description: Those of some headings or checkbox rows that declare a phase, each with its key.
    args: [parts]
    for: parts
    as: part
    let:
      found: part.clean.capture(patterns.declaration)
    when: found != null
    value: {key: key_in(found), part: part}

  declared_in_record:
    description: >-
      What `declared_by` finds in the file of an earlier milestone. Front matter that was never closed runs on to the
      first rule, and may have swallowed some phases.
    args: [file]
    let:
      document: contents(file)
      swallowed:
        for: 'document.text.matches(patterns.overrun_front_matter) ? document.lines : []'
        as: line
        let:
          found: line.text.capture(patterns.heading_or_box)
        when: [line.kind == 'front_matter', found != null]
        value: {text: found.text, clean: "found.text.replaceAll(patterns.decoration, '')"}
    value: declared_by(swallowed + document.headings.filter(heading, heading.level > 1) + checkboxes_in(document))

  phase_rows_in:
    description: The rows of a document's phase tables.
    args: [document]
    value: document.tables.filter(table, is_phase_table(table)).flatMap(table, phase_rows_of(table))

  phase_column_of:
    description: The index of the column in which a table has its phases, if it has any.
    args: [table]
    let:
      titles: table.header.map(title, title.lower())
      first_row: table.rows.first().?cells.orValue([])
      leading: >-
        params.status_titles + params.name_column_titles + params.number_column_titles + params.grouping_column_titles
      column: >-
        range(size(titles)).find(index,
          first_row[?index].orValue('').matches(patterns.phase_cell)
          && (titles[index] in params.phase_column_titles || titles[index] in params.number_column_titles)
          && titles.take(index).isSubsetOf(leading))
    value: "titles.first().orValue('') in params.phase_column_titles || column == null ? 0 : column"

  is_phase_table:
    description: >-
      Whether a table has a row for each phase. Its column says so, or numbers rows that count plans or that have a name
      and a status. In any language, a table that starts like "| 1. Loans | 0/2 |" is one too.
    args: [table]
    let:
      titles: table.header.map(title, title.lower())
      column: phase_column_of(table)
      first_row: table.rows.first().?cells.orValue([])
      counts: range(size(first_row)).filter(index, first_row[index].matches(patterns.plan_count))
      # Under the heading of a phase, such rows are its plans or tasks.
      has_named_rows: >-
        titles.exists(title, title in params.name_column_titles) && titles.exists(title, title in params.status_titles)
        && !table.rows[0].under.exists(title, title.matches(patterns.declaration))
    cases:
      - {when: size(titles) == 0 || size(first_row) == 0, value: false}
      - {when: 'titles[column] in params.phase_column_titles', value: true}
      - when: 'titles[column] in params.number_column_titles'
        value: >-
          titles[?column + 1].orValue('') in params.phase_column_titles || has_named_rows
          || counts.exists(index, titles[?index].orValue('').matches(patterns.plans_label))
      - value: first_row[0].matches(patterns.numbered_title) && size(counts) > 0

  phase_rows_of:
    description: >-
      The rows of a table that have a phase in their `column`. With no Status column, the status is the first cell that
      is one and nothing else. A table about requirements, plans or a side topic gives no status of a phase.
    args: [table]
    let:
      titles: table.header.map(title, title.lower())
      column: phase_column_of(table)
      others: range(size(row.cells)).filter(index, index != column)
      is_about_parts: >-
        table.rows.all(each, each.cells[?column + 1].orValue('').matches(patterns.part_cell))
        && size(table.rows.map(each, each.cells[column]).duplicates()) > 0
      is_about_topic: >-
        is_under_side_topic(table.rows[0]) && !table.rows[0].cells.exists(cell, cell.matches(patterns.plan_count))
      titled: range(size(titles)).find(index, titles[index] in params.status_titles)
      found: row.cells[?column].orValue('').capture(patterns.phase_cell)
      status_column:
        unless: [is_about_parts, is_about_topic]
        cases:
          - {when: titled != null, value: 'titled < size(row.cells) ? titled : null'}
          - value: others.find(index, is_bare_status(row, index))
    for: table.rows
    as: row
    when: found != null
    value:
      key: key_in(found)
      path: row.path
      line: row.line
      text: row.text
      first_cell: row.cells[column]
      cells: row.cells
      table: table.line
      titles: titles
      column: column
      status_column: status_column
      status: 'status_column == null ? null : row.cells[status_column]'
      progress: 'status_column == null ? null : progress_in_cell(row, status_column)'

  is_under_side_topic:
    description: Whether the nearest heading above a part, other than the document's title, is a `side_topic`.
    args: [part]
    value: part.under.drop(1).last().orValue('').matches(patterns.side_topic)

  is_bare_status:
    description: Whether a row's cell is a status and nothing else.
    args: [row, column]
    let:
      cell: row.cells[column].lower()
    value: >-
      cell == '' ? progress_in_cell(row, column) != null : cell.capture(patterns.row_status).?match.orValue('') == cell

  innermost:
    description: Of sections or blocks in order, the last that holds a line; or null.
    args: [spans, line]
    value: spans.findLast(span, span.line <= line && line <= span.end)

  declarations_of:
    description: The headings and checkbox rows that declare a phase.
    args: [key]
    value: declarations_by_key[?key].orValue([])

  rows_of:
    description: The table rows that list a phase.
    args: [key]
    value: rows_by_key[?key].orValue([])

  boxes_of:
    description: The states of a phase's own checkboxes - empty, ticked or dropped.
    args: [key]
    value: declarations_of(key).map(declaration, declaration.box != null, declaration.box)

  body_of:
    description: The prose under a phase's headings.
    args: [key]
    value: body_lines[?key].orValue([]).map(line, line in prose_by_line, prose_by_line[line])

  body_boxes_of:
    description: The states of the checkboxes under a phase's headings, which usually stand for its plans.
    args: [key]
    for: body_lines[?key].orValue([])
    as: line
    when: line in boxes_by_line
    value: constants.box_states[boxes_by_line[line].box]
