# When a model request fails, DSH schedules a retry and then starts it.

views:
  retry_chain:
    description: Retries of one request under one policy form a chain, with one id.
    value: toJson(['turn', 'step', 'provider', 'policyKey'].map(key, field(key)))

  retry_attempt:
    description: What a retry and its start have in common.
    value: toJson(['turn', 'step', 'retryId', 'retry'].map(key, field(key)))

state:
  provider:
    description: The provider of the latest request.
    initial: null
    updates:
      - {on: [request/header], set: 'request_config.?provider.orValue(null)'}

  retry_chains:
    description: The latest retry of each chain.
    initial: {}
    updates:
      - {on: [llm/retry], requires: [T-07], put: retry_chain, value: {id: field('retryId'), retry: field('retry')}}

  retry_ids:
    initial: {}
    updates:
      - {on: [llm/retry], when: "has_text(data, 'retryId')", put: data.retryId}

  scheduled_retries:
    description: The retries that have yet to start.
    initial: {}
    updates:
      - {on: [llm/retry], put: retry_attempt}
      - {on: [llm/retry-started], remove: retry_attempt}

rules:
  - code: T-07
    name: retry-out-of-order
    severity: error
    description: >-
      A retry names the open turn, its latest step and the latest request's provider. Retries of one request count
      from 1, under an id of their own, and each starts at most once.
    on: [llm/retry]
    requires: [R-03]
    let:
      previous: retry_chains[?retry_chain].orValue(null)
      number: 'previous != null ? previous.retry + 1 : 1'
    when: is_ordered
    unless: derailed
    subject: retry
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - unless: names_open_turn && field('step') == step
        message: '{the_event} does not name the latest step: {position}'
      - when: provider == null || field('provider') != provider
        message: '{the_event} does not name the provider of the latest request'
      - {when: field('retry') != number, message: '{the_event} should be retry {number}'}
      # An upgrade from format 0 fills in an id that is left out.
      - when: version > 0 || has(data.retryId)
        unless: >-
          has_text(data, 'retryId') && (previous != null ? data.retryId == previous.id : !(data.retryId in retry_ids))
        message: '{the_event} does not have the one `retryId` of its chain'
      - {on: [llm/retry-started], unless: retry_attempt in scheduled_retries, message: '{the_event} was not scheduled'}
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, {type: llm/retry-started, seq: 0, time: 0, data: {retryId: r1}}]}
        - files:
            session.jsonl:
              - {version: 4}
              - &request
                - {type: turn/start, seq: 0, time: 0, data: {turn: 1}}
                - {type: step/start, seq: 1, time: 0, data: {turn: 1, step: 1}}
                - {type: request/header, seq: 2, time: 0, data: {header: {config: {provider: acme}}}}
              - &retry {type: llm/retry, seq: 3, time: 0, data: &data {turn: 1, step: 1, provider: acme, retry: 1}}
        - files: {session.jsonl: [{version: 4}, *request, {<<: *retry, data: {<<: *data, step: 2}}]}
        - files: {session.jsonl: [{version: 4}, *request, {<<: *retry, data: {<<: *data, provider: other}}]}
        - files: {session.jsonl: [{version: 4}, *request, {<<: *retry, data: {<<: *data, retry: 2}}]}
      passes:
        - files: {session.jsonl: [{version: 4}, *request, {<<: *retry, data: {<<: *data, retryId: r1}}]}
