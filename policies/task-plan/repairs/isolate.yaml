# Makes a subtask with a side effect run alone, and once. Its wording is never changed.

views:
  dependants_of:
    description: From each id to all that wait for it, directly or not.
    value: graph.reachable(graph.reverse(dependency_graph))

functions:
  with_barrier:
    description: >-
      A subtask that waits for all that is unordered against it cuts its stage in two: its dependants, and the rest.
      Only within a stage can subtasks still be unordered. `waits` holds the new dependencies, by id.
    args: [schedule, id]
    let:
      stage: schedule.stages.find(stage, id in stage)
      later: stage.intersect(dependants_of[id])
    value:
      stages: schedule.stages.filter(other, other != stage) + [stage.except(later + [id]), later]
      waits: 'schedule.waits.merge({id: stage.intersect(unordered_against[id])})'

  isolation_of:
    description: The changes to the fields of a subtask that isolate it, given the ids that it must now wait for.
    args: [subtask, waits]
    let:
      strategies: subtask.on_failure.transformMap(failure, name, !(name in constants.retrying_strategies), name)
      changes: {value: {retryable: false, dependencies: subtask.dependencies + waits}}
    value: "strategies == subtask.on_failure ? changes : changes.merge({'on_failure': strategies})"

  isolation_described:
    args: [subtask]
    let:
      retrying: subtask.on_failure.entries().filter(entry, entry.value in constants.retrying_strategies)
      retryable: subtask.written.?retryable.orValue(null)
      losses: >-
        retrying.map(entry, 'on_failure ' + entry.key + ': ' + entry.value)
        + (retryable in [null, false] ? [] : ['retryable: ' + toJson(retryable)])
    text: '{subtask.id}{dropping(losses)}'

repairs:
  isolateSideEffects:
    description: Forbid retries of each subtask with a side effect, and order it against all the others.
    safety: safe
    independent: true
    when: is_repairable
    together: risky
    let:
      ids: risky.sortBy(subtask, subtask.index).map(subtask, subtask.id)
      start: {value: {stages: [dependency_graph.keys()], waits: {}}}
      schedule: ids.reverse().fold(schedule, id, start, with_barrier(schedule, id))
      changes: schedule.waits.transformMap(id, waits, isolation_of(subtask_by_id[id], waits))
    steps:
      - {set: '{plan.path}', keys: [], value: plan_after(changes), when: 'cycles == []'}
    detail: isolated {ids.map(id, isolation_described(subtask_by_id[id]))}
