# The settings in config.json that choose models and workflow steps.

params:
  model_profiles:
    default: [quality, balanced, budget, adaptive, inherit]
    items: string
    description: The values of model_profile.
  model_stages:
    default: [planning, discuss, research, execution, verification, completion]
    items: string
    description: The keys of the models object.
  model_tiers:
    default: [opus, sonnet, haiku, inherit]
    items: string
    description: The values of the models object.

functions:
  workflow_lacks:
    description: Whether there is a workflow object, and it has no such key.
    args: [key]
    value: isMap(setting(['workflow'])) && !(key in settings.workflow)

rules:
  - code: W004
    name: unknown-model-profile
    severity: warning
    description: model_profile is not one of GSD's profiles, so agents do not get the models that were meant.
    as: setting
    when: [setting.name == 'model_profile', is_set(setting.value)]
    unless: setting.value in params.model_profiles
    subject: model_profile
    message: model_profile is {toJson(setting.value)}, which is not a profile
    fix: 'Use one of: {params.model_profiles}.'
    at: place_of(setting)
    checks:
      - for: shared_settings
      - for: workstream_settings
    examples:
      flags:
        - files: {.planning/config.json: {model_profile: cheap}}
        - files: {.planning/workstreams/kiosk/config.json: {model_profile: 3}}
      passes:
        - files: {.planning/config.json: {model_profile: adaptive}}
        - files: {.planning/config.json: {model_profile: null}}

  - code: W008
    name: missing-nyquist-key
    severity: warning
    description: The workflow settings do not say whether plans get a validation strategy. GSD assumes that they do.
    when: workflow_lacks('nyquist_validation')
    subject: workflow.nyquist_validation
    message: workflow.nyquist_validation is not in config.json, so it is on by default
    fix: Add it as true or false. --repair adds it as true.
    at: locate(config_file, ['workflow'])
    repair: addNyquistKey
    examples:
      flags:
        - files: {.planning/config.json: '{"workflow": {"research": false}}'}
          repaired: {.planning/config.json: '{"workflow": {"research": false, "nyquist_validation": true}}'}
      passes:
        - files: {.planning/config.json: {workflow: {nyquist_validation: false}}}
        - {about: There is no workflow object., files: {.planning/config.json: {}}}

  - code: W013
    name: invalid-context-window
    severity: warning
    description: context_window is not a number of tokens, so GSD cannot size its prompts by it.
    as: setting
    when: setting.name == 'context_window'
    unless: isWhole(setting.value) && setting.value > 0
    subject: context_window
    message: context_window is {toJson(setting.value)}, not a whole number above zero
    fix: Write the number of tokens without quotes, such as 200000, or remove the key.
    at: place_of(setting)
    checks:
      - for: shared_settings
      - for: workstream_settings
    examples:
      flags:
        - files: {.planning/config.json: {context_window: 200k}}
        - files: {.planning/workstreams/kiosk/config.json: {context_window: 0}}
        - files: {.planning/config.json: {context_window: null}}
      passes:
        - files: {.planning/config.json: '{"context_window": 1e6}'}

  - code: W016
    name: missing-ai-integration-key
    severity: info
    description: The workflow settings do not say whether AI features get a design step. GSD assumes that they do.
    when: workflow_lacks('ai_integration_phase')
    subject: workflow.ai_integration_phase
    message: workflow.ai_integration_phase is not in config.json, so it is on by default
    fix: Add it as true or false. --repair adds it as true.
    at: locate(config_file, ['workflow'])
    repair: addAiIntegrationPhaseKey
    examples:
      flags:
        - files: {.planning/config.json: '{"workflow": {"research": false}}'}
          repaired: {.planning/config.json: '{"workflow": {"research": false, "ai_integration_phase": true}}'}
      passes:
        - files: {.planning/config.json: {workflow: {ai_integration_phase: false}}}

  - code: W022
    name: invalid-model-choice
    severity: warning
    description: The models object has an entry that GSD ignores, so that stage runs on the profile's model.
    as: setting
    let:
      fault:
        cases:
          - when: [setting.name == 'models', setting.value != null, '!isMap(setting.value)']
            text: is {toJson(setting.value)}, not an object
          - {when: setting.section != 'models', value: null}
          - {unless: setting.key in params.model_stages, text: is not a stage}
          - {unless: setting.value in params.model_tiers, text: 'is {toJson(setting.value)}, which is not a tier'}
    when: fault != null
    subject: '{setting.name}'
    message: '{setting.name} {fault}'
    fix: >-
      Write it like {{"planning": "opus"}}. The stages are {params.model_stages}. The tiers are {params.model_tiers}.
    at: place_of(setting)
    checks:
      - for: shared_settings
      - for: workstream_settings
    examples:
      flags:
        - files: {.planning/config.json: {models: {planning: opus, testing: haiku, research: largest}}}
          subjects: [models.testing, models.research]
        - files: {.planning/workstreams/kiosk/config.json: {models: opus}}
          subjects: [models]
      passes:
        - files: {.planning/config.json: {models: {execution: inherit}}}
        - files: {.planning/config.json: {models: null}}

repairs:
  addNyquistKey:
    description: Add workflow.nyquist_validation with the value that GSD assumes.
    safety: safe
    steps:
      - set: '{config_file.path}'
        keys: "['workflow', 'nyquist_validation']"
        value: true

  addAiIntegrationPhaseKey:
    description: Add workflow.ai_integration_phase with the value that GSD assumes.
    safety: safe
    # Defaults that were chosen without this key stay as they were chosen.
    unless: settings == default_config
    steps:
      - set: '{config_file.path}'
        keys: "['workflow', 'ai_integration_phase']"
        value: true
