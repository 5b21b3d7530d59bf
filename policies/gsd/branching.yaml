# The settings in config.json that name git branches. GSD reads them at the top, and under "git".

params:
  branching_strategies:
    default: [none, phase, milestone]
    items: string
    description: The values of branching_strategy.

functions:
  branch_settings:
    description: Each place in the shared config where a setting of this name is set.
    args: [name]
    value: branch_settings_among(shared_settings, name)

  branch_settings_among:
    description: Those of some settings that have this name, at the top or under "git", and are set.
    args: [candidates, name]
    value: "candidates.filter(each, each.keys in [[name], ['git', name]] && is_set(each.value))"

  has_placeholder:
    description: Whether a template is a text with this name in braces.
    args: [template, name]
    value: isString(template) && template.contains('{' + name + '}')

rules:
  - code: W012
    name: unknown-branching-strategy
    severity: warning
    description: branching_strategy is not one that GSD knows, so it makes no branches.
    as: strategy
    unless: strategy.value in params.branching_strategies
    subject: '{strategy.name}'
    message: '{strategy.name} is {toJson(strategy.value)}, which is not a strategy'
    fix: 'Use one of: {params.branching_strategies}.'
    at: place_of(strategy)
    checks:
      - for: branch_settings('branching_strategy')
      - for: branch_settings_among(workstream_settings, 'branching_strategy')
    examples:
      flags:
        - files: {.planning/config.json: {branching_strategy: feature, git: {branching_strategy: true}}}
          subjects: [branching_strategy, git.branching_strategy]
        - files: {.planning/workstreams/kiosk/config.json: {git: {branching_strategy: feature}}}
      passes:
        - files: {.planning/config.json: {branching_strategy: '', git: {branching_strategy: phase}}}

  - code: W014
    name: phase-branch-without-phase
    severity: warning
    description: The template for phase branches leaves out the phase, so two phases can land on one branch.
    as: template
    unless: has_placeholder(template.value, 'phase')
    subject: '{template.name}'
    message: '{template.name} is {toJson(template.value)}, which has no {{phase}}'
    fix: Put {{phase}} in it, as in "gsd/phase-{{phase}}-{{slug}}".
    at: place_of(template)
    checks:
      - for: branch_settings('phase_branch_template')
      - for: branch_settings_among(workstream_settings, 'phase_branch_template')
    examples:
      flags:
        - files: {.planning/config.json: {phase_branch_template: 'work/{slug}', git: {phase_branch_template: 7}}}
          subjects: [phase_branch_template, git.phase_branch_template]
        - files: {.planning/workstreams/kiosk/config.json: {phase_branch_template: kiosk}}
      passes:
        - files: {.planning/config.json: {phase_branch_template: 'work/{phase}'}}

  - code: W015
    name: milestone-branch-without-milestone
    severity: warning
    description: The template for milestone branches leaves out the milestone, so two can land on one branch.
    as: template
    unless: has_placeholder(template.value, 'milestone')
    subject: '{template.name}'
    message: '{template.name} is {toJson(template.value)}, which has no {{milestone}}'
    fix: Put {{milestone}} in it, as in "gsd/{{milestone}}-{{slug}}".
    at: place_of(template)
    checks:
      - for: branch_settings('milestone_branch_template')
      - for: branch_settings_among(workstream_settings, 'milestone_branch_template')
    examples:
      flags:
        - files: {.planning/config.json: {git: {milestone_branch_template: release}}}
          subjects: [git.milestone_branch_template]
        - files: {.planning/workstreams/kiosk/config.json: {milestone_branch_template: kiosk}}
      passes:
        - files: {.planning/config.json: {milestone_branch_template: 'release/{milestone}'}}
