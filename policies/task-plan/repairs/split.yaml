# Makes a chain of parts from a subtask that is too large. The last part keeps the id, so its dependants need no change.

functions:
  part_count:
    description: The fewest parts that keep both the files and the criteria within their limits.
    args: [subtask]
    let:
      for_files: ceil(double(size(subtask.paths)) / double(file_limit(subtask)))
      for_criteria: ceil(double(size(subtask.criteria)) / double(params.max_criteria))
    value: '[for_files, for_criteria].max()'

  new_part_ids:
    description: From the id of each of these subtasks to the ids of its parts before the last.
    args: [large]
    let:
      parts: "large.flatMap(subtask, range(1, part_count(subtask)).map(number, {'of': subtask.id, 'number': number}))"
      ids: fresh_ids(parts.map(part, part.of + '-part' + string(part.number)))
      named: "parts.transformList(index, part, part.merge({'id': ids[index]}))"
    value: named.groupBy(part, part.of).transformMap(id, own, own.map(part, part.id))

  parts_of:
    description: >-
      The files are dealt evenly, in order. The criteria are filled in from the end, where all the work is done; a part
      that gets none is asked only to change its files.
    args: [subtask, ids]
    let:
      file_shares: distinct_files(subtask.files).deal(size(ids))
      criteria_from_end: subtask.criteria.reverse().chunk(params.max_criteria)
      files: file_shares[index]
      criteria: criteria_from_end[?size(ids) - 1 - index].orValue(['The diff contains ' + show(files)]).reverse()
      changes:
        value:
          id: ids[index]
          files: files
          acceptance_criteria: criteria
          dependencies: 'index == 0 ? subtask.dependencies : [ids[index - 1]]'
    for: range(size(ids))
    as: index
    value: subtask.written.merge(changes)

  split_described:
    args: [subtask]
    let:
      caveat: "size(subtask.criteria) > params.max_criteria ? ' (review: an early part may not meet its criteria)' : ''"
    text: split {subtask.id} into {part_count(subtask)} parts{caveat}{dropping(respellings_dropped([subtask]))}

repairs:
  splitSubtasks:
    description: Split each subtask that is too large into a chain of parts.
    safety: safe
    independent: true
    as: subtask
    when: is_repairable
    unless:
      - part_count(subtask) > size(subtask.paths)
      # Every part would repeat the action.
      - side_effects_of(subtask) != []
    together: oversized
    let:
      faulty: faulty_ids(findings).toSet()
      large: oversized.filter(subtask, !(subtask.id in faulty))
      part_ids: new_part_ids(large)
      replacements:
        for: subtasks
        as: subtask
        cases:
          - {when: subtask.id in part_ids, value: 'parts_of(subtask, part_ids[subtask.id] + [subtask.id])'}
          - {value: [subtask.written]}
    steps:
      - {set: '{plan.path}', keys: [], value: plan_with(replacements.flatten()), when: 'large != []'}
    detail: "{large.map(subtask, split_described(subtask)).join('; ')}"
