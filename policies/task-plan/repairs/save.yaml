# What all repairs share: when they keep their hands off, how new ids are chosen, and how a plan is written back.

constants:
  # A merge or a split could hide these errors, or copy them, and only the plan's author can put them right.
  faults_for_the_author:
    - missing-goal
    - missing-files
    - missing-criteria
    - missing-field
    - invalid-complexity
    - unknown-failure-strategy
    - unknown-dependency
    - path-outside-project
    - path-structure

views:
  has_begun:
    description: Whether the plan has a checkpoint, or a subtask that is no longer pending.
    let:
      statuses: {select: 'subtasks[].written.status'}
    value: >-
      !is_blank(plan.value.?checkpoint.orValue(null))
      || statuses.exists(status, !is_blank(status) && status != 'pending')

  is_malformed:
    description: Whether the plan has no subtasks, a repeated id, or a subtask or field of the wrong type.
    value: >-
      elements == [] || size(subtasks) < size(elements) || repeated_ids != []
      || subtasks.exists(subtask, size(subtask.mistyped) > 0)

  obstacle_to_repair:
    description: Why no repair may touch the plan; null if they may.
    cases:
      - {when: is_malformed, text: the plan is malformed}
      - {when: has_begun, text: execution has begun}

  is_repairable:
    description: Whether repairs may touch the plan.
    value: obstacle_to_repair == null

  reserved_ids:
    description: A new id must not be one of these. It would otherwise answer an unknown dependency by accident.
    value: subtask_by_id.keys().union(unknown_dependencies.map(dependency, dependency.id)).toSet()

functions:
  faulty_ids:
    description: The subtasks that are neither merged nor split.
    args: [findings]
    for: errors_among(findings)
    when: item.rule in constants.faults_for_the_author
    value: item.details.subtask

  fresh_ids:
    description: A free id for each one that is wanted. One that is taken gets the suffix 2, 3 and so on.
    args: [wanted]
    value: wanted.fold(chosen, id, [], chosen + [first_free(id, chosen)])

  first_free:
    description: The id itself, or with the lowest suffix that makes it free.
    args: [id, chosen]
    let:
      suffixes: range(2, size(reserved_ids) + size(chosen) + 2)
    cases:
      - {when: 'is_free(id, chosen)', value: id}
      - {text: '{id}{suffixes.find(suffix, is_free(id + string(suffix), chosen))}'}

  is_free:
    args: [id, chosen]
    value: '!(id in reserved_ids) && !(id in chosen)'

  redirected:
    description: The change to a subtask's dependencies when some ids give way to others; empty if there is none.
    args: [subtask, new_ids]
    cases:
      - when: subtask.dependencies.exists(id, id in new_ids)
        value: {dependencies: 'subtask.dependencies.map(id, new_ids[?id].orValue(id)).distinct()'}
      - value: {}

  respellings_dropped:
    description: For a repair's detail, the second spellings of a path that these subtasks list; empty if none.
    args: [members]
    let:
      files: members.flatMap(member, member.files)
      dropped: files.except(distinct_files(files))
    value: "dropped == [] ? [] : ['the second spelling ' + show(dropped)]"

  dropping:
    description: The end of a sentence of a repair's detail, which names what the plan no longer says.
    args: [losses]
    value: "losses == [] ? '' : ' (dropped ' + show(losses) + ')'"

  plan_with:
    description: The plan with these subtasks, their count, and a style and a date if it had none. All else is kept.
    args: [new_subtasks]
    let:
      metadata: plan.value.?metadata.orValue(null)
      count: {value: {total_tasks: size(new_subtasks)}}
      date: "is_blank(metadata.?generated_at.orValue(null)) ? {'generated_at': isoTime(host.now)} : {}"
      new_metadata:
        cases:
          - {when: is_blank(metadata), value: count.merge(date)}
          - {when: isMap(metadata), value: metadata.merge(count).merge(date)}
          - {value: metadata}
      new_style: "is_blank(plan.value.?code_style.orValue(null)) && style != null ? {'code_style': style} : {}"
    value: "plan.value.merge(new_style).merge({'subtasks': new_subtasks, 'metadata': new_metadata})"

  plan_after:
    description: The plan with changes, given by id, to the fields of some subtasks.
    args: [changes]
    value: plan_with(subtasks.map(subtask, subtask.written.merge(changes[?subtask.id].orValue({}))))

repairs:
  recount:
    description: Set `total_tasks` to the number of subtasks.
    safety: safe
    independent: true
    when: is_repairable
    steps:
      - {set: '{plan.path}', keys: [], value: plan_with(elements)}
    detail: changed total_tasks from {toJson(plan.value.metadata.total_tasks)} to {size(elements)}
