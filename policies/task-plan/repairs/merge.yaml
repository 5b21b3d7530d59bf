# Makes one subtask of several. A cycle is merged rather than cut, since every dependency is somebody's constraint.

views:
  dependency_order:
    description: The ids, each after those it depends on. Ties, and the members of a cycle, keep the plan's order.
    value: graph.order(dependency_graph)

  rank_of:
    description: From each id to its place in the dependency order.
    value: dependency_order.transformList(rank, id, [id, rank]).toMap()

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
    description: >-
      One subtask that does the work of all the members. The first agent does it. Of a key that this policy does not
      know, the first value wins too, and the others are kept under `merged_from`.
    args: [members, heirs]
    let:
      first: members[0].written
      needs: members.flatMap(member, member.dependencies).map(id, heirs[?id].orValue(id)).except([first.id])
      kept: first_values(members)
      earlier: kept.?merged_from.orValue([])
      set_aside: values_set_aside(members)
      record: "set_aside == [] ? {} : {'merged_from': (isList(earlier) ? earlier : [earlier]) + set_aside}"
      fields: 'size(members) == 1 ? first : kept.merge(united(members).pick(kept.keys())).merge(record)'
    value: "fields.merge({'dependencies': needs})"

  first_values:
    description: Each key of any member, with the first value that is given for it.
    args: [members]
    value: members.fold(found, member, {}, found.merge(member.written.without(found.keys())))

  united:
    description: The value of each key that this policy knows, for all the members as one.
    args: [members]
    let:
      by_complexity: members.sortBy(member, constants.complexities.indexOf(member.complexity))
    value:
      description: texts_in(members.map(member, member.description)).distinct().join('; ')
      goal: texts_in(members.map(member, member.goal)).distinct().join('; ')
      acceptance_criteria: members.flatMap(member, member.criteria).distinct()
      files: distinct_files(members.flatMap(member, member.files))
      agent: first_values(members).?agent.orValue(null)
      estimated_complexity: by_complexity.last().value().complexity
      on_failure: united_strategies(members)
      retryable: members.all(member, member.written.?retryable.orValue(true) != false)

  values_set_aside:
    description: The `id` of each member whose values lose to an earlier member's, with those values.
    args: [members]
    let:
      winners: first_values(members)
      settled: united(members).keys() + ['id', 'dependencies']
      own: member.written.without(settled).transformMap(key, value, value != winners[key], value)
    for: members
    as: member
    when: size(own) > 0
    value: "{'id': member.id}.merge(own)"

  values_outweighed:
    description: For the detail, each member's agent, complexity, `retryable` and strategies that give way in the union.
    args: [members]
    let:
      union: united(members)
      of_each:
        for: members
        as: member
        let:
          settings: member.written.pick(['agent', 'estimated_complexity', 'retryable']).entries()
          lost_settings: settings.filter(entry, !is_blank(entry.value) && entry.value != union[entry.key])
          strategies: member.on_failure.entries()
          lost_strategies: strategies.filter(entry, entry.value != union.on_failure[?entry.key].orValue(null))
        value: >-
          lost_settings.map(entry, entry.key + ' ' + show(entry.value) + ' of ' + member.id)
          + lost_strategies.map(entry, 'on_failure ' + entry.key + ': ' + entry.value + ' of ' + member.id)
    value: of_each.flatten()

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
        let:
          members: group.map(id, subtask_by_id[id])
          keys: values_set_aside(members).flatMap(values, values.keys()).except(['id'])
          aside: "keys == [] ? '' : ', keeping their ' + show(keys) + ' under merged_from'"
          losses: values_outweighed(members) + respellings_dropped(members)
        cases:
          - {when: size(group) == 1, text: 'dropped the dependency of {group[0]} on itself'}
          - {text: 'merged {group.drop(1)} into {group[0]}{aside}{dropping(losses)}'}
    value: sentences.join('; ')

repairs:
  mergeCycles:
    description: Merge the subtasks of each cycle, and drop a subtask's dependency on itself.
    safety: safe
    independent: true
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
    independent: true
    when: is_repairable
    together: files
    let:
      groups: mergeable_groups(files.map(file, file.owners.map(owner, owner.id)), findings)
    steps:
      - {set: '{plan.path}', keys: [], value: plan_after_merging(groups), when: 'groups != []'}
    detail: '{merges_described(groups)}'
