# Checks that a plan gives itself, but that cannot pass or cannot fail. These rules run only with --plans, and have the
# severities of GSD's `verify plan-structure`. They honour its markers, such as <!-- planner-discipline-allow: TEXT -->.

patterns:
  criteria_block:
    description: An element that says how a task is checked, and its `text`.
    regex: '(?s)<(?<element>acceptance_criteria|verify|automated)(?:\s[^<>]*+)?>(?<text>.*?)</(?P=element)>'
  action_block:
    description: What a task is to do, as `text`.
    regex: '(?s)<action(?:\s[^<>]*+)?>(?<text>.*?)</action>'
  files_block:
    description: The files that a task changes, as `text`.
    regex: '(?s)<files(?:\s[^<>]*+)?>(?<text>.*?)</files>'
  # Where one command of a line ends.
  command_break: '&&|&amp;&amp;|\|\||\n|</?automated>'
  # grep with the flag that counts, and without the one that inverts.
  counting_grep: '\bgrep(?=(?: -\S+)*? (?:-[A-Za-z]*c|--count))(?!(?: -\S+)*? -[A-Za-z]*v)(?: -\S+)++ '
  # What grep is to look for.
  grep_target: '(?:''(?<single>[^'']++)''|"(?<double>[^"]++)"|(?<bare>[^\s''"]++))'

  exact_line_count:
    description: An exact count above one, out of grep.
    regex: '(?&counting_grep).*?(?:(?<![<>!=])==?|-eq|returns exactly)\s*(?:[2-9]|[1-9]\d+)\b'
    matches: [grep -c due desk.py == 2, grep -ic due desk.py returns exactly 12]
    rejects: [grep -c due desk.py >= 2, grep -c due desk.py == 1]
  all_seen_failing:
    description: A claim that a whole set of tests failed before the change.
    regex: '(?i)\b(?:all \w+ tests|tests \d+ through \d+) were observed failing'
    matches: [All seven tests were observed failing]
  variable_as_command:
    description: A command that is an unquoted variable.
    regex: '^[\s`*-]*\$[A-Z_][A-Z0-9_]*\s+\S'
    matches: [$RUN desk]
    rejects: ['"$RUN" desk', Look in $HOME now]
  padded_count:
    description: The output of wc, compared as text.
    regex: '\bwc\b.*\|\s*grep -[A-Za-z]*x'
    matches: [wc -l loans.csv | grep -qx 3]
  relative_commit:
    description: A commit that is named by its distance from the last one.
    regex: '\bgit (?:diff|log)\b.*\bHEAD~\d'
    matches: [git diff HEAD~1]
  piped_git:
    description: A git command whose failure a pipe hides.
    regex: '\bgit [a-z][^|]*+\|'
    matches: [git ls-files | wc -l]
    rejects: [cat loans.csv | git hash-object]
  bare_diff:
    description: A diff that names no commit and no file.
    regex: '\bgit diff(?: --?[\w=-]++)*+\s*(?:[`|);]|$)'
    matches: [git diff --stat]
    rejects: [git diff HEAD]

  zero_count:
    description: A check that grep counts no line with some text.
    regex: '(?&counting_grep)(?&grep_target).*?(?:(?<![<>!=])==?|-eq)\s*0\b'
    matches: ['grep -c "fax" desk.py == 0']
    rejects: ['grep -vc "fax" desk.py == 0']
  file_wide_ban:
    description: A check that a whole `file` lacks some text.
    regex: '(?:!\s*grep(?: -\S+)*+ |(?=(?&zero_count))(?&counting_grep))(?&grep_target) (?<file>[\w./-]++)'
    matches: ['! grep -q fax desk.py', 'grep -c fax desk.py == 0']
    rejects: ['grep -q fax desk.py']

views:
  criteria_traps:
    description: Each kind of unsound check, with GSD's `name` for it, its `pattern`, `is_fatal` and `what` it is.
    value:
      - "trap('R1', patterns.exact_line_count, true, 'expects an exact count of grep -c, which counts lines')"
      - "trap('R2', patterns.all_seen_failing, true, 'wants every test seen failing, though some may pass already')"
      - "trap('R3', patterns.variable_as_command, true, 'runs an unquoted variable, which zsh does not split')"
      - "trap('R4', patterns.piped_git, false, 'pipes git into a command that hides its failure')"
      - "trap('R5', patterns.padded_count, true, 'compares the output of wc as text, which BSD pads')"
      - "trap('R6', patterns.relative_commit, true, 'counts back from HEAD, where another session may commit')"
      - "trap('R6', patterns.bare_diff, false, 'runs git diff without a range, which shows nothing once committed')"

functions:
  trap:
    description: An entry of `criteria_traps`.
    args: [name, pattern, is_fatal, what]
    value: {name: name, pattern: pattern, is_fatal: is_fatal, what: what}

  texts_of:
    description: The `text` of each element that a pattern finds.
    args: [text, element]
    value: text.captureAll(element).map(found, found.text)

  target_of:
    description: What grep looks for, in a match of `grep_target`.
    args: [found]
    value: '[found.single, found.double, found.bare].find(each, each != null)'

  is_allowed:
    description: Whether a plan has a marker of some kind that starts with a text.
    args: [plan, marker, text]
    value: plan.file.text.matches(r'<!--\s*' + marker + r':\s*' + regexEscape(text))

rules:
  - code: X067
    name: unsound-criterion
    severity: error
    description: >-
      A task's check is written so that it fails on good work, or passes on bad. If it only may, this is a warning.
    modes: [plans]
    for: live_plans
    as: plan
    let:
      blocks: plan.file.text.captureAll(patterns.criteria_block)
      commands: blocks.flatMap(block, block.text.splitOn(patterns.command_break))
      claims: blocks.map(block, block.element == 'acceptance_criteria', block.text)
      traps: >-
        criteria_traps.filter(each,
          (each.pattern == patterns.all_seen_failing ? claims : commands).exists(text, text.matches(each.pattern))
          && !is_allowed(plan, 'plan-criteria-allow', each.name + ' - '))
    when: size(traps) > 0
    subject: '{plan.name}'
    message: "A check of {plan.name} {traps.map(each, each.what).join('; one ')}{in_workstream}"
    fix: 'Reword the check, or keep it with a marker: <!-- plan-criteria-allow: {traps[0].name} - why -->.'
    items: traps.map(each, each.name).distinct()
    checks:
      - {when: 'traps.exists(each, each.is_fatal)'}
      - {unless: 'traps.exists(each, each.is_fatal)', severity: warning}
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<verify>grep -c due desk.py == 2</verify>'}
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<verify>make && git diff --stat</verify>'}
      passes:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<action>git diff HEAD~1</action>'}
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: |
              <verify>git diff HEAD~1</verify> <!-- plan-criteria-allow: R6 - nobody else commits -->

  - code: X068
    name: banned-text-in-action
    severity: error
    description: >-
      A plan checks that some text is gone, and also spells it out in an action, from where it is easily copied into a
      comment. If the text is unquoted, and so uncertain, this is a warning.
    modes: [plans]
    for: live_plans
    as: plan
    let:
      actions: texts_of(plan.file.text, patterns.action_block).map(text, text.replaceAll(patterns.zero_count, ''))
      echoed: >-
        plan.file.text.captureAll(patterns.zero_count).filter(found,
          actions.exists(text, text.contains(target_of(found)))
          && !is_allowed(plan, 'planner-discipline-allow', target_of(found)))
      targets: echoed.map(found, target_of(found)).distinct()
    when: size(echoed) > 0
    subject: '{plan.name}'
    message: '{plan.name} checks that {targets} is gone, but has it in an action{in_workstream}'
    fix: 'Describe it in other words, or keep it with a marker: <!-- planner-discipline-allow: {targets[0]} -->.'
    items: targets
    checks:
      - {when: 'echoed.exists(found, found.bare == null)'}
      - {unless: 'echoed.exists(found, found.bare == null)', severity: warning}
    examples:
      flags:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<action>Drop fax</action> grep -c "fax" desk.py == 0'}
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<action>Drop fax</action> grep -c fax desk.py == 0'}
      passes:
        - files: {.planning/phases/02-loans/02-01-PLAN.md: '<action>Run grep -c "fax" desk.py == 0</action>'}

  - code: X069
    name: banned-text-needed
    severity: warning
    description: One task checks that a file lacks some text, which another task is to write into that file.
    modes: [plans]
    for: live_plans
    as: plan
    let:
      tasks: plan.file.text.captureAll(patterns.task_block)
      clashes:
        for: tasks
        as: task
        let:
          checks: texts_of(task.body, patterns.criteria_block)
          others: tasks.filter(other, other.start != task.start)
        value: >-
          checks.flatMap(text, text.captureAll(patterns.file_wide_ban)).filter(ban, others.exists(other,
            texts_of(other.body, patterns.files_block).exists(text, text.contains(ban.file))
            && texts_of(other.body, patterns.action_block).exists(text,
              target_of(ban).split('.*').all(part, text.contains(part)))))
      targets: >-
        clashes.flatten().map(ban, target_of(ban)).distinct()
          .filter(text, !is_allowed(plan, 'planner-region-allow', text))
    when: size(targets) > 0
    subject: '{plan.name}'
    message: One task of {plan.name} bans {targets} from a file in which another needs it{in_workstream}
    fix: 'Search only a part of the file, or keep it with a marker: <!-- planner-region-allow: {targets[0]} -->.'
    items: targets
    examples:
      flags:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: |
              <task><verify>! grep -q 'sleep' desk.py</verify></task>
              <task><files>desk.py</files><action>Retry after a sleep.</action></task>
      passes:
        - files:
            .planning/phases/02-loans/02-01-PLAN.md: |
              <task><verify>! grep -q 'sleep' desk.py</verify></task>
              <task><files>slips.py</files><action>Retry after a sleep.</action></task>
