# The upgrade from format 2 or older turns the system prompt into a message inside a step, ahead of all others.
# Importers tend to write the prompt first, and open the step after it. The repair opens the step earlier, and so has
# to renumber the events in between, and all that cites them.

constants:
  # Where an event may hold the seq of another, or a list of them.
  citing_keys:
    all: [[surfaceOp, start], [surfaceOp, end]]
    command/done: [[data, sourceEventSeq]]
    session/title: &message_seqs [[data, messageSeqs]]
    session/title-llm-request: *message_seqs
    compaction/prune: &shadow [[data, shadowedSeqs], [data, shadowedRange, start], [data, shadowedRange, end]]
    compaction/summary: *shadow

views:
  precedes_first_step:
    description: Whether this is a message that would come before the system prompt.
    value: is_message_event && !has_stepped

  changes_prompt_between_steps:
    description: Whether this is a request whose new system prompt has no step to go into.
    value: event.key == 'request/header' && !in_step && request.?system.orValue('') != system_prompt

  citations:
    description: Each place in this row that holds seqs, with what it holds.
    let:
      places: constants.citing_keys.all + constants.citing_keys[?event.key].orValue([])
      held: "places.map(keys, {'keys': keys, 'seqs': keys.fold(owner, key, row, owner[?key].orValue(null))})"
    value: >-
      held.filter(each, each.seqs != null)
      + (has(row.sourceEventSeqs) ? [{'keys': ['sourceEventSeqs'], 'seqs': cited}] : [])

  late_turn_start:
    description: The start of the early event's turn, as a list of one, if that too comes after it.
    value: "early_event.in_turn ? [] : next_boundaries.take(1).filter(each, each.type == 'turn/start')"

  late_step_start:
    description: The start of the next step in that turn, as a list of one, if there is any.
    value: next_boundaries.drop(size(late_turn_start)).take(1).filter(each, each.type == 'step/start')

  can_open_step:
    description: Whether a step can be opened before the early event. A request needs the one that it belongs to.
    value: >-
      early_event != null && !derailed && (log.torn == null || log.torn.line > log.lines)
      && (early_event.in_turn || late_turn_start != [])
      && (late_step_start != [] || early_event.type != 'request/header')

  moved_rows:
    description: The rows that the repair puts before the early event.
    value: late_turn_start + late_step_start

  added_rows:
    description: An empty step, for a turn that has none.
    for: "late_step_start == [] ? ['step/start', 'step/end'] : []"
    as: type
    value:
      type: type
      seq: "early_event.seq + size(moved_rows) + (type == 'step/end' ? 1 : 0)"
      time: early_event.time
      data: {turn: early_event.turn + size(late_turn_start), step: 1}

functions:
  new_seq:
    description: The seq of an event once the step is opened earlier.
    args: [old]
    let:
      position: moved_rows.map(each, each.seq).indexOf(old)
    cases:
      - {unless: isInt(old) && old >= early_event.seq, value: old}
      - {when: position >= 0, value: early_event.seq + position}
      - {value: 'old + size(added_rows) + moved_rows.count(each, each.seq > old)'}

state:
  system_prompt:
    description: The system prompt of the latest request, or an empty string.
    initial: ''
    updates:
      - {on: [request/header], when: upgrades_strictly, set: "request.?system.orValue('')"}

  has_stepped:
    initial: false
    updates:
      - {on: [step/start], set: true}

  early_event:
    description: The first event that comes before the step that it needs.
    initial: null
    updates:
      - on: message_types + ['request/header']
        requires: [R-03]
        when: [upgrades_strictly, (precedes_first_step || changes_prompt_between_steps) && early_event == null]
        set: "this_event.merge({'subject': culprit, 'time': row.time, 'turn': turn, 'in_turn': in_turn})"

  next_boundaries:
    description: The first starts of turns and steps, or ends of turns, after that event.
    initial: []
    keep_first: 2
    updates:
      - {on: [turn/start, step/start, turn/end], when: early_event != null, append: this_event}

  rows_to_renumber:
    description: The rows after that event whose seqs, or whose citations, may change.
    initial: []
    updates:
      - on: [$any]
        requires: [P-04]
        when: [upgrading, early_event != null, "late_step_start == [] || !is_packed && citations != []"]
        append: {line: event.line, seq: seq, key: "is_packed ? 'seq0' : 'seq'", citations: citations}

rules:
  - code: U-05
    name: no-place-for-system-prompt
    severity: error
    description: >-
      The upgrade from format 2 or older turns the system prompt into a message inside a step. It fails if another
      message comes before the first step, or if the prompt changes between steps.
    requires: [R-03]
    when: upgrades_strictly
    unless: derailed
    fix: '{constants.advice.keep_release}'
    settle:
      # Only the whole log shows that a step can be opened. The last two checks then report the fault, with its repair.
      - {when: can_open_step, severity: off}
      - {when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}
    checks:
      - on: message_types
        when: precedes_first_step
        subject: '{culprit}'
        message: '{the_event} comes before the first step'
      - on: [request/header]
        when: changes_prompt_between_steps
        subject: '{culprit}'
        message: '{the_event} changes the system prompt outside a step'
      - &repairable
        let:
          fault: >-
            early_event.type == 'request/header' ? 'changes the system prompt outside a step'
              : 'comes before the first step'
        when: upgrading && can_open_step
        at: early_event
        subject: '{early_event.subject}'
        details: {seq: early_event.seq, type: early_event.type, tool: null}
        message: '{early_event.name} {fault}'
        fix: "{upgrade_advice('open a step before it', added_rows == [])}"
        repair: [X-15-open-step-earlier, X-15-add-empty-step]
      - <<: *repairable
        when: forecasting && can_open_step
        severity: warning
        message: '{early_event.name} {fault}; {refusal_note}'
    examples:
      flags:
        - files:
            session.jsonl: [{version: 0}, &user {type: user/message, seq: 0, time: 0, data: {}, surfaceOp: append}]
        - files:
            session.jsonl: [{version: 0}, {type: request/header, seq: 0, time: 0, data: {header: {system: Be brief.}}}]
        - files:
            session.jsonl: &prompt_first
              - {version: 0}
              - *user
              - &turn {type: turn/start, seq: 1, time: 0, data: {turn: 1}}
              - &step {type: step/start, seq: 2, time: 0, data: {turn: 1, step: 1}}
              - &title {type: session/title, seq: 3, time: 0, data: {messageSeqs: [0]}}
        - about: The turn and the step move ahead of the prompt, and the title follows the prompt's new seq.
          options: {upgrade: true}
          files: {session.jsonl: *prompt_first}
          repaired:
            session.jsonl:
              - {version: 0}
              - {<<: *turn, seq: 0}
              - {<<: *step, seq: 1}
              - {<<: *user, seq: 2}
              - {<<: *title, data: {messageSeqs: [2]}}
        - about: The first turn ended before any step.
          options: {upgrade: true}
          files:
            session.jsonl: [{version: 0}, {<<: *turn, seq: 0}, {<<: *user, seq: 1}, {<<: *turn, type: turn/end, seq: 2}]
          repaired:
            session.jsonl:
              - {version: 0}
              - {<<: *turn, seq: 0}
              - {<<: *step, seq: 1}
              - {<<: *step, type: step/end}
              - {<<: *user, seq: 3}
              - {<<: *turn, type: turn/end, seq: 4}
      passes:
        - files: {session.jsonl: [{version: 0}, {<<: *step, seq: 0}, {<<: *user, seq: 1}]}

repairs:
  X-15-open-step-earlier:
    description: Move the start of a step, and of its turn, ahead of the prompt or request that came too early.
    safety: safe
    independent: true
    when: upgrading && added_rows == []
    let: &renumbering
      edits:
        for: rows_to_renumber
        as: later
        value: >-
          ([{'keys': [later.key], 'seqs': later.seq}] + later.citations).map(each, each.merge({
            'line': later.line, 'new': isList(each.seqs) ? each.seqs.map(old, new_seq(old)) : new_seq(each.seqs)}))
    steps: &open_step
      - {move_line: '{log.path}', for: moved_rows, as: moved, line: moved.line, before_line: early_event.line}
      - {insert: '{log.path}', for: added_rows, as: added, text: '{toJson(added)}', before_line: early_event.line}
      - {set_in_line: '{log.path}', line: early_event.line, keys: "['seq']", value: new_seq(early_event.seq)}
      - set_in_line: '{log.path}'
        for: edits.flatten().filter(edit, edit.new != edit.seqs)
        as: edit
        line: edit.line
        keys: edit.keys
        value: edit.new
      - set_in_line: '{log.path}'
        when: version <= 1 && inherited_events > early_event.seq
        line: 1
        keys: "['seedLength']"
        value: inherited_events + size(added_rows) + moved_rows.count(each, each.seq >= inherited_events)
    detail: moved {moved_rows.map(each, each.type)} before line {early_event.line}

  X-15-add-empty-step:
    description: Invent an empty step before the first prompt, whose turn has none, and renumber all later events.
    safety: unsafe
    independent: true
    when: upgrading
    let: *renumbering
    steps: *open_step
    detail: added an empty step before line {early_event.line}
