# Supplies what has a default, or is written elsewhere. Nothing is invented.

functions:
  filling_for:
    description: The value for a field that a subtask lacks; blank if there is none.
    args: [gap]
    cases:
      - {when: gap.field == 'goal', value: gap.subtask.description}
      - {when: gap.field == 'description', value: gap.subtask.goal}
      - {when: gap.field == 'dependencies', value: []}
      - {when: gap.field == 'agent', value: constants.generic_agent}
      - {when: gap.field == 'estimated_complexity', text: medium}

repairs:
  fillFields:
    description: Give absent fields their defaults, and copy a goal and a description from each other.
    safety: safe
    independent: true
    as: gap
    when: is_repairable
    unless: is_blank(filling_for(gap))
    together: open_gaps
    let:
      gaps_by_id: open_gaps.groupBy(gap, gap.subtask.id)
      changes: gaps_by_id.transformMap(id, own, own.map(gap, [gap.field, filling_for(gap)]).toMap())
    steps:
      - {set: '{plan.path}', keys: [], value: plan_after(changes)}
    detail: filled in {open_gaps.map(gap, gap.field).distinct()} for {changes.keys()}

  copyStyle:
    description: Copy the agreed style from align.json into the plan.
    safety: safe
    independent: true
    when: is_repairable
    steps:
      - {set: '{plan.path}', keys: [], value: "plan_with(elements).merge({'code_style': align.code_style_follow})"}
    detail: copied code_style from align.json, in place of {toJson(plan.value.code_style)}
