# Front matter that GSD cannot read, and the two slips that have one right answer: a missing quote, a missing `---`.

params:
  files_with_front_matter:
    default: [STATE.md, PLAN.md, SUMMARY.md, VERIFICATION.md]
    items: string
    description: The files whose front matter GSD reads. PLAN.md stands for 02-01-PLAN.md too.

patterns:
  yaml_line:
    description: A line that belongs to front matter - a key, an item, or anything indented.
    regex: '(?:\w[\w -]*+:(?!\S)|-[ \t]|[ \t]+\S|[\]}])[^\n]*+(?:\n|$)'
    matches: ["wave: 1\n", '  - desk.py', '- desk.py']
    rejects: ['# Plan', All is lent., <objective>]
    whole: true
  yaml_gap:
    description: Empty lines and comments inside front matter. A capital after them starts the body, as in a field.
    regex: '(?:[ \t]*\n|#[^\n]*\n(?!\n))++(?![A-Z])'
    matches: ["\nwave: 1", "# Order\nwave: 1"]
    rejects: ["\nPhase: 2"]
  front_matter_start:
    description: The `opening` line and the `block` of YAML after it, whether or not a second `---` closes that.
    regex: '^(?<opening>---[ \t]*\n)(?<block>(?:(?&yaml_gap)?(?&yaml_line))++)'
  closing_line:
    description: The start of what follows a block that is closed.
    regex: '^(?:[ \t]*\n|#[^\n]*\n(?=---))*+---[ \t]*(?:\n|$)'
  body_start:
    description: The start of a text that cannot be front matter - a heading, a tag or a misspelt closing line.
    regex: '^\s*+(?:#+ |<\w|[*_=—-]{2,}\s|$)'
  stacked_blocks:
    description: The `first` block of front matter, and the `others` that stand right after it.
    regex: '^(?<first>---\n(?&yaml_line)++---\n)(?<others>(?:\n*+---\n(?&yaml_line)++---\n)++)'
    matches: ["---\nwave: 2\n---\n\n---\nwave: 1\n---\n"]
    rejects: ["---\nwave: 1\n---\n\n---\n\n# Plan"]
  entry_lead:
    description: What stands before a value - its indentation, the dash of an item, its key.
    regex: ' *+(?:- ++(?:[\w-]++: ++)?|\w[\w -]*+: ++)'
    matches: ['goal: ', '  - ', '  - path: ']
    whole: true
  yaml_entry:
    description: >-
      One `value` with its `lead`, and the lines that continue it. A block of literal text matches whole and has no
      `value`, so that nothing in it is taken for one.
    regex: >-
      (?mx) ^ (?=(?<indent>[ ]*+)) (?&entry_lead) [|>][+-]?[ ]*$ (?:\n(?:(?P=indent)[ ].*|$))*+
      | ^ (?<lead>(?&entry_lead)) (?<value>\S.*+ (?:\n(?:[ ]++(?!-[ ]|[\w-]++:(?!\S)|\#)\S|[\]}]).*+)*+)
  double_quoted:
    description: A value that is in double quotes from end to end.
    regex: '^"(?:[^"\\]|\\(?s:.))*+"$'
  lone_backslash:
    description: A backslash that escapes neither a quote nor a backslash, after the pairs before it.
    regex: '(?<!\\)(?<pairs>(?:\\\\)*+)\\(?!")'
  unclosed_quote:
    description: A value that opens with a quote and has no other.
    regex: '^(?:"[^"]*|''[^'']*)$'
  plain_list:
    description: A list on one line, with no quote in it and no comma within an item's own brackets.
    regex: '^\[(?<items>(?:[^\[\](){}"''\n]|\[[^\[\],"''\n]*\]|\([^(),"''\n]*\)|\{[^{},"''\n]*\})*+)\]$'
    matches: ['[app/[id]/page.ts, @desk/forms]']
    rejects: ['[Map(a, b)]', '[draft] notes']
  broken_collection:
    description: A value that was meant as a list or a map. Quotes would turn it into a text.
    regex: '^\[(?:[^\]]*$|(?s:.*)\]$)|^\{(?:[^}]*$|(?s:.*)\}$)'

views:
  unfinished_plan_paths:
    description: The paths of the plans that are open, or whose phase is not finished, as a set.
    let:
      unfinished: plans.filter(plan, plan.directory.key in live_keys && !is_finished(plan.directory.key))
    value: (open_plans + unfinished).map(plan, plan.path).toSet()

functions:
  single_quoted:
    description: A text as YAML writes it in single quotes.
    args: [text]
    value: >-
      "'" + text.replace("'", "''") + "'"

  quoted_value:
    description: A value that YAML refuses, with the quotes that it lacks. A list that is past mending is left as it is.
    args: [value]
    let:
      list: value.capture(patterns.plain_list)
      items: list.items.split(',').map(each, each.trim()).filter(each, each != '')
    cases:
      - when: value.matches(patterns.double_quoted)
        value: value.replaceAll(patterns.lone_backslash, '${pairs}\\\\')
      - {when: value.matches(patterns.unclosed_quote), value: value + value.take(1)}
      - {when: list != null, text: '[{items.map(each, single_quoted(each))}]'}
      - {when: value.matches(patterns.broken_collection), value: value}
      - {value: single_quoted(value)}

  with_quotes:
    description: A block of YAML in which each value that is not valid on its own is quoted.
    args: [block]
    let:
      invalid: block.captureAll(patterns.yaml_entry).filter(entry, entry.value != null && !isYaml(entry.match))
    value: >-
      invalid.reverse().fold(text, entry, block,
        text.take(entry.start) + entry.lead + quoted_value(entry.value.trim()) + text.drop(entry.end))

  with_mended_front_matter:
    description: A file's text with the quotes and the closing line that it lacks; null if that does not mend it.
    args: [file]
    let:
      start: file.text.capture(patterns.front_matter_start)
      rest: file.text.drop(start.end)
      block: 'isYaml(start.block) ? start.block : with_quotes(start.block)'
      is_closed: rest.matches(patterns.closing_line)
      # A later --- that closes it today is a rule in the body, if the body has plainly begun before it.
      ends_here: rest.matches(patterns.body_start) || (rest.startsWith('\n') && file.lines[0].kind != 'front_matter')
      closing: "is_closed ? '' : block.endsWith('\\n') ? '---\\n' : '\\n---'"
    when:
      - file.error == null && start != null
      - 'is_closed ? block != start.block : ends_here'
      - isYaml(block)
    value: start.opening + block + closing + rest

  is_still_read:
    description: >-
      Whether GSD will yet act on the front matter of a file of present work. It reads a plan's until the phase is
      verified, and the others' when it audits the milestone.
    args: [file]
    value: "type_of(file) == 'PLAN.md' ? file.path in unfinished_plan_paths : size(live_keys) > 0"

rules:
  - code: X014
    name: unreadable-frontmatter
    severity: warning
    description: >-
      GSD cannot read a file's front matter, so it misses the status, wave or dependencies written there. For the plan of
      a finished phase, and for any file of a shipped one, this is information.
    as: file
    when:
      - type_of(file) in params.files_with_front_matter
      - file.readable
      - file.front_matter_error != null
    unless: conflict_in(file) != null
    subject: '{planning_path(file)}'
    message: 'The front matter of {planning_path(file)} cannot be read: {file.front_matter_error.message}'
    fix: Keep one block between two --- lines, and quote any value that has a colon or starts with a symbol.
    at: file.front_matter_error
    repair: [mendFrontMatter, dropCopiedFrontMatter, dropOlderFrontMatter]
    checks:
      - for: top_files
      - for: workstream_files
      - for: current_files.filter(each, is_still_read(each))
      - for: phase_files
        unless: file.path in current_paths && is_still_read(file)
        severity: info
        background: '!(file.path in current_paths)'
    examples:
      flags:
        - files:
            .planning/STATE.md: "---\nstatus: executing\n\n# State"
            .planning/phases/02-loans/02-01-PLAN.md: "---\ngoal: Loans: the desk\n---"
          subjects: [STATE.md, phases/02-loans/02-01-PLAN.md]
          repaired:
            .planning/STATE.md: "---\nstatus: executing\n---\n\n# State"
            .planning/phases/02-loans/02-01-PLAN.md: "---\ngoal: 'Loans: the desk'\n---"
        - about: Only the values that need it change, and literal text never does.
          files:
            .planning/phases/02-loans/02-01-SUMMARY.md: |
              ---
              title: "Loans
              files: [app/[id].ts, desk.py]
              note: |
                - `kept`: as: it is
              added:
                - `lend` is the desk's
                  first command
                - pattern: "\d+ \"due\""
                - "Due" dates
                - plain
              ---
          repaired:
            .planning/phases/02-loans/02-01-SUMMARY.md: |
              ---
              title: "Loans"
              files: ['app/[id].ts', 'desk.py']
              note: |
                - `kept`: as: it is
              added:
                - '`lend` is the desk''s
                  first command'
                - pattern: "\\d+ \"due\""
                - '"Due" dates'
                - plain
              ---
        - about: A rule in the body was taken for the closing line.
          files: {.planning/workstreams/kiosk/STATE.md: "---\nstatus: done\n\n# State\n\nAll is lent.\n\n---\n"}
          repaired: {.planning/workstreams/kiosk/STATE.md: "---\nstatus: done\n---\n\n# State\n\nAll is lent.\n\n---\n"}
        - about: Each write put a block on top.
          files: {.planning/STATE.md: "---\nwave: 1\n---\n\n---\nwave: 1\n---\n# State"}
          repaired: {.planning/STATE.md: "---\nwave: 1\n---\n# State"}
        - files: {.planning/STATE.md: "---\nstatus: done\n---\n---\nstatus: unknown\n---\n# State"}
          repaired: {.planning/STATE.md: "---\nstatus: done\n---\n# State"}
        - about: The phase has shipped, so this is information.
          given: shipped_catalogue
          files: {.planning/phases/01-catalogue/01-01-SUMMARY.md: "---\nadded: @desk/labels\n---"}
        - about: Nobody can tell where this list ends, so it is left alone.
          files: {.planning/STATE.md: "---\nblockers: [fines, holds\n---"}
          repaired: {.planning/STATE.md: "---\nblockers: [fines, holds\n---"}
      passes:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: "---\ngoal: 'Loans: the desk'\n---"
            .planning/phases/02-loans/02-CONTEXT.md: "---\ngoal: Loans: the desk\n---"

repairs:
  mendFrontMatter:
    description: Quote the values that YAML refuses, and add the closing --- if it is missing.
    safety: safe
    independent: true
    as: file
    let:
      mended: with_mended_front_matter(file)
    when: mended != null
    steps:
      - {write: '{file.path}', text: '{mended}'}

  dropCopiedFrontMatter:
    description: Delete the blocks of front matter after the first, which only repeat its lines.
    safety: safe
    independent: true
    as: file
    let:
      stack: file.text.capture(patterns.stacked_blocks)
    when: [stack != null, "stack.others.lines().isSubsetOf(stack.first.lines() + [''])"]
    steps: &drop_other_blocks
      - {drop_line: '{file.path}', line: size(stack.first.lines()) + 1, through: size(stack.match.lines())}

  dropOlderFrontMatter:
    description: Delete the blocks of front matter after the first, which is the one that GSD reads.
    safety: unsafe
    independent: true
    as: file
    let:
      stack: file.text.capture(patterns.stacked_blocks)
    when: stack != null
    steps: *drop_other_blocks
