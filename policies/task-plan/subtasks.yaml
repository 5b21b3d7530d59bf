# The subtasks as every rule sees them: a field that is absent or of the wrong type is empty.

constants:
  empty_subtask:
    description: ''
    goal: ''
    acceptance_criteria: []
    files: []
    dependencies: []
    agent: ''
    estimated_complexity: ''
    on_failure: {}
  cannot_be_empty: [acceptance_criteria, files]

views:
  has_subtask_list:
    description: Whether task.json is an object with a `subtasks` list.
    value: isList(content_of(plan).?subtasks.orValue(null))

  elements:
    description: The items of `subtasks`, whatever they are.
    value: 'has_subtask_list ? plan.value.subtasks : []'

  subtasks:
    description: >-
      The elements that have an id. `written` is the element itself, and `paths` its distinct files. `absent` and
      `mistyped` are maps whose keys are the fields at fault.
    for: range(size(elements))
    as: index
    let:
      written: elements[index]
      given: written.transformMap(field, value, field in constants.empty_subtask && !is_absent(field, value), value)
      usable: given.transformMap(field, value, has_right_type(field, value), value)
      fields: constants.empty_subtask.merge(usable)
    when: has_id(written)
    value:
      id: written.id
      index: index
      written: written
      absent: constants.empty_subtask.without(given.keys())
      mistyped: given.without(usable.keys())
      description: fields.description
      goal: fields.goal
      criteria: fields.acceptance_criteria
      files: fields.files
      paths: fields.files.map(file, normal_path(file)).distinct()
      dependencies: fields.dependencies
      agent: fields.agent
      complexity: fields.estimated_complexity
      on_failure: fields.on_failure

  subtask_by_id:
    description: From each id to the first subtask that has it.
    value: subtasks.indexBy(subtask, subtask.id)

  repeated_ids:
    description: The ids that several subtasks have.
    value: subtasks.map(subtask, subtask.id).duplicates()

  listed_paths:
    description: Each `subtask` with each `path` that it lists.
    value: "subtasks.flatMap(subtask, subtask.paths.map(path, {'subtask': subtask, 'path': path}))"

  dependency_graph:
    description: From each id to those it depends on. A repeated id makes that ambiguous, and leaves the graph empty.
    value: 'repeated_ids == [] ? subtask_by_id.transformMap(id, subtask, subtask.dependencies) : {}'

functions:
  has_id:
    args: [element]
    value: is_text(element.?id.orValue(null))

  is_absent:
    args: [field, value]
    value: is_blank(value) || value == [] && field in constants.cannot_be_empty

  has_right_type:
    args: [field, value]
    cases:
      - when: field == 'acceptance_criteria'
        value: isList(value) && value.all(criterion, is_text(wording_of(criterion)))
      - when: field == 'on_failure'
        value: isMap(value) && allStrings(value.values())
      - when: field == 'files' || field == 'dependencies'
        value: allStrings(value) && value.all(name, name.trim() != '')
      - value: isString(value)

  wording_of:
    description: A criterion is text, or an object whose `description` is.
    args: [criterion]
    value: criterion.?description.orValue(criterion)

  name_of:
    description: A subtask's id, and its place if an earlier subtask has the same id.
    args: [subtask]
    cases:
      - {when: 'subtask_by_id[subtask.id].index == subtask.index', value: subtask.id}
      - {text: '{subtask.id} (subtasks[{subtask.index}])'}

  place_of:
    description: The line of a subtask, or of a list of keys in it.
    args: [subtask, keys]
    value: locate(plan, ['subtasks', subtask.index] + keys)
