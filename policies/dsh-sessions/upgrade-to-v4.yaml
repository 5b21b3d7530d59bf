# The last step of every upgrade, from format 3 to format 4.

constants:
  system_prompt_plugin: '@deepseek-ai/dsh-system-prompt'
  typed_blocks: [{type: string, ...: any}]

views:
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
    modes: [upgrade]
    requires: [R-03, C-08, C-14, U-02]
    when: upgrading
    subject: '{culprit}'
    fix: '{constants.advice.keep_release}'
    checks:
      - on: block_holders + [dispatch_end]
        let:
          inner: "event.key == 'tool/result' ? output_blocks : blocks"
        when: misfit(inner, constants.typed_blocks) != null || inner.exists(block, block.type == 'tool-result')
        message: '{the_event} has a block without a type, or a `tool-result` block out of place'
      - on: message_holders
        unless: messages.all(each, isList(each.?content.orValue(null)))
        message: '{the_event} has a message whose content is not a list'
      - on: message_holders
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
      passes:
        - files:
            session.jsonl: [{version: 3}, {<<: *user, data: {<<: *message, content: [{type: text, text: hello}]}}]
