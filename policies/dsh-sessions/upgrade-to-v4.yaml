# The last step of every upgrade, from format 3 to format 4.

constants:
  system_prompt_plugin: '@deepseek-ai/dsh-system-prompt'
  typed_blocks: [{type: string, ...: any}]

views:
  holds_lists_of_blocks:
    description: Whether each place for blocks in this event, which is no message itself, holds a list.
    cases:
      - {unless: isMap(data), value: true}
      - when: event.key == 'compaction/summary'
        value: isList(field('summary')) && isList(data.?rawOutput.orValue([]))
      - {when: event.key == dispatch_end, value: isList(field('content'))}
      - {value: 'messages.all(each, !isMap(each) || isList(each.?content.orValue(null)))'}

  subagent_headers:
    description: The header of each subagent's session in the store, by id.
    let:
      headers: 'is_store ? newest_logs.values().map(file, file.first.?value.orValue(null)) : []'
    value: headers.filter(each, each.?origin.orValue(null) == 'subagent' && has_text(each, 'id')).indexBy(each, each.id)

rules:
  - code: U-07
    name: no-form-in-v4
    severity: error
    description: >-
      An upgrade refuses what format 4 cannot hold or would misread: blocks without a type,
      results inside other messages, keys that only format 4 defines, and a catalog that a subagent contradicts.
    requires: [R-03, C-08, C-14, P-13, U-02]
    when: is_converted
    subject: '{culprit}'
    fix: '{constants.advice.keep_release}'
    settle:
      - when: forecasting
        severity: warning
        message: '{finding.message}; {refused_from(constants.releases.first_with_v4)}'
    checks:
      - on: block_holders + [dispatch_end]
        let:
          inner: "event.key == 'tool/result' ? output_blocks : blocks"
        when:
          - '!has_usual_blocks'
          - misfit(inner, constants.typed_blocks) != null || inner.exists(block, block.type == 'tool-result')
        message: '{the_event} has a block without a type, or a `tool-result` block out of place'
      - on: [assistant/message, assistant/attempt, assistant/chunk]
        when: '!is_usual_chunk && !has_usual_blocks'
        unless: allStrings(block_types) && !('tool-result' in block_types)
        message: '{the_event} streams a block without a type, or a `tool-result` block'
      - on: constants.message_lists.keys() + ['team/message/queued', 'compaction/summary', dispatch_end]
        unless: holds_lists_of_blocks
        message: '{the_event} has content that is not a list'
      - on: constants.message_lists.keys()
        when: messages.exists(each, each.?role.orValue(null) == 'developer')
        message: '{the_event} holds a developer message, which only format 4 defines'
      - on: message_holders.except(['assistant/message', 'tool/result'])
        unless: plugin_messages.all(index, isString(messages[index].source.?plugin.orValue(null)))
        message: '{the_event} has a source of kind `plugin` that names no plugin'
      - on: [system/message]
        when: source.?plugin.orValue(null) != constants.system_prompt_plugin
        message: '{the_event} does not come from {constants.system_prompt_plugin}'
      - on: [tool/result]
        unless: isBool(result.?isError.orValue(false))
        message: the `isError` of {the_event} is not true or false
      - on: [request/header]
        when: list_at(request, 'tools').exists(tool, has(tool.deferLoading))
        message: a tool of {the_event} has `deferLoading`, which only format 4 defines
      - on: [session-log-deepseek/delivery-accepted]
        when: field('sessionFormatVersion') in range(version + 1, constants.newest_format + 1)
        message: '{the_event} claims a format that the log has yet to reach'
      - on: [subagent/catalog]
        let:
          child: subagent_headers[?data.childId].orValue(null)
        when: has_text(data, 'childId') && child.?parentSession.orValue(null) == header.?id.orValue('')
        unless: child.?createdAt.orValue(null) == field('childCreatedAt')
        subject: 'subagent {data.childId}'
        message: '{the_event} and the log of subagent {data.childId} disagree on when that was created'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 3}
              - &user
                {type: user/message, seq: 0, time: 0,
                 data: &message {id: m1, role: user, source: {kind: user}, content: [hello]}}
        - files:
            session.jsonl:
              - {version: 3}
              - {type: assistant/attempt, seq: 0, time: 0,
                 data: {turn: 1, step: 1, stream: [{type: chunk, chunk: {type: block-start}}]}}
        - files: {session.jsonl: [{version: 3}, {type: compaction/summary, seq: 0, time: 0, data: {summary: In short}}]}
        - files:
            session.jsonl:
              - {version: 3}
              - {type: agent/inbox/spliced, seq: 0, time: 0, data: {inserted: [{role: developer, content: []}]}}
        - files: {session.jsonl: [{version: 3}, {<<: *user, data: {<<: *message, content: [], source: {kind: plugin}}}]}
        - files:
            session.jsonl:
              - {version: 3}
              - {<<: *user, type: system/message, data: {message: {<<: *message, role: system, content: []}}}
        - files:
            session.jsonl:
              - {version: 3}
              - {type: tool/result, seq: 0, time: 0,
                 data: {message: {id: m1, role: user, source: {kind: tool, callId: c1},
                                  content: [{type: tool-result, toolCallId: c1, content: [], isError: 1}]}}}
        - files:
            session.jsonl:
              - {version: 3}
              - {type: request/header, seq: 0, time: 0,
                 data: {header: {config: {provider: acme, model: chat}, tools: [{name: bash, deferLoading: true}]}}}
        - files:
            session.jsonl:
              - {version: 3}
              - {type: session-log-deepseek/delivery-accepted, seq: 0, time: 0, data: {sessionFormatVersion: 4}}
        - files:
            --app--/s1/session.v3.jsonl:
              - {version: 3, id: s1}
              - {type: subagent/catalog, seq: 0, time: 0, data: {childId: s2, childCreatedAt: 5}}
            --app--/s2/session.v3.jsonl: [{version: 3, id: s2, createdAt: 6, parentSession: s1, origin: subagent}]
      passes:
        - files:
            session.jsonl: [{version: 3}, {<<: *user, data: {<<: *message, content: [{type: text, text: hello}]}}]
