# Makes one subtask of several. A cycle is merged rather than cut, since every dependency is somebody's constraint.

views:
  dependency_order:
    description: The ids, each after those it depends on. Ties, and the members of a cycle, keep the plan's order.
    value: graph.order(dependency_graph)

  rank_of: dependency_order.transformList(rank, id, [id, rank]).toMap()

functions:
  mergeable_groups:
    description: >-
      The lists of ids, each in dependency order, that must become one subtask if the given lists are to. Tying each
      list into a ring makes a cycle of it, of the lists that overlap it, and of all that lies between its members.
    args: [lists, findings]
    let:
      ties: lists.flatMap(ids, (ids + [ids[0]]).pairs()).groupBy(pair, pair[0])
      tied_graph: dependency_graph.transformMap(id, needs, needs + ties[?id].orValue([]).map(pair, pair[1]))
      faulty: faulty_ids(findings).toSet()
    for: graph.cycles(tied_graph)
    as: group
    when: group.exists(id, id in ties)
    unless: group.exists(id, id in faulty)
    value: group.sortBy(id, rank_of[id])

  plan_after_merging:
    description: The first member of each group is the heir of them all. It keeps its id and its place.
    args: [groups]
    let:
      heirs: groups.flatMap(group, group.map(id, [id, group[0]])).toMap()
      group_led_by: groups.indexBy(group, group[0])
      remaining:
        for: subtasks
        as: subtask
        when: heirs[?subtask.id].orValue(subtask.id) == subtask.id
        cases:
          - when: subtask.id in group_led_by
            value: merged(group_led_by[subtask.id].map(id, subtask_by_id[id]), heirs)
          - value: subtask.written.merge(redirected(subtask, heirs))
    value: plan_with(remaining)

  merged:
    description: One subtask that does the work of all the members. Of a key that is not united, the first value wins.
    args: [members, heirs]
    let:
      first: members[0].written
      first_values: members.fold(found, member, {}, found.merge(member.written.without(found.keys())))
      needs: members.flatMap(member, member.dependencies).map(id, heirs[?id].orValue(id)).except([first.id])
      by_complexity: members.sortBy(member, constants.complexities.indexOf(member.complexity))
      united:
        value:
          description: texts_in(members.map(member, member.description)).distinct().join('; ')
          goal: texts_in(members.map(member, member.goal)).distinct().join('; ')
          acceptance_criteria: members.flatMap(member, member.criteria).distinct()
          files: distinct_files(members.flatMap(member, member.files))
          estimated_complexity: by_complexity.last().value().complexity
          on_failure: united_strategies(members)
          retryable: members.all(member, member.written.?retryable.orValue(true) != false)
      fields: 'size(members) == 1 ? first : first_values.merge(united.pick(first_values.keys()))'
    value: "fields.merge({'dependencies': needs})"

  distinct_files:
    description: The first spelling of each path.
    args: [files]
    value: files.indexBy(file, normal_path(file)).values()

  united_strategies:
    description: The first strategy for a failure wins. The whole may be skipped only if each member could be.
    args: [members]
    let:
      entries:
        for: members.flatMap(member, member.on_failure.entries())
        as: entry
        when: entry.value != 'skip' || members.all(member, member.on_failure[?entry.key].orValue(null) == 'skip')
    value: entries.indexBy(entry, entry.key).transformMap(failure, entry, entry.value)

  merges_described:
    args: [groups]
    let:
      sentences:
        for: groups
        as: group
        cases:
          - {when: size(group) == 1, text: 'dropped the dependency of {group[0]} on itself'}
          - {text: 'merged {group.drop(1)} into {group[0]}'}
    value: sentences.join('; ')

repairs:
  mergeCycles:
    description: Merge the subtasks of each cycle, and drop a subtask's dependency on itself.
    safety: safe
    when: is_repairable
    together: found_cycles
    let:
      groups: mergeable_groups(found_cycles, findings)
    steps:
      - {set: '{plan.path}', keys: [], value: plan_after_merging(groups), when: 'groups != []'}
    detail: '{merges_described(groups)}'

  mergeOwners:
    description: Merge the subtasks that share a file, with all that lie between them.
    safety: safe
    when: is_repairable
    together: files
    let:
      groups: mergeable_groups(files.map(file, file.owners.map(owner, owner.id)), findings)
    steps:
      - {set: '{plan.path}', keys: [], value: plan_after_merging(groups), when: 'groups != []'}
    detail: '{merges_described(groups)}'
