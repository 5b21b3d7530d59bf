# Shipping a milestone collapses its part of the roadmap, so its phases often survive only as a range: "Phases 6-9".

patterns:
  range_hint:
    description: A line without this is not searched for ranges.
    regex: '(?i)(?:ph|f)as[ei]|étape|фаз|этап|阶段|フェーズ'
  emphasis:
    description: The marks that are deleted before ranges are read.
    regex: '[*`]|__'
  range_ending:
    description: Letters and decimals after a number, which a range ignores.
    regex: '(?:[A-Za-z]|\.\d+)*+'
    matches: ['a', '.1', '']
    rejects: ['-9']
    whole: true
  counted_noun:
    description: What makes the number before it a count.
    regex: '\s*(?i:phase|plan|task)s?\b'
    matches: [' phases', ' Plan']
    rejects: [' planned']
    whole: true
  range_dash:
    description: The dash between the two ends of a range.
    regex: ' ?[-–—] ?'
  count_remark:
    description: A count that follows a phase after a spaced dash, as in "Phase 11 — 14 plans".
    regex: ' [-–—] \d+(?&counted_noun)'
  range_end:
    description: The "-9" of "6-9", with 9 as `last`.
    regex: |-
      (?x:
        (?!(?&count_remark))
        (?&range_dash) (?<last>(?>(?&number)))
        (?!-\d)  # That would be a date.
        (?&range_ending)
      )
    matches: ['-9', ' – 12.1', —4b]
    rejects: [' — 14 plans', '-03-01']
    whole: true
  range_item:
    description: One number or a range, unless it is a count.
    regex: '(?>(?<first>(?&number))(?&range_ending)(?&range_end)?)(?!(?&counted_noun))'
    matches: ['6', '6-9', '2.1–2.4']
    rejects: ['4 phases']
  count_before_range:
    description: 'The count in "Phases: 5 (414-418)".'
    regex: '\d+\s*\((?=\d+(?&range_ending)(?&range_end))'
    matches: ['5 (414-418)']
    rejects: ['5 (11 plans)']
  range_label:
    description: The words before a list of ranges.
    regex: '(?<!\p{L})(?i:phases(?:\s+completed)?|phasen|fases|fasi|étapes|фазы|этапы|阶段|フェーズ):?\s+'
    matches: ['Phases ', 'Phases completed: ', 'Phasen ']
    rejects: ['Phase ']
    whole: true
  range_list:
    description: A list of ranges, with the words before it.
    regex: '(?&range_label)(?&count_before_range)?(?<items>(?&range_item)(?:\s*[,+&]\s*(?&range_item))*)'
    matches: ['Phases 6-9, 11', 'Phases completed: 1-3', 'Phases: 5 (414-418)']
    rejects: ['Phases completed: 4 phases, 6 plans']
  single_phase:
    description: The one phase on the line of a milestone.
    regex: '(?<!\p{L})(?i:(?&phase_noun))[\t\p{Zs}]+(?<first>(?&number))(?!\w|[.-]\d)'
    matches: ['✅ v1.2 Export — Phase 7']
    rejects: ['Phase 7.1', 'Phase 7-9']
  range_cell:
    description: A first cell that is a range. With a zero after the hyphen, it is an id.
    regex: '^(?&phase_word)?(?<first>(?&number))[-–—](?!0)(?<last>(?&number))'
    matches: ['4-6. Search']
    rejects: ['2-01. Queue']

views:
  ranges:
    description: The ranges of the roadmap and of MILESTONES.md.
    value: roadmap_ranges + recorded_ranges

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
    description: A text without the marks for bold, italics and code.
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
