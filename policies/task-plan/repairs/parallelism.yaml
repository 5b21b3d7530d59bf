# Lines the subtasks up in as many lanes as may run at once. This only adds dependencies, and cannot make a cycle. It
# may add more than are needed, and a failure then blocks more subtasks than it did.

functions:
  with_next:
    description: >-
      Puts a subtask at the end of a lane that it waits for anyway, or else of the shortest. A lane has its `length`,
      and its `tail`: its last subtask, followed by all that wait for that one. `waits` holds the new dependencies.
    args: [schedule, subtask]
    let:
      lanes: schedule.lanes
      numbers: range(size(lanes))
      followed: numbers.find(number, waits_for(subtask.dependencies, lanes[number]))
      chosen: 'followed != null ? followed : numbers.sortBy(number, lanes[number].length)[0]'
      waits: 'followed != null ? [] : lanes[chosen].tail.take(1)'
      new_lanes:
        for: numbers
        as: number
        let:
          lane: lanes[number]
        cases:
          - when: number == chosen
            value: {length: lane.length + 1, tail: [subtask.id]}
          - when: waits_for(subtask.dependencies + waits, lane)
            value: {length: lane.length, tail: 'lane.tail + [subtask.id]'}
          - value: lane
    value:
      lanes: new_lanes
      waits: 'waits == [] ? schedule.waits : schedule.waits.merge({subtask.id: waits})'

  waits_for:
    args: [dependencies, lane]
    value: dependencies.intersect(lane.tail) != []

repairs:
  limitParallelism:
    description: Add dependencies until no more subtasks can run at once than are allowed.
    safety: safe
    independent: true
    when: is_repairable
    let:
      empty_lane: {value: {length: 0, tail: []}}
      start: {value: {lanes: 'range(params.max_parallel).map(number, empty_lane)', waits: {}}}
      schedule: dependency_order.fold(schedule, id, start, with_next(schedule, subtask_by_id[id]))
      changes: "schedule.waits.transformMap(id, waits, {'dependencies': subtask_by_id[id].dependencies + waits})"
    steps:
      - {set: '{plan.path}', keys: [], value: plan_after(changes), when: 'cycles == []'}
    detail: "{schedule.waits.transformList(id, waits, id + ' now waits for ' + show(waits)).join('; ')}"
