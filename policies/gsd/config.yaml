# config.json as a file: whether it is there, and whether GSD can load it.

params:
  config_defaults:
    default: runtime
    choices: [runtime, guide]
    description: Whether a repair writes runtime_config or guide_config.
  runtime_config:
    description: The settings that GSD uses when it has no config, so that writing them changes nothing.
    default:
      model_profile: balanced
      commit_docs: true
      search_gitignored: false
      branching_strategy: none
      phase_branch_template: gsd/phase-{phase}-{slug}
      milestone_branch_template: gsd/{milestone}-{slug}
      quick_branch_template: null
      workflow: {research: true, plan_check: true, verifier: true, nyquist_validation: true, ai_integration_phase: true}
      parallelization: true
      brave_search: false
  guide_config:
    description: The settings in the published guide to GSD's health command. They stop commits of planning files.
    default:
      model_profile: balanced
      commit_docs: false
      search_gitignored: false
      branching_strategy: none
      phase_branch_template: feat/phase-{phase}
      milestone_branch_template: feat/{milestone}
      quick_branch_template: fix/{slug}
      workflow: {research: true, plan_check: true, verifier: true, nyquist_validation: true}
      parallelization: 1
      brave_search: false

sources:
  config_file: {json: .planning/config.json}

views:
  config_fault:
    description: Why GSD cannot load the config, or null.
    unless: is_missing(config_file)
    cases:
      - {when: config_file.error != null, value: config_file.error}
      - {when: config_file.encoding != 'utf-8', text: 'it is saved as {config_file.encoding.upper()}, not UTF-8'}
      - {when: config_file.has_bom, text: 'line 1, column 1: it starts with a byte-order mark'}
      - {unless: isMap(config_file.value), text: 'it holds a {typeName(config_file.value)}, not an object'}

  settings:
    description: The settings that GSD sees - none, if it cannot load the config.
    value: 'config_file.exists && config_fault == null ? config_file.value : {}'

  default_config: "params.config_defaults == 'guide' ? params.guide_config : params.runtime_config"

functions:
  setting:
    description: The value under a list of keys, or null.
    args: [keys]
    value: keys.fold(found, key, settings, found[?key].orValue(null))

  is_set:
    description: GSD reads null and the empty string as "not set".
    args: [value]
    value: value != null && value != ''

rules:
  - code: E005
    name: invalid-config
    severity: error
    description: config.json is not a strict JSON object in plain UTF-8, so GSD ignores every setting in it.
    when: config_fault != null
    subject: config.json
    message: 'GSD cannot load config.json: {config_fault}'
    fix: >-
      Correct the file. --repair keeps the settings if the slip is only a comment, a trailing comma or the encoding;
      otherwise it backs the file up and writes the defaults.
    at: {path: config_file.path, line: config_file.error_line}
    repair: resetConfig
    examples:
      flags:
        - about: A comment and a trailing comma are dropped, and the settings survive.
          files:
            .planning/config.json: |
              {
                // Cheaper while we prototype.
                "model_profile": "budget",
              }
          repaired:
            .planning/config.json: |
              {
                "model_profile": "budget"
              }
        - files: {.planning/config.json: "\uFEFF{}"}
          repaired: {.planning/config.json: '{}'}
        - params: {runtime_config: {commit_docs: true}}
          files: {.planning/config.json: '["budget"]'}
          repaired: {.planning/config.json: {commit_docs: true}}
      passes:
        - files: {.planning/config.json: '{}'}
        - {about: A missing config is W003., files: {.planning/: ''}}

  - code: W003
    name: missing-config
    severity: warning
    description: config.json is missing, so GSD runs on its defaults and nobody can see what they are.
    when: is_missing(config_file)
    subject: config.json
    message: config.json is missing
    fix: Run with --repair to write the defaults, or choose settings with /gsd-settings.
    at: config_file
    repair: createConfig
    examples:
      flags:
        - params: {runtime_config: {commit_docs: true}}
          files: {.planning/: ''}
          repaired: {.planning/config.json: {commit_docs: true}}
      passes:
        - files: {.planning/config.json: '{}'}

repairs:
  createConfig:
    description: Write the default settings.
    safety: safe
    steps:
      - create: '{config_file.path}'
        json: default_config

  resetConfig:
    description: Make the config loadable. Keep its settings if they can be read; else write the defaults.
    safety: safe
    let:
      can_be_tidied: config_file.tidied != null && isMap(parseJson(config_file.tidied).orValue(null))
    when: config_file.readable
    steps:
      - write: '{config_file.path}'
        when: can_be_tidied
        text: '{config_file.tidied}'
        encoding: utf-8
      - write: '{config_file.path}'
        unless: can_be_tidied
        json: default_config
        encoding: utf-8
