# Every setting that GSD knows, by the kind of its value, and the rules that compare a config with them.
# A dot leads into a section: workflow.research is the key "research" of the object "workflow".

params:
  switch_settings:
    description: The settings that are true or false.
    items: string
    default: [
      multiRepo, planning.commit_docs, planning.search_gitignored, planning.pr_strict, planning.chunked_parallel,
      git.create_tag, git.allow_default_branch_commits,
      workflow.research, workflow.plan_check, workflow.verifier, workflow.nyquist_validation, workflow.auto_advance,
      workflow.ai_integration_phase, workflow.api_coverage_gate, workflow.assumption_delta, workflow.node_repair,
      workflow.text_mode, workflow.compact_content, workflow.research_before_questions, workflow.skip_discuss,
      workflow.auto_prune_state, workflow.use_worktrees, workflow.worktree_skip_hooks, workflow.plan_bounce,
      workflow.plan_chunked, workflow.specless_probe_fallback, workflow.plan_review_convergence, workflow.mvp_mode,
      workflow.agent_hint_routing, workflow.cross_ai_execution, workflow.context_coverage_gate, workflow.tdd_mode,
      workflow.code_review, workflow.windows_enforce, workflow.schema_drift_gate, workflow.schema_push_detection,
      workflow.plan_drift_precheck, workflow.context_drift_precheck, workflow.post_planning_gaps, workflow.ui_phase,
      workflow.ui_review, workflow.ui_safety_gate, workflow.live_dom_uat, workflow.pattern_mapper,
      workflow.security_enforcement, workflow._auto_chain_active,
      parallelization.enabled, parallelization.plan_level, parallelization.task_level, parallelization.skip_checkpoints,
      gates.confirm_project, gates.confirm_phases, gates.confirm_roadmap, gates.confirm_breakdown, gates.confirm_plan,
      gates.execute_next_plan, gates.issues_review, gates.confirm_transition,
      safety.always_confirm_destructive, safety.always_confirm_external_services, security.injection_blocking,
      hooks.context_warnings, hooks.workflow_guard, hooks.community, features.thinking_partner,
      features.global_learnings, statusline.show_last_command, statusline.show_context_tokens, statusline.show_git,
      statusline.show_state_freshness, code_quality.fallow.enabled, code_quality.fallow.mcp,
      plan_review.source_grounding, graphify.enabled, graphify.auto_update, intel.enabled, fast_mode.enabled,
      dynamic_routing.enabled, capabilities.auto_update, claude_orchestration.enabled, external_job.enabled,
      mempalace.enabled, profile-pipeline.enabled, refactor.trigger_enabled, refactor.trigger_strict,
    ]
  number_settings:
    description: The settings that are a number, not below zero.
    items: string
    default: [
      workflow.node_repair_budget, workflow.smart_zone_tokens, workflow.plan_bounce_passes, workflow.cross_ai_timeout,
      workflow.subagent_timeout, workflow.test_gate_timeout, workflow.inline_plan_threshold, workflow.drift_threshold,
      workflow.max_discuss_passes, parallelization.max_concurrent_agents, parallelization.min_plans_for_parallel,
      executor.stall_detect_interval_minutes, executor.stall_threshold_minutes, planner.stall_detect_interval_minutes,
      planner.stall_threshold_minutes, hooks.context_warning_threshold, hooks.context_critical_threshold,
      learnings.max_inject, graphify.build_timeout, review.max_prompt_tokens, refactor.complexity_threshold,
      refactor.complexity_jump_delta,
    ]
  text_settings:
    description: The settings that are any text.
    items: string
    default: [
      project_code, response_language, claude_md_path, runtime, git.base_branch, git.quick_branch_template,
      workflow.code_review_command, workflow.plan_bounce_script, workflow.cross_ai_command, workflow.test_command,
      workflow.build_command, manager.flags.discuss, manager.flags.plan, manager.flags.execute, graphify.graph_path,
    ]
  list_settings:
    description: The settings that are a list.
    items: string
    default: [
      planning.sub_repos, git.protected_branches, ship.pr_body_sections, workflow.code_review_depth_overrides,
      agent_skills_security.trusted_global_roots,
    ]
  loose_switch_settings:
    description: The settings that are true or false, or else something such as a service's key.
    items: string
    default: [
      brave_search, firecrawl, exa_search, tavily_search, ref_search, perplexity, jina, resolve_model_ids,
      parallelization,
    ]
  other_settings:
    description: The settings that have a rule of their own, or whose value is not checked.
    items: string
    default: [
      model_profile, context_window, models, git.branching_strategy, git.phase_branch_template,
      git.milestone_branch_template, planning.granularity, depth, hooks.commit_types,
      capabilities.strict_known_registries,
    ]
  open_sections:
    description: The sections that may have other keys than those listed.
    items: string
    default: [
      models, model_overrides, model_profile_overrides, model_policy, granularities, dynamic_routing, effort, fast_mode,
      agent_skills, agent_tools, features, review, claude_md_assembly, phase_commit_docs, claude_orchestration,
      external_job, mempalace,
    ]
  setting_choices:
    description: The settings that have one of a few values.
    items: list
    default:
      mode: [interactive, yolo, custom]
      granularity: [coarse, standard, fine]
      context: [dev, research, review]
      phase_naming: [sequential, custom]
      phase_id_convention: [sequential, milestone-prefixed, bracket]
      workflow.discuss_mode: [discuss, assumptions]
      workflow.human_verify_mode: [mid-flight, end-of-phase]
      workflow.context_guard_mode: [auto, warn, 'off']
      workflow.drift_action: [warn, auto-remap]
      workflow.context_drift_action: [warn, block]
      workflow.code_review_depth: [quick, standard, deep]
      workflow.code_review_point: ['execute:post', 'execute:wave:post']
      workflow.security_asvs_level: [1, 2, 3]
      workflow.security_block_on: [critical, high, medium, low, none]
      statusline.context_position: [front, end]
      statusline.state_format: [full, compact]
      code_quality.fallow.scope: [phase, repo]
      code_quality.fallow.profile: [minimal, standard, strict]
      plan_review.source_grounding_authority: [grep, intel, treesitter, lsp, scip]
      claude_orchestration.execution_backend: [auto, workflow, inline]
      mempalace.memory_mode: [augment, kg_backend, replace]
  top_level_forms:
    description: The settings that can also be written at the top of the config. That form hides the nested one.
    items: string
    default:
      commit_docs: planning.commit_docs
      search_gitignored: planning.search_gitignored
      pr_strict: planning.pr_strict
      sub_repos: planning.sub_repos
      base_branch: git.base_branch
      branching_strategy: git.branching_strategy
      phase_branch_template: git.phase_branch_template
      milestone_branch_template: git.milestone_branch_template
      quick_branch_template: git.quick_branch_template
      research: workflow.research
      plan_checker: workflow.plan_check
      verifier: workflow.verifier
      nyquist_validation: workflow.nyquist_validation
      auto_advance: workflow.auto_advance
      text_mode: workflow.text_mode
      mvp_mode: workflow.mvp_mode
      post_planning_gaps: workflow.post_planning_gaps
      subagent_timeout: workflow.subagent_timeout
      max_prompt_tokens: review.max_prompt_tokens

patterns:
  null_as_text:
    description: What a program writes when it turns "no value" into text.
    regex: '(?i)^\s*(?:null|undefined)\s*$'
  switch_as_text:
    description: A word that means on or off to a reader. To GSD any such text is on.
    regex: '(?i)^\s*(?:true|false|yes|no|on|off|none|nil|0)\s*$'
  remark_key:
    description: A key that people add as a comment, or for their editor.
    regex: '^(?:[_$#]|//)'
    matches: [_comment, $schema, //]

views:
  known_settings:
    description: The name of every setting, as a set.
    value: >-
      (params.switch_settings + params.number_settings + params.text_settings + params.list_settings
        + params.loose_switch_settings + params.other_settings + params.setting_choices.keys()
        + params.top_level_forms.keys()).toSet()
  known_sections:
    description: The name of every object that holds settings, as a set.
    let:
      holders: known_settings.keys().map(name, name.contains('.'), name.take(name.lastIndexOf('.'))).distinct()
    value: (holders + holders.map(name, name.split('.')[0]) + params.open_sections).toSet()

functions:
  is_unknown:
    description: Whether GSD ignores a setting. Of an unknown section, only the section itself is unknown.
    args: [setting]
    value: >-
      (setting.section == '' || setting.section in known_sections)
      && !(setting.section.split('.')[0] in params.open_sections)
      && !setting.key.matches(patterns.remark_key)
      && (setting.key.contains('.') || !(setting.name in known_settings || setting.name in known_sections))

  is_misplaced:
    description: Whether a key of the top level stands inside a section, where it means nothing.
    args: [setting]
    value: >-
      setting.section != '' && !(setting.name in known_settings)
      && (setting.key in known_settings || setting.key in known_sections)

  expected_kind:
    description: What a setting's value should have been, in words; null if it is right or is not checked.
    args: [setting]
    let:
      name: params.top_level_forms[?setting.name].orValue(setting.name)
      value: setting.value
      spells_null: isString(value) && value.matches(patterns.null_as_text)
      spells_switch: isString(value) && value.matches(patterns.switch_as_text)
      # W022 judges the models.
      is_free: setting.section != 'models' && setting.section.split('.')[0] in params.open_sections
    when: is_set(value)
    unless: setting.key.contains('.')
    cases:
      - {when: [name in params.switch_settings, '!isBool(value)'], text: true or false}
      - {when: [name in params.loose_switch_settings, spells_null || spells_switch], text: true or false}
      - {when: [name in params.number_settings, '!isNumber(value) || value < 0'], text: a number from 0 up}
      - {when: [name in params.text_settings, '!isString(value)'], text: a text}
      - {when: [name in params.text_settings, spells_null], text: null without quotes}
      - {when: [is_free, spells_null], text: null without quotes}
      - {when: [setting.section == 'features', spells_switch], text: true or false}
      - {when: [name in params.list_settings, '!isList(value)'], text: a list}
      - {when: [name in known_sections, '!(name in known_settings)', '!isMap(value)'], text: an object}

rules:
  - code: X044
    name: unknown-setting
    severity: info
    description: config.json has a key that GSD does not know, so it has no effect. It may be misspelt or misplaced.
    as: setting
    let:
      proper_name: known_settings.keys().find(name, ('.' + name).endsWith('.' + setting.key))
    when: is_unknown(setting)
    subject: '{setting.name}'
    message: >-
      {setting.name} is not a GSD setting{proper_name == null ? '' : ', but ' + proper_name.replace('.', ' > ') + ' is'}
    fix: Correct its name or place, or remove it. To keep a key of your own, add it to the parameter other_settings.
    at: place_of(setting)
    checks:
      - for: shared_settings
      - for: workstream_settings
    examples:
      flags:
        - files: {.planning/config.json: {shelf: {size: 3}, workflow: {reserch: true}, git.create_tag: false}}
          subjects: [shelf, workflow.reserch, git.create_tag]
        - files: {.planning/workstreams/kiosk/config.json: {owner: desk}}
      passes:
        - files: {.planning/config.json: {_comment: ours, agent_skills: {gsd-planner: []}, hooks: {community: true}}}

  - code: X045
    name: setting-of-wrong-type
    severity: warning
    description: >-
      A setting has a value of the wrong type. The text "false" or "null", for one, switches a feature on. Any other
      word in the place of a section changes nothing, and is information.
    as: setting
    let:
      expected: expected_kind(setting)
      is_label: >-
        expected == 'an object' && isString(setting.value) && !setting.value.matches(patterns.switch_as_text)
    when: expected != null
    subject: '{setting.name}'
    message: '{setting.name} is {toJson(setting.value)}, but should be {expected}'
    fix: Write true, false, null and numbers without quotes, or remove the key.
    at: place_of(setting)
    repair: unquoteSetting
    checks:
      - {for: shared_settings, unless: is_label}
      - {for: workstream_settings, unless: is_label}
      - {for: shared_settings, when: is_label, severity: info}
      - {for: workstream_settings, when: is_label, severity: info}
    examples:
      flags:
        - files: {.planning/config.json: {commit_docs: 'False', jina: 'null', workflow: {node_repair_budget: '2'}}}
          subjects: [commit_docs, jina, workflow.node_repair_budget]
          repaired: {.planning/config.json: {commit_docs: false, workflow: {node_repair_budget: 2}}}
        - files: {.planning/workstreams/kiosk/config.json: {git: phase, project_code: undefined, sub_repos: desk}}
          subjects: [git, project_code, sub_repos]
        - files: {.planning/config.json: {workflow: ours, model_overrides: {gsd-planner: 'null'}}}
          subjects: [workflow, model_overrides.gsd-planner]
      passes:
        - files: {.planning/config.json: {brave_search: a-key, commit_docs: null, parallelization: {enabled: false}}}

  - code: X046
    name: unknown-setting-value
    severity: warning
    description: A setting that has one of a few values has another, so GSD falls back to its default.
    as: setting
    when: [setting.name in params.setting_choices, is_set(setting.value)]
    unless: setting.value in params.setting_choices[setting.name]
    subject: '{setting.name}'
    message: '{setting.name} is {toJson(setting.value)}, which is not one of its values'
    fix: 'Use one of: {params.setting_choices[setting.name]}.'
    at: place_of(setting)
    checks:
      - for: shared_settings
      - for: workstream_settings
    examples:
      flags:
        - files: {.planning/config.json: {granularity: medium, code_quality: {fallow: {scope: all}}}}
          subjects: [granularity, code_quality.fallow.scope]
        - files: {.planning/workstreams/kiosk/config.json: {workflow: {drift_action: true}}}
      passes:
        - files: {.planning/config.json: {mode: yolo, context: null, workflow: {security_asvs_level: 2}}}

  - code: X047
    name: hidden-setting
    severity: warning
    description: A setting is written twice with different values. GSD takes the one at the top of config.json.
    as: setting
    let:
      nested_name: params.top_level_forms[setting.name]
      nested: value_under(setting.file.value, nested_name.split('.'))
    when: [setting.name in params.top_level_forms, is_set(setting.value), is_set(nested), nested != setting.value]
    subject: '{nested_name}'
    message: '{nested_name} is {toJson(nested)}, but {setting.name} at the top is {toJson(setting.value)} and hides it'
    fix: Remove the key at the top, and give the nested one the value that you want.
    at: place_of(setting)
    checks:
      - for: shared_settings
      - for: workstream_settings
    examples:
      flags:
        - files: {.planning/config.json: {commit_docs: true, planning: {commit_docs: false}}}
          subjects: [planning.commit_docs]
        - files: {.planning/workstreams/kiosk/config.json: {base_branch: main, git: {base_branch: develop}}}
      passes:
        - files: {.planning/config.json: {commit_docs: false, planning: {commit_docs: false}}}

repairs:
  unquoteSetting:
    description: Write the value that a text spells, which changes what GSD does. A spelt null is removed.
    safety: unsafe
    as: setting
    let:
      spells_null: setting.value.matches(patterns.null_as_text)
      meant: parseJson(setting.value.lower()).orValue(null)
      fits: "(isBool(meant) || isNumber(meant)) && expected_kind(setting.merge({'value': meant})) == null"
    when: [isString(setting.value), spells_null || fits]
    detail: '{setting.name} was {toJson(setting.value)}'
    steps:
      - {unset: '{setting.file.path}', keys: setting.keys, when: spells_null}
      - {set: '{setting.file.path}', keys: setting.keys, value: meant, unless: spells_null}
