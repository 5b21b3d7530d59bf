# Shipping a milestone collapses its part of the roadmap, so its phases often survive only as a range: "Phases 6-9".

patterns:
  # A line without this is not searched for ranges.
  range_hint: '(?i)phase'
  # The marks that are deleted before ranges are read.
  emphasis: '[*`]|__'
  # Letters and decimals after a number, which a range ignores.
  range_ending: '(?:[A-Za-z]|\.\d+)*+'
  # What makes the number before it a count: "4 phases", "6 plans".
  counted_noun: '\s*(?i:phase|plan|task)s?\b'
  # The "-9" of "6-9". A date is not the end of a range, and neither is a remark: "11 — 14 plans".
  range_end: '(?! [-–—] \d+(?&counted_noun)) ?[-–—] ?(?<last>(?>(?&number)))(?!-\d)(?&range_ending)'
  # "6" or "6-9", unless it is a count.
  range_item: '(?>(?<first>(?&number))(?&range_ending)(?&range_end)?)(?!(?&counted_noun))'
  # The count in "Phases: 5 (414-418)".
  count_before_range: '\d+\s*\((?=\d+(?&range_ending)(?&range_end))'
  # The words before a list of ranges.
  range_label: '\b(?i:phases(?:\s+completed)?):?\s+'
  # "Phases 6-9, 11", "Phases completed: 1-3"
  range_list: '(?&range_label)(?&count_before_range)?(?<items>(?&range_item)(?:\s*[,+&]\s*(?&range_item))*)'
  # The "Phase 7" of "✅ v1.2 Export — Phase 7".
  single_phase: '\b(?&phase_word)(?<first>(?&number))(?!\w|[.-]\d)'
  # A first cell such as "4-6. Search". With a zero, as in 2-01, it is an id.
  range_cell: '^(?&phase_word)?(?<first>(?&number))[-–—](?!0)(?<last>(?&number))'

views:
  ranges: roadmap_ranges + recorded_ranges

  roadmap_ranges:
    description: The ranges of the roadmap, as `first`, `last`, `mark` and `milestone`.
    let:
      in_prose:
        for: roadmap.prose.filter(part, part.text.matches(patterns.range_hint) && !(part.line in declaring_lines))
        as: part
        let:
          listed: ranges_in(part.text)
          single:
            when: part.text.matches(patterns.milestone_line)
            value: without_emphasis(part.text).capture(patterns.single_phase)
          found: 'size(listed) == 0 && single != null ? [single] : listed'
        when: size(found) > 0
        value: of_milestone(marked(found, range_mark(part.text)), part.text)
      in_tables:
        for: phase_rows
        as: row
        let:
          found: row.first_cell.captureAll(patterns.range_cell)
        when: size(found) > 0
        value: "of_milestone(marked(found, row.progress == 'done' ? 'shipped' : range_mark(row.text)), row.text)"
    value: (in_prose + in_tables).flatten()

  recorded_ranges:
    description: The ranges of MILESTONES.md.
    let:
      in_prose:
        for: milestones.prose.filter(part, part.text.matches(patterns.range_hint))
        as: part
        value: of_milestone(marked(ranges_in(part.text), entry_mark(part.line)), show(part.under + [part.text]))
      in_tables:
        for: phase_rows_in(milestones)
        as: row
        value: of_milestone(marked(row.first_cell.captureAll(patterns.range_cell), entry_mark(row.line)), row.text)
    value: (in_prose + in_tables).flatten()

functions:
  without_emphasis:
    args: [text]
    value: text.replaceAll(patterns.emphasis, '')

  ranges_in:
    description: The items of each list of ranges in a line.
    args: [text]
    let:
      lists: without_emphasis(text).captureAll(patterns.range_list)
    value: lists.flatMap(list, list.items.captureAll(patterns.range_item))

  marked:
    description: Ranges, from matches that have `first` and perhaps `last`.
    args: [matches, mark]
    for: matches
    as: found
    value:
      first: int(found.first)
      last: 'int(found.?last.orValue(null) == null ? found.first : found.last)'
      mark: mark

  of_milestone:
    description: Ranges, each with the first version in a text as its `milestone`; empty if there is none.
    args: [spans, text]
    let:
      written: text.capture(patterns.version).?match.orValue('')
    value: "spans.map(span, span.merge({'milestone': written}))"

  range_mark:
    description: A range takes its line's mark only if the line is about a milestone or about shipping.
    args: [text]
    when: text.matches(patterns.milestone_line) || text.matches(patterns.shipped_word)
    value: mark_of(text)

  entry_mark:
    description: What MILESTONES.md records has shipped, unless the entry above it is marked open.
    args: [line]
    let:
      above: milestone_entries.findLast(entry, entry.line <= line)
    value: "above != null && above.is_open ? 'open' : 'shipped'"

  covering_marks:
    description: >-
      The mark of each range that covers a key. Only a shipped range covers inserted phases (1-3 covers 2.1 and 3A),
      and none covers a key such as 2-1.
    args: [key]
    let:
      number: first_number(key)
    for: "key.contains('-') ? [] : ranges"
    as: span
    when:
      - span.first <= number && number <= span.last
      - span.mark == 'shipped' || key == string(number)
    value: span.mark
