# What the upgrade from format 2 or older asks of values beyond their shapes. Each case reads data that has its shape.

patterns:
  json_string:
    description: A string in JSON.
    regex: '"(?:[^"\\]++|\\.)*+"'
    whole: true
    matches: ['"a \" b"']
    rejects: ['"a": "b"']
  minus_zero: '-0(?:\.0+)?(?![\d.])'
  infinite: '-?(?:[1-9][\d.]*[eE]\+?(?:309|3[1-9]\d|[4-9]\d\d|[1-9]\d{3,})|\d{310})'
  unportable_number:
    description: A number in JSON, outside its strings, that JavaScript reads as -0 or as infinite.
    regex: '[:,\[]\s*(?:(?&minus_zero)|(?&infinite))'
    matches: [': -0', ': 1e999']
    rejects: [': -0.5', ': 1e99']
  # 2026-03-01T09:30:00.000Z, on a day that the calendar has.
  leap_year: '\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00'
  day_of_any_year: '(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31'
  instant:
    description: A time in UTC with milliseconds, on a day that the calendar has.
    regex: '^(?!0000)(?:\d{4}-(?&day_of_any_year)|(?&leap_year)-02-29)T(?:[01]\d|2[0-3])(?::[0-5]\d){2}\.\d{3}Z$'
    matches: ['2028-02-29T09:30:00.000Z']
    rejects: ['2027-02-29T09:30:00.000Z', '2028-03-01T09:30:00Z']

constants:
  http_status: {least: 100, most: 599}
  longest_retry_delay_ms: 2147483647
  shortest_schedule_seconds: 300
  goal_state_keys: {clear: [cleared, clearedAt], others: [goal, roundsStarted, createdAt, updatedAt]}
  types_with_value_rules: [
    compaction/summary, hook/result, llm/retry, schedule/change, subagent/descriptor, subagent/model-selection-policy,
    tool/result, turn/end, web/deepseek-search-llm-request]

functions:
  failure_fault:
    description: What is wrong with the record of a failed request, or null.
    args: [failure]
    cases:
      - when: has(failure.status) && ![failure.status].allWhole(constants.http_status.least, constants.http_status.most)
        text: '`status` is no HTTP status'
      - when: has(failure.providerRetryAfterMs) && failure.providerRetryAfterMs <= 0
        text: '`providerRetryAfterMs` is not above 0'

  reference_adds_up:
    description: Whether the counts of a reference to another session agree with each other.
    args: [reference]
    value: >-
      reference.omittedMessages == reference.originalMessages - reference.retainedMessages
      && reference.truncated == (reference.omittedMessages > 0 || reference.omittedBytes > 0)
      && reference.?capturedFormatVersion.orValue(0) <= version
      && (reference.capturedThroughSeq == null || misfit(reference.capturedThroughSeq, 'count') == null)

  spells_goal_change:
    description: Whether a message is exactly the one in which the earliest builds recorded a change of goal.
    args: [holder]
    let:
      change: holder.source.change
      goal: change.?cleared.orValue(change.?goal.orValue(null))
      keys: constants.goal_state_keys[?change.operation].orValue(constants.goal_state_keys.others)
      spelt: {text: '<goal_state>{toJson(keys.map(key, [key, change[key]]).toMap())}</goal_state>'}
    value: >-
      version <= 1 && is_from_user && holder.source.round == 0
      && [goal.id, goal.revision] == [holder.source.goalId, holder.source.revision]
      && holder.content == [{'type': 'text', 'text': spelt}]

  source_value_fault:
    description: What is wrong with the values in a message's source, or null.
    args: [holder]
    let:
      origin: holder.source
      references: origin.references
    cases:
      - when: "origin.kind == 'goal' && (has(origin.change) ? !spells_goal_change(holder) : origin.round == 0)"
        text: its `round` or `change` does not fit its goal
      - when: origin.kind == 'session-reference'
        unless: >-
          references != [] && references.all(index, each, each.inputIndex == index && reference_adds_up(each))
          && references.map(each, each.sessionId).duplicates() == []
        text: its `references` are none, repeat a session, or do not add up

views:
  retry_fault:
    description: What is wrong with the values of an llm/retry, or null.
    cases:
      - {when: has(data.maxRetries) && data.retry > data.maxRetries, text: '`retry` is above `maxRetries`'}
      - {when: data.delayMs < 0 || data.delayMs > constants.longest_retry_delay_ms, text: '`delayMs` is out of range'}
      - {value: failure_fault(data.failure)}

  schedule_fault:
    description: What is wrong with the values of a schedule/change, or null.
    let:
      schedule: data.?schedule.orValue(data)
    cases:
      - {when: schedule.id != schedule.id.trim(), text: '`id` starts or ends with white space'}
      - unless: schedule.pick(['scheduledAt', 'acceptedAt']).values().all(time, time.matches(patterns.instant))
        text: its time is not a date and time in UTC, with milliseconds
      - when: has(schedule.everySeconds) && schedule.everySeconds < constants.shortest_schedule_seconds
        text: '`everySeconds` is below {constants.shortest_schedule_seconds}'

  ending_fault:
    description: What is wrong with the values of a turn/end, or null.
    when: data.reason.kind == 'error'
    cases:
      - when: has(data.reason.error) && !data.reason.hasOnly(['kind', 'error'])
        text: '`reason` has two forms at once'
      - {value: 'failure_fault(data.reason.?error.orValue(data.reason.?failure.orValue(null)))'}

  result_fault:
    description: What is wrong with the values of a tool/result, or null.
    let:
      id: message.id.capture(patterns.closer_id)
      bare_numbers: event.text.replaceAll(patterns.json_string, '')
    cases:
      - when: has(data.error) && result.?isError.orValue(null) != true
        text: it has an `error`, but `isError` is not true
      - when: has(data.error) && data.error.code == 'TOOL_NOT_STARTED'
        unless: id != null && id.cause == 'interrupted' && id.call == call_id
        text: it says that the call never started, but its id is not the one that DSH gives such a result
      - when: has(data.meta) && version <= 1 && bare_numbers.matches(patterns.unportable_number)
        text: '`meta` holds -0 or an infinite number'

  value_fault:
    description: What is wrong with the values of this event, or null.
    cases:
      - {when: event.key == 'tool/result', value: result_fault}
      - {when: event.key == 'turn/end', value: ending_fault}
      - {when: event.key == 'llm/retry', value: retry_fault}
      - {when: event.key == 'schedule/change', value: schedule_fault}
      - {when: event.key == 'hook/result' && data.durationMs < 0, text: '`durationMs` is below 0'}
      - when: event.key == 'compaction/summary' && has(data.llmStreamCall) && !has(data.rawOutput)
        text: it has `llmStreamCall` without `rawOutput`
      - when: event.key == 'subagent/descriptor' && has(data.agentProvider) != has(data.agentModel)
        text: it has only one of `agentProvider` and `agentModel`
      - {when: "event.key == 'subagent/descriptor' && field('toolFilter') == {}", text: '`toolFilter` is empty'}
      - when: event.key == 'subagent/model-selection-policy'
        unless: data.allowedModels != [] && data.allowedModels.map(each, [each.provider, each.model]).duplicates() == []
        text: '`allowedModels` is empty, or names a model twice'
      - when: event.key == 'web/deepseek-search-llm-request'
        unless: size(data.body.tools) == 1 && size(data.body.messages) == 1 && size(data.body.messages[0].content) == 1
        text: '`body` does not hold one text and one tool'
