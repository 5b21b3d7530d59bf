# A request/header records the model, its settings and its tools, whenever one of them changes.

constants:
  adapter_defaults: {(reasoningEffort): true, (maxTokens): true}
  request_since_v3: {reason: =initial|resume|change|series, (startsSeries): true, ...: any}
  empty_request_settings: {tools: [], adapterDefaults: {}}

views:
  request:
    description: The `header` of a request, or null.
    value: field('header')

  request_config:
    description: The model and settings of that request, or null.
    value: request.?config.orValue(null)

  empty_settings:
    description: The names of the request's settings that are there, but empty.
    value: constants.empty_request_settings.transformList(key, empty, request[?key].orValue(null) == empty, key)

  has_empty_effort:
    description: Whether `reasoningEffort` says nothing, and can be removed.
    value: request_config.reasoningEffort in ['', null] && !event.torn

rules:
  - code: C-03
    name: request-without-model
    severity: error
    description: A request header names its provider and model in `header.config`.
    on: [request/header]
    requires: [R-03]
    unless: has_text(request_config, 'provider') && has_text(request_config, 'model')
    subject: '{culprit}'
    message: '{the_event} does not name a provider and a model'
    fix: '{constants.advice.report}'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &request {type: request/header, seq: 0, time: 0, data: {header: {config: {provider: acme}}}}
      passes:
        - &sound
          files:
            session.jsonl:
              - {version: 4}
              - {<<: *request, data: {reason: initial, header: {config: &config {provider: acme, model: chat}}}}

  - code: C-04
    name: empty-reasoning-effort
    severity: error
    description: If a request sets `reasoningEffort`, it is a string that is not empty.
    on: [request/header]
    requires: [C-03]
    when: has(request_config.reasoningEffort) && !has_text(request_config, 'reasoningEffort')
    subject: '{culprit}'
    message: the `reasoningEffort` of {the_event} is empty or not a string
    fix: '{repair_advice(has_empty_effort)}'
    repair: X-07-drop-empty-effort
    examples:
      flags:
        - files:
            session.jsonl: [{version: 0}, {<<: *request, data: {header: {config: {<<: *config, reasoningEffort: ''}}}}]
          repaired: {session.jsonl: [{version: 0}, {<<: *request, data: {header: {config: *config}}}]}
      passes: [*sound]

  - code: P-01
    name: malformed-adapter-defaults
    severity: error
    description: >-
      `adapterDefaults` marks which of `reasoningEffort` and `maxTokens` in the config were defaults, each with `true`.
    on: [request/header]
    requires: [C-04]
    let:
      mistake: misfit(request.adapterDefaults, constants.adapter_defaults)
      unset: request.adapterDefaults.keys().except(request_config.keys())
    when: has(request.adapterDefaults)
    subject: '{culprit}'
    fix: '{constants.advice.report}'
    checks:
      - {when: mistake != null, message: 'the `adapterDefaults` of {the_event} are malformed: {mistake}'}
      - {when: size(unset) > 0, message: '{the_event} marks {unset} as a default, but does not set it'}
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - {<<: *request, data: {header: {config: *config, adapterDefaults: {maxTokens: true}}}}
        - files:
            session.jsonl:
              - {version: 0}
              - {<<: *request, data: {header: {config: *config, adapterDefaults: {temperature: true}}}}
      passes:
        - files:
            session.jsonl:
              - {version: 0}
              - <<: *request
                data: {header: {config: {<<: *config, maxTokens: 9}, adapterDefaults: {maxTokens: true}}}

  - code: P-07
    name: outdated-request
    severity: error
    description: >-
      From format 3 on, a request header has a known `reason`, leaves out what is empty, and has no `system`:
      the system prompt is a message.
    on: [request/header]
    requires: [P-01, R-05]
    let:
      mistake: misfit(data, constants.request_since_v3)
    when: version >= 3
    final: version == 3 && is_forgiving(event.torn) && size(empty_settings) > 0
    subject: '{culprit}'
    fix: '{constants.advice.report}'
    checks:
      - {when: has(request.system), message: '{the_event} holds a system prompt'}
      - when: size(empty_settings) > 0
        message: '{the_event} has empty {empty_settings}'
        fix: '{repair_advice(!event.torn)}'
        repair: X-07-drop-empty-settings
        settle:
          - {when: version == 3 && is_dropped(finding), severity: warning, message: '{finding.message}; {dropped_note}'}
      - {when: mistake != null, message: '{the_event} is malformed: {mistake}'}
    examples:
      flags:
        - files:
            session.jsonl: [{version: 3}, {<<: *request, data: {reason: change, header: {config: *config, tools: []}}}]
          repaired: {session.jsonl: [{version: 3}, {<<: *request, data: {reason: change, header: {config: *config}}}]}
        - files:
            session.jsonl:
              - {version: 3}
              - {<<: *request, data: {reason: change, header: {config: *config, system: Be brief.}}}
        - files: {session.jsonl: [{version: 3}, {<<: *request, data: {reason: whim, header: {config: *config}}}]}
      passes: [*sound]

repairs:
  X-07-drop-empty-effort:
    description: Remove an empty `reasoningEffort`.
    safety: safe
    when: has_empty_effort
    steps:
      - {unset_in_line: '{log.path}', line: event.line, keys: "['data', 'header', 'config', 'reasoningEffort']"}
    detail: removed `reasoningEffort`, which was {toJson(request_config.reasoningEffort)}

  X-07-drop-empty-settings:
    description: Remove empty `tools` and `adapterDefaults`.
    safety: safe
    unless: event.torn
    steps:
      - {unset_in_line: '{log.path}', for: empty_settings, as: key, line: event.line, keys: "['data', 'header', key]"}
    detail: removed the empty {empty_settings}
