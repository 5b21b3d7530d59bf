# The types of event that each format knows.

params:
  extra_event_types:
    type: list
    items: string
    default: []
    description: Further types that your DSH knows, because a plugin or a later release adds them.

  event_types:
    items: map
    description: The types that DSH itself knows, and the formats in which it does.
    default:
      - formats: [0, 1, 2, 3, 4]
        types: [
          agent-preset/selected, agent/inbox/spliced, approval/asked, approval/decided, approval/policy,
          assistant/message, command/done, command/run, compaction/end, compaction/prune, compaction/start,
          compaction/summary, feedback/record, goal/change, hook/invoked, hook/result, llm/retry, llm/retry-started,
          model/selection, permission/preset, plan/mode, request/context, request/header, sandbox/mode,
          schedule/change, session-log-deepseek/delivery-accepted, session/end-seed, session/title,
          session/title-llm-request, step/end, step/start, subagent/descriptor, subagent/model-selection-policy,
          team/member, team/message/delivered, team/message/queued, team/task, todo/write, tool-workflow/agent-end,
          tool-workflow/agent-start, tool-workflow/run-end, tool-workflow/run-start, tool/call, tool/result, turn/end,
          turn/start, user/message, web/deepseek-search-llm-request]
      - {formats: [0], types: [steering/message]}
      - {formats: [0, 1], types: [assistant/chunk, reasoning-chunks, text-chunks, tool-call-chunks]}
      - {formats: [0, 1, 2], types: [tool/code-dispatch, tool/code-dispatch-start]}
      - {formats: [2, 3, 4], types: [assistant/attempt, feedback/message-delete, feedback/message-put]}
      - formats: [3, 4]
        types: [
          deliverables/presented, image/offload, subagent/catalog, system/message, tool/ptc-dispatch,
          tool/ptc-dispatch-start, workspace/changes]
      - {formats: [4], types: [developer/message, job/registered, job/settled, working-directory/change]}

constants:
  retired_in_v0: [request/header-delta, mode/set]

views:
  released_types:
    description: The types of event that DSH itself knows in this format.
    value: params.event_types.filter(group, version in group.formats).flatMap(group, group.types)

  is_known_type:
    description: Whether DSH, or a plugin that the user has declared, knows this event's type.
    value: event.key in released_types || event.key in params.extra_event_types

  is_retired_type:
    description: Whether only the earliest builds wrote this type.
    value: version == 0 && event.key in constants.retired_in_v0

  can_mark_ignorable:
    description: Whether X-06 applies. It is of no use to an upgrade from format 2 or older.
    value: '!event.torn && !(upgrading && version <= 2)'

  unknown_type_advice:
    description: What to do about an event of unknown type.
    let:
      register: {text: 'If a plugin that you run registers this type, add it to `extra_event_types`.'}
    cases:
      - {when: can_mark_ignorable, text: '{register} If not, run --repair --unsafe-repairs to mark it as ignorable.'}
      - {when: upgrading && version <= 2, value: constants.advice.keep_release}
      - {value: register}

rules:
  - code: R-04
    name: unknown-event-type
    severity: error
    description: DSH refuses a type of event that it does not know, unless the event is marked `ignorable`.
    requires: [R-03]
    unless: has(row.ignorable)
    fix: '{unknown_type_advice}'
    repair: X-06-mark-ignorable
    checks:
      - on: [$any]
        unless: [is_known_type, is_retired_type]
        subject: '{culprit}'
        message: '{the_event} is of a type that format {version} does not know'
      # Only an upgrade knows the old names, under which the other rules do not see these events.
      - on: constants.renamed_since_v0.values()
        when: [forecasting, row.type != event.key && !(row.type in params.extra_event_types)]
        subject: '{row.type}'
        message: '{row.type} (seq {seq}) is of a type that format {version} does not know'
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, &meter {type: meter/tick, seq: 0, time: 0, data: {}}]}
          repaired: {session.jsonl: [{version: 4}, {type: meter/tick, seq: 0, time: 0, data: {}, ignorable: true}]}
        - about: A compaction's event under its first name.
          files: {session.jsonl: [{version: 0}, {<<: *meter, type: compact/start}]}
        - about: Each format has its own list.
          files: {session.jsonl: [{version: 4}, {type: assistant/chunk, seq: 0, time: 0, data: {}}]}
      passes:
        - files: {session.jsonl: [{version: 4}, {<<: *meter, ignorable: true}]}
        - {params: {extra_event_types: [meter/tick]}, files: {session.jsonl: [{version: 4}, *meter]}}

  - code: R-05
    name: retired-event
    severity: error
    description: Early builds wrote events that no release can replay. Marking them `ignorable` does not help.
    requires: [R-03]
    subject: '{culprit}'
    fix: Open the session with the build of DSH that wrote it.
    checks:
      - on: [request/header]
        when: field('reason') == 'fallback'
        message: '{the_event} has the retired reason `fallback`'
      - {on: constants.retired_in_v0, when: is_retired_type, message: '{the_event} is of a retired type'}
    examples:
      flags:
        - files: {session.jsonl: [{version: 0}, {type: mode/set, seq: 0, time: 0, data: {}, ignorable: true}]}
        - files: {session.jsonl: [{version: 4}, {type: request/header, seq: 0, time: 0, data: {reason: fallback}}]}
      passes:
        - files: {session.jsonl: [{version: 4}, {type: request/header, seq: 0, time: 0, data: {reason: resume}}]}

repairs:
  X-06-mark-ignorable:
    description: >-
      Mark an event of unknown type as `ignorable`, which asserts that the conversation does not depend on it.
      A log of format 0 to 2 then loads, but cannot be upgraded.
    safety: unsafe
    when: can_mark_ignorable
    steps:
      - {set_in_line: '{log.path}', line: event.line, keys: "['ignorable']", value: true}
