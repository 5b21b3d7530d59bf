# The upgrade from format 2 or older knows each event key by key. A key in parentheses may be left out, `=a|b` is
# one of those words, and `...` stands for all other keys or kinds. Unknown kinds are left to U-04.

patterns:
  json_string: '"(?:[^"\\]++|\\.)*+"'
  minus_zero: '-0(?:\.0+)?(?![\d.])'
  infinite: '-?(?:[1-9][\d.]*[eE]\+?(?:309|3[1-9]\d|[4-9]\d\d|[1-9]\d{3,})|\d{310})'
  unportable_number: '[:,\[]\s*(?:(?&minus_zero)|(?&infinite))'

constants:
  released_sources: &source
    $by: kind
    user: {(rpcId): text, (clientTimeZone): text}
    model: {provider: text, model: text, (replayState): any}
    tool: {callId: text}
    plugin:
      plugin: text
      (form): =instructions|catalog|snapshot|notice|relay|recall
      (sections): any
      (summary): any
      (compactionId): text
      (sourceCommandId): text
    agent-instructions: {form: =instructions, changes: list, (baseline): true, (baselineIdentity): text}
    session-reference: {form: =recall, version: 1, references: list}
    team-message: {teamId: text, messageId: text, senderId: text, senderName: string}
    goal: {goalId: text, revision: positive, round: positive}
    skill-invocation: {form: =instructions, name: text}
    skill-catalog: {form: =catalog, entries: list, (update): true}
    coordinator: &relay {form: =relay, senderSessionId: text}
    subagent-report: *relay
    agent-message: *relay
    subagent-settled: {form: =notice, summary: string, senderSessionId: text}
    webhook: {form: =notice, summary: string, provider: text, source: text, deliveryId: text, ruleId: text}
    ...: {...: any}

  released_blocks: &inner_block
    $by: type
    text: {text: string}
    reasoning: {text: string}
    tool-call: {id: text, name: text, arguments: string}
    image:
      attachment:
        attachmentId: text
        mediaType: =image/png|image/jpeg|image/webp|image/gif
        bytes: count
        width: positive
        height: positive
        (name): string
        (originalDimensions): map
    file: {attachment: {attachmentId: text, name: string, bytes: count}}
    ...: {...: any}

  released_data:
    turn/start: {turn: count, (trigger): map}
    turn/end:
      turn: count
      reason:
        $by: kind
        completed: {}
        blocked: {}
        max-tokens: {}
        interrupted: {}
        aborted: {(reason): {kind: text, ...: any}}
        error:
          (error): &failure
            {message: text, code: text, (status): count, (providerRetryAfterMs): number, (requestId): text}
          (failure): *failure
          (step): count
          (message): text
          (code): text
        ...: {kind: text, ...: any}
    step/start: &step {turn: count, step: count}
    step/end: *step
    user/message: &user_message
      id: text
      role: =user
      source: *source
      content:
        - &block {<<: *inner_block, tool-result: {toolCallId: text, content: [*inner_block], (isError): bool}}
    steering/message: {turn: count, message: *user_message}
    assistant/message:
      <<: *step
      message: &message {<<: *user_message, role: =user|assistant}
      (usage): &usage
        inputTokens: count
        outputTokens: count
        (totalTokens): count
        (cacheReadTokens): count
        (cacheWriteTokens): count
        (reasoningTokens): count
      (interrupted): true
      (stream): list
    assistant/attempt: {<<: *step, stream: list}
    assistant/chunk:
      <<: *step
      chunk:
        $by: type
        block-start: {blockType: string, ...: any}
        block-end: {block: *block, ...: any}
        text-delta: &delta {index: count, text: string, ...: any}
        reasoning-delta: *delta
        tool-call-delta: {index: count, id: string, (name): string, argumentsDelta: string, ...: any}
        usage: {...: any}
        finish: {...: any}
      ...: any
    text-chunks: &packed {index: count, ...: any}
    reasoning-chunks: *packed
    tool-call-chunks: *packed
    tool/call: {<<: *step, callId: text, name: text, arguments: string}
    tool/result: {<<: *step, message: *message, (error): {name: text, code: text}, (meta): any}
    tool/code-dispatch-start: &dispatch
      {rootCallId: text, parentCallId: text, subCallId: text, name: text, arguments: any}
    tool/code-dispatch: {<<: *dispatch, isError: bool, content: [*block]}
    request/header:
      header:
        config:
          provider: text
          model: text
          (reasoningEffort): text
          (temperature): number
          (maxTokens): positive
          (stop): [string]
        (adapterDefaults): map
        (system): string
        (tools): [{name: text, description: string, parameters: map}]
        (messagePrefix): list
      reason: =initial|resume|change|series
      (startsSeries): true
    request/context: {provider: text, model: text, (contextWindow): positive}
    agent/inbox/spliced:
      target: =next-turn|next-step
      start: count
      inserted: [*user_message]
      (removedCount): count
      (outcome): =canceled
    session/end-seed: {(inherited): true}
    session/title:
      title: text
      messageSeqs: [count]
      source: {$by: kind, fallback: {}, user: {}, provider: {provider: text, (model): map}}
    session/title-llm-request:
      titleProvider: text
      messageSeqs: [count]
      route: &route {provider: text, model: text}
      system: string
      messages: [*message]
      maxTokens: positive
    session-log-deepseek/delivery-accepted: {sessionId: text, throughSeq: count, (sessionFormatVersion): count}
    llm/retry:
      $by: mode
      always: &retry
        {<<: *step, (retryId): text, provider: text, policyKey: text, retry: positive, delayMs: number,
         failure: *failure}
      normal: {<<: *retry, maxRetries: positive}
    llm/retry-started: {<<: *step, retryId: text, retry: positive}
    compaction/start: &compaction {(compactionId): text, (sourceCommandId): text, turn: any}
    compaction/end: {<<: *compaction, (error): string}
    compaction/prune: &shadow
      {shadowedRange: {start: count, end: count}, shadowedSeqs: [count], shadowedTokenCount: count}
    compaction/summary:
      <<: [*shadow, *route]
      (compactionId): text
      (sourceCommandId): text
      summary: [*block]
      (rawOutput): [*block]
      (llmStreamCall): true
      (maxTokens): count
      (usage): *usage
    command/run: {commandId: text, name: text, (args): string, source: {kind: =user}}
    command/done: {commandId: text, kind: =success|error, (text): string, (sourceEventSeq): count}
    approval/asked: {id: text, toolName: text, (callId): text, (reason): string}
    approval/decided: {id: text, outcome: =allowed-once|rejected|cancelled|unavailable}
    approval/policy: {policy: =ask|never, (source): =delegation}
    permission/preset: {preset: text}
    sandbox/mode: {mode: =read-only|workspace-write|danger-full-access, (source): =delegation}
    plan/mode: {active: bool}
    agent-preset/selected: {agentPreset: string}
    model/selection: {<<: *route, (reasoningEffort): text}
    todo/write: {todos: [{content: string, status: =pending|in_progress|completed}]}
    feedback/record: {text: text}
    hook/invoked: {turn: count, point: text, dialect: =claude-code|codex, handlerId: text, (matcher): string}
    hook/result:
      {turn: count, point: text, handlerId: text, decision: text, durationMs: number, (exitCode): whole,
       (stderrSummary): string}
    tool-workflow/run-start: {runId: text, name: text}
    tool-workflow/run-end: {runId: text, stopReason: =completed|cancelled|error}
    tool-workflow/agent-start: {runId: text, seq: count, label: string, childId: text, (phase): string}
    tool-workflow/agent-end: {runId: text, seq: count, outcome: =completed|failed|cancelled}
    team/member: {version: 1, teamId: text, member: map}
    team/task: {version: 1, teamId: text, task: map}
    team/message/queued: {version: 1, teamId: text, message: map}
    team/message/delivered: {version: 1, teamId: text, messageId: text, targetId: text}
    web/deepseek-search-llm-request: {endpoint: text, apiVersion: text, body: map}
    subagent/model-selection-policy: {allowedModels: [*route]}
    # Of these, only the keys that every form has are checked.
    subagent/descriptor: {version: count, mode: =one-shot|continuable, provider: text, ...: any}
    goal/change: {kind: =goal/change, version: 1, operation: text, ...: any}
    schedule/change: {version: 1, operation: text, ...: any}
    feedback/message-put: &feedback {sessionId: text, ...: any}
    feedback/message-delete: *feedback

  keys_since_v2: {assistant/message: stream, session/end-seed: inherited}

  plugin_forms:
    $by: form
    snapshot: {sections: [{name: text, text: string}]}
    notice: {summary: string}
    ...: {}

functions:
  plugin_source_fault:
    description: What a plugin's source holds besides its name depends on its form, and on whether it is a compaction's.
    args: [origin]
    cases:
      - when: writer_of(origin) != 'compact' && size(origin.pick(constants.compaction_keys)) > 0
        text: it names a compaction
      - when: has(origin.form)
        value: misfit(origin.pick(['form', 'sections', 'summary']), constants.plugin_forms)

views:
  converted_data:
    description: The event's data once a legacy message in it is converted.
    cases:
      - {unless: version == 0 && is_legacy_message, value: data}
      - {when: event.key == 'user/message', value: data.merge(message)}
      - value: "data.without(constants.legacy_message_keys[event.key].has).merge({'message': message})"

rules:
  - code: U-02
    name: unreleased-shape
    severity: error
    description: >-
      A log of format 0 to 2 is not upgraded if an event has a key too many or too few, or a mistyped value.
      Plugins that add keys of their own are the usual cause.
    modes: [upgrade]
    requires: [R-01, R-03, C-04, C-08, C-09, C-14, P-02, U-03]
    when: upgrades_strictly
    subject: '{culprit}'
    fix: '{constants.advice.keep_release}'
    checks:
      - on: constants.released_data.keys()
        let:
          mistake: misfit(converted_data, constants.released_data[event.key])
        when: mistake != null
        message: 'the data of {the_event} cannot be upgraded: {mistake}'
      - on: constants.keys_since_v2.keys()
        when: [version <= 1, 'constants.keys_since_v2[event.key] in data']
        message: '{the_event} has `{constants.keys_since_v2[event.key]}`, which format {version} does not define'
      - on: message_holders
        for: plugin_messages.map(index, plugin_source_fault(messages[index].source))
        as: mistake
        when: mistake != null
        message: 'a source in {the_event} cannot be upgraded: {mistake}'
      - on: [tool/result]
        when:
          - version == 0
          - has(data.meta) && event.text.replaceAll(patterns.json_string, '').matches(patterns.unportable_number)
        message: the `meta` of {the_event} holds -0 or an infinite number
      - when: next_seq != null && inherited_events > next_seq
        at: log.first
        subject: seedLength
        message: the header's `seedLength` is {inherited_events}, but the log has {next_seq} events
    examples:
      flags:
        - files: {session.jsonl: [{version: 0}, &plan {type: plan/mode, seq: 0, time: 0, data: {active: true, by: me}}]}
      passes:
        - files: {session.jsonl: [{version: 0}, {<<: *plan, data: {active: true}}]}
        - files: {session.jsonl: [{version: 3}, *plan]}
