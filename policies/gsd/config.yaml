# The settings that GSD sees: those of config.json, and those that a workstream lays over them.

params:
  config_defaults:
    default: runtime
    choices: [runtime, guide]
    description: Whether a repair writes runtime_config or guide_config.
  runtime_config:
    description: The settings that GSD uses when it has no config, so that writing them changes nothing.
    # A key at the top would hide a nested one that GSD sets later. Without commit_docs, GSD follows .gitignore.
    default:
      model_profile: balanced
      git:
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
  config_file:
    description: The settings that all workstreams share.
    json: .planning/config.json
  workstream_configs:
    description: The workstream's own settings, which GSD lays over the shared ones. A list of one file, or none.
    json: ['{workstream.path}/config.json']
    when: workstream.name != ''

views:
  config_fault:
    description: Why GSD cannot load the config, or null.
    value: loading_fault(config_file)

  settings:
    description: The settings that GSD sees - none, if it cannot load the config.
    value: 'config_file.exists && config_fault == null ? config_file.value : {}'

  shared_settings:
    description: Each section and setting of the shared config, as `nested_settings` gives them, with its `file`.
    value: "nested_settings(settings).map(each, each.merge({'file': config_file}))"
  loadable_workstream_configs:
    description: The workstream's config, if it has one that GSD can load.
    value: workstream_configs.filter(file, file.exists && loading_fault(file) == null)
  workstream_settings:
    description: Each section and setting of the workstream's own config, with its `file`.
    value: >-
      loadable_workstream_configs.flatMap(file, nested_settings(file.value).map(each, each.merge({'file': file})))

  default_config:
    description: The settings that a repair writes into a new config.
    value: "params.config_defaults == 'guide' ? params.guide_config : params.runtime_config"

functions:
  loading_fault:
    description: Why GSD cannot load a config, or null.
    args: [file]
    unless: is_missing(file)
    cases:
      - {when: file.error != null, value: file.error}
      - {when: file.encoding != 'utf-8', text: 'it is saved as {file.encoding.upper()}, not UTF-8'}
      - {when: file.has_bom, text: 'line 1, column 1: it starts with a byte-order mark'}
      - {unless: isMap(file.value), text: 'it holds a {typeName(file.value)}, not an object'}

  value_under:
    description: A config's value under a list of keys, or null.
    args: [config, keys]
    value: keys.fold(found, key, config, found[?key].orValue(null))

  setting:
    description: The shared config's value under a list of keys, or null.
    args: [keys]
    value: value_under(settings, keys)

  effective_setting:
    description: The workstream's own value under a list of keys, else the shared one.
    args: [keys]
    let:
      own: value_under(loadable_workstream_configs.first().?value.orValue(null), keys)
    value: 'own != null ? own : setting(keys)'

  nested_settings:
    description: >-
      A config's keys, three levels deep. Each has its `value`, its own `key`, the `keys` that lead to it, and the
      dotted `name` of it and of its `section`.
    args: [config]
    let:
      top: "settings_inside({'name': '', 'keys': [], 'value': config})"
      middle: top.flatMap(each, settings_inside(each))
    value: top + middle + middle.flatMap(each, settings_inside(each))

  settings_inside:
    description: The settings directly in a section.
    args: [section]
    for: 'isMap(section.value) ? section.value.keys() : []'
    as: key
    value:
      name: (section.keys + [key]).join('.')
      section: section.name
      key: key
      keys: section.keys + [key]
      value: section.value[key]

  place_of:
    description: The file and line of a setting.
    args: [setting]
    value: locate(setting.file, setting.keys)

  is_set:
    description: GSD reads null and the empty string as "not set".
    args: [value]
    value: value != null && value != ''
