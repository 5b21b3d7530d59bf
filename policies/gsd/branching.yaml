# The settings in config.json that name git branches. GSD reads them at the top, and under "git".

params:
  branching_strategies:
    default: [none, phase, milestone]
    items: string
    description: The values of branching_strategy.

functions:
  branch_settings:
    description: Each place where a setting of this name is set.
    args: [name]
    for: "[[name], ['git', name]]"
    as: keys
    when: is_set(setting(keys))
    value: {name: keys.join('.'), keys: keys, value: setting(keys)}

  has_placeholder:
    args: [template, name]
    value: isString(template) && template.contains('{' + name + '}')

rules:
  - code: W012
    name: unknown-branching-strategy
    severity: warning
    description: branching_strategy is not one that GSD knows, so it makes no branches.
    for: branch_settings('branching_strategy')
    as: strategy
    unless: strategy.value in params.branching_strategies
    subject: '{strategy.name}'
    message: '{strategy.name} is {toJson(strategy.value)}, which is not a strategy'
    fix: 'Use one of: {params.branching_strategies}.'
    at: locate(config_file, strategy.keys)
    examples:
      flags:
        - files: {.planning/config.json: {branching_strategy: feature, git: {branching_strategy: true}}}
          subjects: [branching_strategy, git.branching_strategy]
      passes:
        - files: {.planning/config.json: {branching_strategy: '', git: {branching_strategy: phase}}}

  - code: W014
    name: phase-branch-without-phase
    severity: warning
    description: The template for phase branches leaves out the phase, so two phases can land on one branch.
    for: branch_settings('phase_branch_template')
    as: template
    unless: has_placeholder(template.value, 'phase')
    subject: '{template.name}'
    message: '{template.name} is {toJson(template.value)}, which has no {{phase}}'
    fix: Put {{phase}} in it, as in "gsd/phase-{{phase}}-{{slug}}".
    at: locate(config_file, template.keys)
    examples:
      flags:
        - files: {.planning/config.json: {phase_branch_template: 'work/{slug}', git: {phase_branch_template: 7}}}
          subjects: [phase_branch_template, git.phase_branch_template]
      passes:
        - files: {.planning/config.json: {phase_branch_template: 'work/{phase}'}}

  - code: W015
    name: milestone-branch-without-milestone
    severity: warning
    description: The template for milestone branches leaves out the milestone, so two can land on one branch.
    for: branch_settings('milestone_branch_template')
    as: template
    unless: has_placeholder(template.value, 'milestone')
    subject: '{template.name}'
    message: '{template.name} is {toJson(template.value)}, which has no {{milestone}}'
    fix: Put {{milestone}} in it, as in "gsd/{{milestone}}-{{slug}}".
    at: locate(config_file, template.keys)
    examples:
      flags:
        - files: {.planning/config.json: {git: {milestone_branch_template: release}}}
          subjects: [git.milestone_branch_template]
      passes:
        - files: {.planning/config.json: {milestone_branch_template: 'release/{milestone}'}}
