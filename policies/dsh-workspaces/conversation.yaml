# What a digest keeps of one session. The whole log is streamed, so the counts are exact, and only a few clipped
# messages are held. Reasoning, tool arguments and tool results are never kept.

params:
  first_request_chars: {default: 240, min: 1, description: How much of the first user message a digest quotes.}
  request_chars: {default: 140, min: 1, description: How much of each of the last user messages a digest quotes.}
  reply_chars: {default: 200, min: 1, description: How much of each of the last replies a digest quotes.}
  recent_messages: {default: 3, min: 1, description: 'How many of the last user messages and replies are quoted.'}
  injected_openings:
    description: A block of a user message that starts with one of these was put there by a program.
    items: string
    default:
      - <system-reminder>
      - <runtime-memory-file
      - <available_skills>
      - '[MNEMON]'
      - Current runtime context
      - Current DSH file policy
      - Tokens prefixed with @
  injected_phrases:
    description: So was a block that has one of these anywhere.
    items: string
    default: [MNEMON RUNTIME MEMORY SNAPSHOT]

streams:
  event:
    from: chosen_session.?log.orValue(null)
    header: true
    key: event.value.type

views:
  chosen_session:
    description: The session that --preview or --import names, or null.
    let:
      id: 'options.preview != null ? options.preview : options.import'
    value: session_by_id[?id].orValue(null)

  data:
    description: The event's `data`, or null.
    value: event.value.?data.orValue(null)

  request:
    description: What a person wrote in this user message; empty if nothing.
    let:
      blocks: texts_of(data).filter(text, !is_injected(text))
    value: "data.?source.?kind.orValue('user') == 'user' ? blocks.join('\\n') : ''"

  reply:
    description: The oldest logs have the message's fields directly in `data`.
    value: texts_of(data.?message.orValue(data)).join('\n')

  tool:
    description: The name of the tool that this event calls, or null.
    value: data.?name.orValue(null)

functions:
  texts_of:
    description: The text blocks of a message, trimmed.
    args: [message]
    let:
      content: message.?content.orValue(null)
    for: 'isList(content) ? content : []'
    as: block
    when: block.?type.orValue(null) == 'text' && is_text(block.?text.orValue(null))
    value: block.text.trim()

  is_injected:
    args: [text]
    value: >-
      params.injected_openings.exists(opening, text.startsWith(opening))
      || params.injected_phrases.exists(phrase, text.contains(phrase))

state:
  turn_count:
    initial: 0
    updates: [{on: [turn/start], add: 1}]
  request_count:
    initial: 0
    updates: [{on: [user/message], when: request != '', add: 1}]
  reply_count:
    initial: 0
    updates: [{on: [assistant/message], when: reply != '', add: 1}]
  damaged_count:
    description: The lines that are not JSON.
    initial: 0
    updates: [{on: [$invalid], add: 1}]
  first_requests:
    initial: []
    keep_first: 1
    updates:
      - {on: [user/message], when: request != '', append: request.shorten(params.first_request_chars)}
  last_requests:
    initial: []
    keep_last: params.recent_messages
    updates:
      - {on: [user/message], when: request != '', append: request.shorten(params.request_chars)}
  last_replies:
    initial: []
    keep_last: params.recent_messages
    updates:
      - {on: [assistant/message], when: reply != '', append: reply.shorten(params.reply_chars)}
  calls_by_tool:
    description: In the order of first use.
    initial: {}
    updates:
      - {on: [tool/call], when: is_text(tool), put: tool, value: 'calls_by_tool[?tool].orValue(0) + 1'}
