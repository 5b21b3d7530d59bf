# A STATE.md that grows with each write, by repeating its text or doubling its backslashes.

params:
  shortest_repeat:
    default: 20
    min: 1
    description: How many characters a part of STATE.md needs before a copy of it further down counts as a repeat.
  tolerated_repeats:
    default: 2
    min: 0
    description: How many repeated lines of STATE.md are only information.
  many_repeats:
    default: 1000
    min: 0
    description: Above this many lines that repeat those just before them, the slower search for other copies is put off.

patterns:
  list_row:
    description: An unindented item of a list, or row of a table.
    regex: '^(?:[-*+]\s|\d+[.)]\s|\|)'
    matches: ['- Fines are daily', '2. Desk', '| 01 | 4 min |']
    rejects: ['**From 01-01:**', '  - nested']
  # The line under the header of a table.
  table_rule: '^\|[\s:|-]+$'
  # A line with a word outside any HTML tag. Others, such as </details> or the strokes of a drawing, rightly repeat.
  worded_line: '^(?:<[^<>]*+>|[^\p{L}\p{N}])*+[\p{L}\p{N}]'
  # A line that belongs to the one above it.
  indented: '^\s'

  doubled_backslashes:
    description: More backslashes than escaping a quote or a path ever needs.
    regex: '\\{3,}+(?=")(?!"\s*$)|(?<=[\w:])\\{4,}+|\\{6,}+'
    matches: ['say \\\"hi\\\" twice', 'C:\\\\Users']
    rejects: ['say \"hi\"', 'C:\\Users', '"\\\\server\\share"']
  # An odd run of them that ends by escaping a quote.
  overescaped_quote: '(?<!\\)(?:\\\\)++\\"'

views:
  state_body:
    description: The lines of STATE.md after its front matter that are not blank.
    value: state.lines.filter(line, line.kind != 'front_matter' && line.text.trim() != '')

  state_stretches:
    description: The spans of `state_body` from one heading to the next.
    let:
      heading_lines: state.headings.map(heading, heading.line).toSet()
      starts: range(size(state_body)).filter(index, state_body[index].line in heading_lines)
    value: spans_from([0] + starts, size(state_body))

  copied_blocks:
    description: >-
      The spans that are an exact copy of one above, wherever that is - a section under the same heading, a list with
      its introduction in the same section, or a row in the same list.
    let:
      headings: state.headings.indexBy(heading, heading.line)
      sections:
        for: state_stretches.filter(stretch, state_body[stretch.start].line in headings)
        as: stretch
        let:
          heading: headings[state_body[stretch.start].line]
          filled: range(heading.line - 1, heading.end).count(at, state.lines[at].text.trim() != '')
        value: {start: stretch.start, end: stretch.start + filled, within: heading.under}
      paragraphs: state_stretches.flatMap(span, parts_of(span, indexes_of(span).filter(at, opens_paragraph(at))))
      lists: paragraphs.filter(span, indexes_of(span).exists(at, opens_row(at)))
      rows: lists.flatMap(span, parts_of(span, indexes_of(span).filter(at, opens_row(at))))
    value: copies_among(sections + lists + rows)

  echoed_lines:
    description: The spans of any text that stand right after the lines which they copy, once or over and over.
    let:
      texts: state_body.map(line, line.text)
      origins: indexes_of(stretch).indexBy(at, texts[at])
      seen: indexes_of(stretch).filter(at, origins[texts[at]] < at && state_body[at].kind == 'prose')
      echoes:
        for: runs_in(seen)
        as: run
        let:
          period: run.start - origins[texts[run.start]]
        when:
          - (run.end - run.start) % period == 0
          - indexes_of(run).all(at, texts[at] == texts[at - period])
          - indexes_of(run).exists(at, texts[at].matches(patterns.worded_line))
    for: state_stretches
    as: stretch
    value: echoes

  repeated_lines:
    description: The indexes in `state_body` of the lines that only repeat others.
    let:
      echoed: echoed_lines.flatten().flatMap(span, indexes_of(span))
    cases:
      - {when: 'size(state_body.map(line, line.text).duplicates()) == 0', value: []}
      - {when: size(echoed) > params.many_repeats, value: echoed}
      - value: (echoed + copied_blocks.flatMap(span, indexes_of(span))).distinct().sort()

functions:
  spans_from:
    description: Spans of `state_body`, each from one start up to the next.
    args: [starts, end]
    value: "(starts + [end]).distinct().pairs().map(pair, {'start': pair[0], 'end': pair[1]})"

  indexes_of:
    description: The indexes in `state_body` that a span covers.
    args: [span]
    value: range(span.start, span.end)

  runs_in:
    description: The spans that some indexes fill, if they are in order.
    args: [indexes]
    let:
      present: indexes.toSet()
      firsts: indexes.filter(at, !(at - 1 in present))
      lasts: indexes.filter(at, !(at + 1 in present))
    for: firsts.zip(lasts)
    as: pair
    value: {start: 'pair[0]', end: 'pair[1] + 1'}

  parts_of:
    description: The spans into which some starts cut a span. Each is `within` that span.
    args: [whole, starts]
    value: "spans_from(starts, whole.end).map(span, span.merge({'within': whole.start}))"

  opens_paragraph:
    description: A list stays with the text above it, which says what its items are about.
    args: [index]
    let:
      line: state_body[index]
      above: state_body[index - 1]
    value: >-
      index == 0
      || line.kind == 'prose' && !line.text.matches(patterns.list_row) && !line.text.matches(patterns.indented)
      && (line.text.startsWith('#') || above.line < line.line - 1 || above.text.startsWith('#')
        || above.text.matches(patterns.list_row))

  opens_row:
    description: The header and the rule of a table are no rows.
    args: [index]
    let:
      line: state_body[index]
    value: >-
      line.kind == 'prose' && line.text.matches(patterns.list_row) && !line.text.matches(patterns.table_rule)
      && !state_body[?index + 1].?text.orValue('').matches(patterns.table_rule)

  copies_among:
    description: The spans that have the same text as an earlier one, within the same thing.
    args: [spans]
    let:
      worded:
        for: spans
        as: span
        let:
          text: indexes_of(span).map(at, state_body[at].text).join('\n')
        when: size(text) >= params.shortest_repeat
        value: {span: span, identity: 'toJson([span.within, text])'}
      groups: worded.groupBy(each, each.identity).values()
    value: groups.flatMap(group, group.filter(each, each.span.start != group[0].span.start)).map(each, each.span)

  without_code:
    description: A line of STATE.md, less any inline code in its body.
    args: [line]
    value: "line.kind == 'prose' ? line.text.replaceAll(patterns.inline_code, '') : line.text"

rules:
  - code: X031
    name: repeated-state-text
    severity: warning
    description: STATE.md holds exact copies of its own text. A line or two is only information.
    when: size(repeated_lines) > 0
    unless: conflict_in(state_file) != null
    let:
      first: state_body[repeated_lines[0]]
    subject: STATE.md
    message: >-
      STATE.md repeats {size(repeated_lines)} of its lines, from
      {toJson(first.text.shorten(params.quoted_width))} on{in_workstream}
    fix: Keep the first copy, and delete the others.
    at: first
    repair: dropRepeats
    checks:
      - {when: size(repeated_lines) > params.tolerated_repeats}
      - {when: size(repeated_lines) <= params.tolerated_repeats, severity: info}
    examples:
      flags:
        - files:
            .planning/STATE.md: |
              ## Decisions

              From the desk plan:
              - Loans last three weeks.

              From the desk plan:
              - Loans last three weeks.

              From the slips plan:
              - Loans last three weeks.
              - Slips are printed twice,
                once for the shelf.
              - Slips are printed twice,
                once for the shelf.

              ## Blockers
              The printer has no paper.

              ## Blockers
              The printer has no paper.
          repaired:
            .planning/STATE.md: |
              ## Decisions

              From the desk plan:
              - Loans last three weeks.

              From the slips plan:
              - Loans last three weeks.
              - Slips are printed twice,
                once for the shelf.

              ## Blockers
              The printer has no paper.
        - files: {.planning/STATE.md: "| Plan | Time |\n|-|-|\n| Phase 02 P01 | 4 min |\n| Phase 02 P01 | 4 min |\n"}
          repaired: {.planning/STATE.md: "| Plan | Time |\n|-|-|\n| Phase 02 P01 | 4 min |\n"}
        - files: {.planning/STATE.md: "纸用完了。\n\n请问前台。\n\n纸用完了。\n\n请问前台。\n\n纸用完了。\n\n请问前台。\n"}
          repaired: {.planning/STATE.md: "纸用完了。\n\n请问前台。\n"}
      passes:
        - files: {.planning/STATE.md: "Monday\n\nAll the tests pass again.\n\nTuesday\n\nAll the tests pass again."}
        - files: {.planning/STATE.md: "<details>\n<details>\nDesk\n:\n:\nSlips\n</details>\n</details>"}
        - about: The same words about two things are no repeat.
          files:
            .planning/STATE.md: |
              ## Monday
              Stopped at: the desk plan
              Resume file: none is needed

              Stopped at: the slips plan
              Resume file: none is needed
              ## Tuesday
              Stopped at: the desk plan
              Resume file: none is needed

  - code: X032
    name: doubled-backslashes
    severity: warning
    description: >-
      A value in STATE.md is escaped again on each write, so its backslashes double until the file is unusable.
    let:
      lines: state.lines.filter(line, line.kind == 'front_matter' || line.kind == 'prose')
      grown: lines.filter(line, without_code(line).matches(patterns.doubled_backslashes))
    for: "state.text.matches(patterns.doubled_backslashes) ? grown : []"
    as: line
    subject: "{line.text.split(':')[0].shorten(params.quoted_width)}"
    message: >-
      Line {line.line} of STATE.md has {size(line.text.capture(patterns.doubled_backslashes).match)} backslashes in a
      row{in_workstream}
    fix: Reword the value so that it needs no quotes or backslashes.
    repair: collapseBackslashes
    examples:
      flags:
        - files:
            .planning/STATE.md: |
              ---
              stopped_at: "The \\\\\\\"desk\\\\\\\" plan, in C:\\\\\\\\loans"
              ---
          subjects: [stopped_at]
          repaired:
            .planning/STATE.md: |
              ---
              stopped_at: "The \"desk\" plan, in C:\\loans"
              ---
      passes:
        - files:
            .planning/STATE.md: |
              ---
              stopped_at: "The \"desk\" plan, in C:\\loans"
              ---
              The pattern is `a\\\\b`.

repairs:
  dropRepeats:
    description: Delete the exact copies, with the blank lines before them.
    safety: safe
    detail: 'lines deleted: {size(repeated_lines)}'
    steps:
      - drop_line: '{state_file.path}'
        for: runs_in(repeated_lines)
        as: run
        line: state_body[run.start - 1].line + 1
        through: state_body[run.end - 1].line

  collapseBackslashes:
    description: Cut each run of backslashes down to one escape. How many there were at first is a guess.
    safety: unsafe
    as: line
    let:
      quotes_mended: line.text.replaceAll(patterns.overescaped_quote, '\\"')
    steps:
      - replace_in_line: '{line.path}'
        line: line.line
        old: '{line.text}'
        new: "{quotes_mended.replaceAll(patterns.doubled_backslashes, r'\\\\')}"
