# The plans as one Mermaid flowchart. An arrow leads from a subtask to one that waits for it.

modes:
  graph:
    description: Print the plans as a Mermaid flowchart, with cycles and file conflicts marked.
    quiet: true
    output:
      subgraphs:
        let:
          opening: {text: 'subgraph {plan_node}["{escaped(task_id)}"]'}
          body: diagram_nodes + diagram_arrows + diagram_conflicts + diagram_gaps
        value: {task: task_id, mermaid: "([opening] + body.map(line, '  ' + line) + ['end']).join('\\n')"}
    text:
      let:
        body: output.subgraphs.flatMap(subgraph, subgraph.mermaid.lines()) + constants.diagram_styles
      value: "(['flowchart TD'] + body.map(line, '  ' + line)).join('\\n')"

constants:
  diagram_styles:
    - classDef cycle stroke:#d32f2f,stroke-width:3px
    - classDef conflict stroke:#ef6c00,stroke-width:3px
    - classDef unknown stroke:#d32f2f,stroke-dasharray:4

patterns:
  mermaid_markup:
    description: A character that Mermaid could read as markup in a label.
    regex: '["#$%&*:<>\\`\p{Cc}\p{Zl}\p{Zp}]'
    matches: ['"', '#', <]
    rejects: [a, 登, /]
  mermaid_direction:
    description: Mermaid takes any line that holds `direction LR` or the like for that statement, even in quotes.
    regex: 'direction(?=\p{Z})'
    matches: [direction LR]
    rejects: [directions]

views:
  plan_node:
    description: The name of the plan's subgraph - p1, p2 and so on. The names of its nodes start with it.
    text: 'p{available_plans.map(each, each.path).indexOf(plan.path) + 1}'

  cycle_of:
    description: From each id on a cycle to the number of that cycle.
    value: cycles.flatMap(number, cycle, cycle.map(id, [id, number])).toMap()

  diagram_nodes:
    description: A Mermaid line for each subtask.
    for: subtasks
    as: subtask
    text: '{node_of(subtask)}["{escaped(subtask.id)}"]{subtask.id in cycle_of ? '':::cycle'' : ''''}'

  diagram_arrows:
    description: A Mermaid line for each dependency.
    value: subtasks.flatMap(subtask, arrows_to(subtask))

  diagram_conflicts:
    description: Each shared file is a node, tied to its owners.
    for: range(size(shared_files))
    as: index
    let:
      file: shared_files[index]
      owners: file.owners.map(owner, node_of(owner)).join(' & ')
    text: '{plan_node}_file{index + 1}[/"{escaped(file.path)}"/]:::conflict -.-|conflict| {owners}'

  diagram_gaps:
    description: Each dependency that is not in the plan; or the plan itself, if it cannot be read.
    let:
      arrows:
        for: range(size(unknown_dependencies))
        as: index
        let:
          dependency: unknown_dependencies[index]
          node: {text: '{plan_node}_unknown{index + 1}["{escaped(dependency.id)}"]:::unknown'}
        text: '{node} -.->|unknown| {node_of(dependency.subtask)}'
      notice: {text: '{plan_node}_unreadable["task.json cannot be used: {escaped(why_unreadable)}"]:::unknown'}
    value: 'has_subtask_list ? arrows : [notice]'

functions:
  node_of:
    description: An id may hold anything, so a node is named for its place.
    args: [subtask]
    text: '{plan_node}_{subtask.index + 1}'

  arrows_to:
    args: [subtask]
    for: subtask.dependencies.distinct()
    as: id
    let:
      is_on_cycle: id in cycle_of && cycle_of[id] == cycle_of[?subtask.id].orValue(null)
    when: id in subtask_by_id
    text: "{node_of(subtask_by_id[id])} {is_on_cycle ? '==>|cycle|' : '-->'} {node_of(subtask)}"

  escaped:
    description: A label in which whatever Mermaid could read as markup is written by its number.
    args: [label]
    let:
      characters:
        for: label.split('')
        cases:
          - {when: item.matches(patterns.mermaid_markup), text: '#{item.codeUnits()[0]};'}
          - {value: item}
    value: characters.join().replaceAll(patterns.mermaid_direction, '#100;irection')
