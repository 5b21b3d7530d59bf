# The upgrade from format 2 or older knows each event key by key. A key in parentheses may be left out, `=a|b` is
# one of those words, and `...` stands for all other keys or kinds. Unknown kinds are left to U-04.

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
    agent-instructions:
      form: =instructions
      changes: [{action: =set|replace|remove, scope: string, path: string, (digest): string}]
      (baseline): true
      (baselineIdentity): text
    session-reference:
      form: =recall
      version: 1
      references:
        - {sessionId: text, label: string, capturedThroughSeq: any, (capturedFormatVersion): positive, compacted: bool,
           originalMessages: count, retainedMessages: count, omittedMessages: count, omittedBytes: count,
           truncated: bool, inputIndex: count}
    team-message: {teamId: text, messageId: text, senderId: text, senderName: string}
    goal:
      goalId: text
      revision: positive
      round: count
      (change): &goal_change
        $by: operation
        clear: {kind: =goal/change, version: 1, cleared: {id: text, revision: positive}, clearedAt: count}
        create: &goal_snapshot
          kind: =goal/change
          version: 1
          roundsStarted: count
          createdAt: count
          updatedAt: count
          goal:
            $by: phase
            active: &goal {id: text, revision: positive, objective: text, maxGoalRounds: positive}
            paused: *goal
            complete: *goal
            blocked: {<<: *goal, blockedReason: {code: text, message: text}}
        edit: *goal_snapshot
        pause: *goal_snapshot
        resume: *goal_snapshot
        complete: *goal_snapshot
        block: *goal_snapshot
    skill-invocation: {form: =instructions, name: text}
    skill-catalog: {form: =catalog, entries: [{name: text, description: string}], (update): true}
    coordinator: &relay {form: =relay, senderSessionId: text}
    subagent-report: *relay
    agent-message: *relay
    subagent-settled: {form: =notice, summary: string, senderSessionId: text}
    webhook: {form: =notice, summary: string, provider: text, source: text, deliveryId: text, ruleId: text}
    ...: {kind: text, ...: any}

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
        (originalDimensions): {width: positive, height: positive}
    file: {attachment: {attachmentId: text, name: string, bytes: count}}
    ...: {...: any}

  released_data:
    turn/start: {turn: count}
    turn/end:
      turn: count
      reason: &end_reason
        $by: kind
        completed: {}
        blocked: {}
        max-tokens: {}
        interrupted: {}
        aborted: {reason: &cause {$by: kind, hook: {reason: string}, user: {}, parent: {}, disposed: {}, legacy: {}}}
        error:
          error: &failure
            {message: text, code: text, (status): count, (providerRetryAfterMs): number, (requestId): text}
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
    assistant/message: &reply
      <<: *step
      message: &message {<<: *user_message, role: =user|assistant|system}
      (usage): &usage
        inputTokens: count
        outputTokens: count
        (totalTokens): count
        (cacheReadTokens): count
        (cacheWriteTokens): count
        (reasoningTokens): count
      (interrupted): true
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
    tool/call: {<<: *step, callId: text, name: text, arguments: string}
    tool/result: {<<: *step, message: *message, (error): {name: text, code: text}, (meta): any}
    tool/code-dispatch-start: &dispatch
      {rootCallId: text, parentCallId: text, subCallId: text, name: text, arguments: any}
    tool/code-dispatch: {<<: *dispatch, isError: bool, content: [*block]}
    request/header: &request
      header: &request_header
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
      reason: =initial|resume|change|series
      (startsSeries): true
    request/context: {provider: text, model: text, (contextWindow): positive}
    agent/inbox/spliced:
      target: =next-turn|next-step
      start: count
      inserted: [*user_message]
      (removedCount): count
      (outcome): =canceled
    session/end-seed: {}
    session/title:
      title: text
      messageSeqs: [count]
      source:
        $by: kind
        fallback: {}
        user: {}
        provider: {provider: text, (model): &route {provider: text, model: text}}
    session/title-llm-request:
      titleProvider: text
      messageSeqs: [count]
      route: *route
      system: string
      messages: [*message]
      maxTokens: positive
    session-log-deepseek/delivery-accepted: {sessionId: any, throughSeq: any, (sessionFormatVersion): count}
    llm/retry:
      $by: mode
      always: &retry
        {<<: *step, retryId: text, provider: text, policyKey: text, retry: positive, delayMs: number,
         failure: *failure}
      normal: {<<: *retry, maxRetries: positive}
    llm/retry-started: {<<: *step, retryId: text, retry: positive}
    compaction/start: &compaction {compactionId: text, (sourceCommandId): text, turn: any}
    compaction/end: {<<: *compaction, (error): string}
    compaction/prune: &shadow
      {shadowedRange: {start: count, end: count}, shadowedSeqs: [count], shadowedTokenCount: count}
    compaction/summary:
      <<: [*shadow, *route]
      compactionId: text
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
    tool-workflow/agent-start: {runId: text, seq: positive, label: string, childId: text, (phase): string}
    tool-workflow/agent-end: {runId: text, seq: positive, outcome: =completed|failed|cancelled}
    team/member:
      <<: &team {version: 1, teamId: text}
      member:
        {id: text, name: string, description: string, provider: string, context: =fresh|fork,
         phase: =provisioning|active|failed, (error): string}
    team/task:
      <<: *team
      task:
        {id: text, revision: positive, subject: string, description: string, (ownerId): text, blockedBy: [text],
         status: =pending|in_progress|completed|deleted, writeScopes: [string]}
    team/message/queued:
      <<: *team
      message:
        {id: text, senderId: text, senderName: string, targetId: text, delivery: =quiet|wakeup, content: [*block]}
    team/message/delivered: {<<: *team, messageId: text, targetId: text}
    web/deepseek-search-llm-request:
      endpoint: text
      apiVersion: text
      body:
        model: text
        max_tokens: positive
        messages: [{role: =user, content: [{type: =text, text: string}]}]
        tools: [{type: =web_search_20250305, name: =web_search, max_uses: positive}]
    subagent/model-selection-policy: {allowedModels: [*route]}
    subagent/descriptor:
      $by: mode
      one-shot: {version: count, provider: text, (label): string}
      continuable:
        {version: count, provider: text, label: text, (agentProvider): text, (agentModel): text,
         (agentReasoningEffort): text, (persona): text, (toolFilter): {(allow): [text], (deny): [text]}}
    goal/change: *goal_change
    schedule/change:
      $by: operation
      create:
        version: 1
        schedule:
          $by: kind
          at: &schedule {id: text, prompt: text, scheduledAt: text}
          after: {<<: *schedule, afterSeconds: positive}
          every: {<<: *schedule, everySeconds: positive}
      delete: {version: 1, id: text}
      dispatch: {version: 1, id: text, (acceptedAt): text}

  # Where format 0 differs: the upgrade converts what the earliest builds wrote, and fills in ids.
  released_data_in_v0:
    turn/start: {turn: count, (trigger): map}
    turn/end:
      turn: count
      reason:
        <<: *end_reason
        aborted: {(reason): *cause}
        error: {(error): *failure, (failure): *failure, (step): count, (message): text, (code): text}
    request/header: {<<: *request, header: {<<: *request_header, (messagePrefix): list}}
    session-log-deepseek/delivery-accepted: {sessionId: text, throughSeq: count}
  filled_in_v0:
    llm/retry: retryId
    compaction/start: compactionId
    compaction/summary: compactionId
    compaction/end: compactionId

  released_data_in_v2:
    assistant/message:
      <<: *reply
      stream: &stream
        - $by: type
          chunk:
            chunk:
              $by: type
              block-start: {blockType: string, ...: any}
              block-end: {block: *block, ...: any}
              ...: &anything {(type): any, ...: any}
            ...: any
          ...: *anything
    assistant/attempt: {<<: *step, stream: *stream}
    session/end-seed: {(inherited): true}
    feedback/message-put:
      sessionId: string
      item:
        {messageId: string, rating: =positive|negative, version: string, createdAt: count, updatedAt: count,
         (note): string}
    feedback/message-delete: {sessionId: string, messageId: string}

  plugin_forms:
    $by: form
    snapshot: {sections: [{name: text, text: string}]}
    notice: {summary: string}
    ...: {}
