# What may be inside a message, in the formats that look.

constants:
  streamed_reply: {turn: count, step: count, stream: list, ...: any}
  system_message_v3:
    turn: positive
    step: positive
    message:
      id: text
      role: string
      source: {kind: =plugin, plugin: text}
      content:
        - $by: type
          text: {text: string}
          reasoning: {text: string}
          tool-call: {id: text, name: text, arguments: string}
          tool-result: {toolCallId: text, content: list, (isError): bool}
          image:
            attachment: &image
              attachmentId: text
              mediaType: =image/png|image/jpeg|image/webp|image/gif
              bytes: count
              width: positive
              height: positive
              (name): string
              (originalDimensions): {width: positive, height: positive, ...: any}
              ...: any
          ...: {type: text, ...: any}
  system_message_v4:
    turn: positive
    step: positive
    message:
      source: {kind: =system-prompt, ...: any}
      content:
        - $by: type
          text: {text: string, ...: any}
          reasoning: {text: string, ...: any}
          tool-call: {id: text, name: text, arguments: string, ...: any}
          image: {attachment: *image, ...: any}
          ...: {type: text, ...: any}
      ...: any
    ...: any
  developer_message: {turn: positive, step: positive, ...: any}
  tool_definition: {description: string, parameters: map, ...: any}
  tool_changes: [tool-addition, tool-removal]
  # Events that hold messages which are not on the surface, and the key that those are under.
  message_lists: {agent/inbox/spliced: inserted, session/title-llm-request: messages}
  other_block_holders: [assistant/attempt, compaction/summary, team/message/queued]

functions:
  types_streamed:
    description: The types of the blocks that these entries of a stream start or end.
    args: [entries]
    value: >-
      entries.map(entry, has(entry.chunk) && marks_block(entry.chunk) && entry.?type.orValue(null) == 'chunk',
        block_type_in(entry.chunk))

  marks_block:
    description: Whether a chunk starts or ends a block.
    args: [chunk]
    value: chunk.?type.orValue(null) in ['block-start', 'block-end']

  block_type_in:
    description: The type of the block that such a chunk starts or ends, or null.
    args: [chunk]
    value: "chunk.type == 'block-start' ? chunk.?blockType.orValue(null) : chunk.?block.?type.orValue(null)"

  source_keys:
    description: Where in its line the source of one of the event's `messages` is.
    args: [index]
    value: "(is_message_event ? message_keys : ['data', constants.message_lists[event.key], index]) + ['source']"

views:
  message_holders:
    description: The types of event that hold messages.
    value: message_types + constants.message_lists.keys()

  block_holders:
    description: The types of event that hold content blocks.
    value: message_holders + constants.other_block_holders

  messages:
    description: Every message that the event holds.
    cases:
      - {when: is_message_event, value: '[message]'}
      - {when: event.key in constants.message_lists, value: 'list_at(data, constants.message_lists[event.key])'}
      - {when: event.key == 'team/message/queued', value: "[field('message')]"}
      - {value: '[]'}

  blocks:
    description: Every finished block that the event holds.
    cases:
      - {when: event.key == 'compaction/summary', value: "list_at(data, 'summary') + list_at(data, 'rawOutput')"}
      - {when: event.key == dispatch_end, value: "list_at(data, 'content')"}
      - {when: is_message_event, value: content}
      - {value: "messages.flatMap(each, list_at(each, 'content'))"}

  block_types:
    description: The types of those blocks, and of any that a reply streamed.
    let:
      finished: blocks.map(block, block.?type.orValue(null))
    cases:
      - when: event.key == 'assistant/chunk'
        value: "marks_block(field('chunk')) ? [block_type_in(data.chunk)] : []"
      - when: event.key in ['assistant/message', 'assistant/attempt']
        value: finished + types_streamed(list_at(data, 'stream'))
      - {value: finished}

  plugin_messages:
    description: The positions in `messages` of those whose source is of the retired kind `plugin`.
    value: messages.transformList(index, each, each.?source.?kind.orValue(null) == 'plugin', index)

  can_name_plugins:
    description: Whether each source of kind `plugin` says which plugin it is.
    value: >-
      plugin_messages.all(index, has_text(messages[index].source, 'plugin'))
      && event.key != 'system/message' && !event.torn

  calls_in_reply:
    description: The tool calls that this reply asks for.
    value: content.filter(block, block.?type.orValue(null) == 'tool-call')

state:
  tools_by_request:
    description: For each request header's seq, the names of the tools that it defines once and in full.
    initial: {}
    updates:
      - on: [request/header]
        let:
          tools: list_at(request, 'tools').filter(tool, has_text(tool, 'name')).groupBy(tool, tool.name)
        when: version >= 4
        put: seq
        value: tools.filter(name, size(tools[name]) == 1 && misfit(tools[name][0], constants.tool_definition) == null)

  nameless_call:
    description: The reply in the open step that asks for a tool call without giving it an id.
    initial: null
    updates:
      - {on: [turn/start, step/end, turn/end], set: null}
      - on: [assistant/message]
        when: calls_in_reply.exists(call, !has_text(call, 'id'))
        set: this_event

rules:
  - code: P-08
    name: reply-without-stream
    severity: error
    description: From format 2 on, a reply, or a failed attempt at one, has its `turn`, `step` and `stream` of tokens.
    on: [assistant/message, assistant/attempt]
    requires: [R-03, C-09]
    let:
      mistake: misfit(data, constants.streamed_reply)
    when: [version >= 2, mistake != null]
    subject: '{culprit}'
    message: '{the_event} is malformed: {mistake}'
    fix: '{constants.advice.report}'
    examples:
      flags:
        - files:
            session.jsonl: [{version: 2}, &attempt {type: assistant/attempt, seq: 0, time: 0, data: {turn: 1, step: 1}}]
      passes:
        - files: {session.jsonl: [{version: 2}, {<<: *attempt, data: {turn: 1, step: 1, stream: []}}]}

  - code: P-10
    name: outdated-source
    severity: error
    description: >-
      Format 4 has no source of kind `plugin`: a plugin names itself in the kind. Queued messages need a kind too.
      A system message has a position, well-formed blocks, and the source that its format gives it.
    requires: [R-03, C-08]
    subject: '{culprit}'
    fix: '{constants.advice.report}'
    checks:
      - on: constants.message_lists.keys()
        let:
          key: constants.message_lists[event.key]
        when: [is_ordered, isMap(data)]
        unless: isList(field(key)) && messages.all(each, has_text(each.?source.orValue(null), 'kind'))
        message: the `{key}` of {the_event} are not a list of messages that each have a `source.kind`
        fix: '{order_advice}'
        settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
      - on: message_holders
        when: [version >= 4, size(plugin_messages) > 0]
        message: '{the_event} has a source of kind `plugin`, which format 4 does not allow'
        fix: "{can_name_plugins ? 'Run --repair, and update' : 'Update'} the plugin that writes these messages."
        repair: X-10-name-plugin
      - on: [system/message]
        let:
          mistake: 'misfit(data, version >= 4 ? constants.system_message_v4 : constants.system_message_v3)'
        when: [version >= 3, mistake != null]
        message: '{the_event} is malformed: {mistake}'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &user
                {type: user/message, seq: 0, time: 0,
                 data: &message {id: m1, role: user, content: [], source: {kind: plugin, plugin: notes}}}
          repaired:
            session.jsonl: [{version: 4}, &named {<<: *user, data: {<<: *message, source: {kind: 'plugin:notes'}}}]
        - files: {session.jsonl: [{version: 4}, {type: agent/inbox/spliced, seq: 0, time: 0, data: {inserted: [{}]}}]}
        - files:
            session.jsonl:
              - {version: 4}
              - {<<: *user, type: system/message, data: {message: {<<: *message, role: system, source: {kind: user}}}}
      passes:
        - files: {session.jsonl: [{version: 4}, *named]}
        - files: {session.jsonl: [{version: 3}, *user]}

  - code: P-11
    name: leftover-result-wrapper
    severity: error
    description: Format 4 has no blocks of type `tool-result`. Tools that repair older logs add them by mistake.
    on: block_holders + [dispatch_end]
    requires: [R-03, C-08, C-14]
    when: [version >= 4, "'tool-result' in block_types"]
    subject: '{culprit}'
    message: '{the_event} holds a `tool-result` block, which format 4 does not allow'
    fix: Restore the log as it was before another tool repaired it, and check that.
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, {<<: *user, data: {<<: *message, content: [{type: tool-result}]}}]}
      passes:
        - files: {session.jsonl: [{version: 4}, {<<: *user, data: {<<: *message, content: [{type: text}]}}]}

  - code: P-12
    name: bad-tool-change
    severity: error
    description: >-
      In format 4, only a developer message adds or removes tools. It has `headerSeq` exactly when it adds some,
      naming the request header that defines them. A tool's `deferLoading` is true or absent.
    requires: [R-03, C-08]
    when: version >= 4
    subject: '{culprit}'
    let:
      changes: content.filter(block, block.?type.orValue(null) in constants.tool_changes)
      additions: changes.filter(block, block.type == 'tool-addition')
    fix: '{constants.advice.report}'
    checks:
      - on: block_holders.except(['developer/message'])
        when: >-
          'tool-addition' in block_types || 'tool-removal' in block_types
          || messages.exists(each, each.?role.orValue(null) == 'developer')
        message: '{the_event} holds what only a developer message may'
      - on: [request/header]
        when: list_at(request, 'tools').exists(tool, tool.?deferLoading.orValue(true) != true)
        message: a tool of {the_event} has a `deferLoading` that is not true
      - on: [developer/message]
        let:
          mistake: misfit(data, constants.developer_message)
        when: mistake != null
        message: '{the_event} is malformed: {mistake}'
      - on: [developer/message]
        when: changes.exists(block, !has_text(block, 'toolName')) || additions.exists(block, has(block.tool))
        message: '{the_event} must name each tool by `toolName` alone'
      - on: [developer/message]
        when: has(data.headerSeq) != (size(additions) > 0)
        message: '{the_event} must have `headerSeq` exactly when it adds tools'
      - on: [developer/message]
        let:
          defined: 'isInt(data.headerSeq) ? tools_by_request[?data.headerSeq].orValue([]) : []'
        when: additions.exists(block, !(block.toolName in defined))
        unless: derailed
        message: '{the_event} adds a tool that its request header does not define once and in full'
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, {<<: *user, data: {<<: *message, content: [{type: tool-removal}]}}]}
        - files:
            session.jsonl:
              - {version: 4}
              - {type: request/header, seq: 0, time: 0, data: {header: {tools: [{name: bash, deferLoading: false}]}}}
        - files:
            session.jsonl:
              - {version: 4}
              - {type: developer/message, seq: 0, time: 0, data: {message: {<<: *message, role: developer}}}
        - files:
            session.jsonl:
              - {version: 4}
              - {type: developer/message, seq: 0, time: 0, data: {turn: 1, step: 1,
                 message: {<<: *message, role: developer, content: [{type: tool-removal}]}}}
        - files:
            session.jsonl:
              - {version: 4}
              - {type: developer/message, seq: 0, time: 0, data: {turn: 1, step: 1,
                 message: {<<: *message, role: developer, content: [{type: tool-addition, toolName: bash}]}}}
        - files:
            session.jsonl:
              - {version: 4}
              - {type: developer/message, seq: 0, time: 0, data: {turn: 1, step: 1, headerSeq: 0,
                 message: {<<: *message, role: developer, content: [{type: tool-addition, toolName: bash}]}}}
      passes:
        - files:
            session.jsonl:
              - {version: 4}
              - <<: *user
                type: developer/message
                data:
                  turn: 1
                  step: 1
                  message: {<<: *message, role: developer, content: [{type: tool-removal, toolName: bash}]}

  - code: P-13
    name: turn-cannot-be-closed
    severity: error
    description: >-
      On loading, DSH goes through the log to close a turn that was left open. It fails on null where it expects an
      object, and on a call in that turn that has no id to answer.
    requires: [R-03, C-08]
    fix: '{constants.advice.report}'
    checks:
      - on: [turn/start, step/start, tool/call]
        when: data == null
        subject: '{culprit}'
        message: the data of {the_event} is null
      - on: [assistant/message, developer/message]
        when: [is_message_event, 'content.exists(block, block == null)']
        subject: '{culprit}'
        message: '{the_event} has null among its blocks'
      - when: in_turn && nameless_call != null
        at: nameless_call
        subject: nameless call
        details: {seq: nameless_call.seq, type: nameless_call.type, tool: null}
        message: the last reply (seq {nameless_call.seq}) asks for a tool call without an id
    examples:
      flags:
        - files: {session.jsonl: [{version: 0}, {type: turn/start, seq: 0, time: 0, data: null}]}
        - files:
            session.jsonl:
              - {version: 0}
              - {type: turn/start, seq: 0, time: 0, data: {}}
              - {type: assistant/message, seq: 1, time: 0, data: {message: {<<: *message, role: assistant,
                 content: [null]}}}
        - files:
            session.jsonl:
              - {version: 0}
              - {type: turn/start, seq: 0, time: 0, data: {}}
              - {type: assistant/message, seq: 1, time: 0, data: {message: {<<: *message, role: assistant,
                 content: [{type: tool-call}]}}}
      passes:
        - files: {session.jsonl: [{version: 0}, {type: turn/start, seq: 0, time: 0, data: {turn: 1}}]}

repairs:
  X-10-name-plugin:
    description: Put the plugin's name into the source's kind, as the upgrade to format 4 does.
    safety: safe
    let:
      sources:
        for: plugin_messages
        as: index
        value:
          plugin: messages[index].source.?plugin.orValue(null)
          keys: source_keys(index)
    when: can_name_plugins
    steps:
      - set_in_line: '{log.path}'
        for: sources
        line: event.line
        keys: item.keys + ['kind']
        value: "'plugin:' + item.plugin"
      - {unset_in_line: '{log.path}', for: sources, line: event.line, keys: "item.keys + ['plugin']"}
