# What every message must be. Where an event breaks several of these rules, only the first is reported.

constants:
  roles:
    user/message: user
    steering/message: user
    assistant/message: assistant
    system/message: system
    developer/message: developer
    tool/result: tool

views:
  message_types:
    description: The types of event that are messages in this format.
    value: constants.roles.keys().intersect(released_types)

  role:
    description: The role that this event's message must have.
    value: "event.key == 'tool/result' && version < 4 ? 'user' : constants.roles[event.key]"

  message:
    description: The event's message, or null.
    cases:
      - {when: version == 0 && is_legacy_message, value: converted_message}
      - {when: event.key == 'user/message', value: data}
      - {value: 'data.?message.orValue(null)'}

  message_keys:
    description: Where the message is in its line.
    value: "event.key == 'user/message' || version == 0 && is_legacy_message ? ['data'] : ['data', 'message']"

  source:
    description: The message's `source`, or null.
    value: message.?source.orValue(null)

  source_kind:
    description: The `kind` of that source, or null.
    value: source.?kind.orValue(null)

  content:
    description: The message's blocks, or an empty list.
    value: list_at(message, 'content')

  is_from_user:
    description: Whether this event is a user's message.
    value: event.key in ['user/message', 'steering/message']

  can_invent_id:
    description: Whether X-08 applies. Only a prompt's id is referred to by nothing else.
    value: is_from_user && isMap(message) && !event.torn

  can_wrap_prompt:
    description: Whether X-09 applies.
    value: is_from_user && isString(message.?content.orValue(null)) && !event.torn

rules:
  - code: C-05
    name: message-without-id
    severity: error
    description: A message is an object with an `id`. Plugins that inject messages tend to leave it out.
    on: message_types
    requires: [R-03]
    unless: has_text(message, 'id')
    subject: '{culprit}'
    message: "{the_event} has {isMap(message) ? 'a message without an id' : 'no message'}"
    fix: >-
      {can_invent_id ? 'Run --repair --unsafe-repairs to invent one' : 'Restore the log from a backup'}, and make the
      plugin that wrote it give each message an id.
    repair: X-08-invent-id
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, &user {type: user/message, seq: 0, time: 0, data: {role: user}}]}
          repaired: {session.jsonl: [{version: 4}, {<<: *user, data: {role: user, id: repaired-message-0}}]}
      passes:
        - &sound
          files:
            session.jsonl: [{version: 4}, {<<: *user, data: {id: m1, role: user, source: {kind: user}, content: []}}]

  - code: C-06
    name: wrong-role
    severity: error
    description: A message's `role` matches its event. A tool result's is `user` up to format 3, and `tool` in format 4.
    on: message_types
    requires: [C-05]
    when: message.?role.orValue(null) != role
    subject: '{culprit}'
    message: '{the_event} does not have the role `{role}`'
    fix: '{constants.advice.report}'
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, {<<: *user, data: {id: m1, role: assistant}}]}
      passes: [*sound]

  - code: C-07
    name: message-without-source
    severity: error
    description: A message's `source` is an object with a `kind`.
    on: message_types
    requires: [C-06]
    unless: has_text(source, 'kind')
    subject: '{culprit}'
    message: '{the_event} has no `source.kind`'
    fix: '{constants.advice.report}'
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, {<<: *user, data: {id: m1, role: user, source: user}}]}
      passes: [*sound]

  - code: C-08
    name: content-not-a-list
    severity: error
    description: A message's `content` is a list of blocks. In format 4 this is where a tool's output is.
    on: message_types
    requires: [C-07]
    unless: isList(message.?content.orValue(null))
    subject: '{culprit}'
    message: the content of {the_event} is {what_is(message, 'content')}, not a list of blocks
    fix: >-
      {repair_advice(can_wrap_prompt || can_wrap_output)} Make the plugin or tool that wrote it give a list of blocks.
    repair: [D-01-wrap-string, D-02-fill-empty, D-03-wrap-block, X-09-wrap-prompt]
    examples:
      flags:
        - files:
            session.jsonl: [{version: 4}, {<<: *user, data: {id: m1, role: user, source: {kind: user}, content: hi}}]
          repaired:
            session.jsonl:
              - {version: 4}
              - {<<: *user, data: {id: m1, role: user, source: {kind: user}, content: [{type: text, text: hi}]}}
      passes: [*sound]

  - code: C-09
    name: reply-without-model
    severity: error
    description: The source of an assistant message is of kind `model`, and names the provider and the model.
    on: [assistant/message]
    requires: [C-08]
    unless: source.kind == 'model' && has_text(source, 'provider') && has_text(source, 'model')
    subject: '{culprit}'
    message: '{the_event} does not name the provider and model that wrote it'
    fix: '{constants.advice.report}'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &reply
                {type: assistant/message, seq: 0, time: 0,
                 data: {message: &message {id: m1, role: assistant, content: [], source: {kind: model}}}}
      passes:
        - files:
            session.jsonl:
              - {version: 4}
              - {<<: *reply, data: {message: {<<: *message, source: {kind: model, provider: acme, model: chat}}}}

functions:
  what_is:
    description: What kind of value a key holds, in words that give none of it away.
    args: [owner, key]
    cases:
      - {unless: key in owner, text: missing}
      - {when: 'owner[key] == null', text: 'null'}
      - {when: 'isMap(owner[key])', text: one object}
      - {when: 'isNumber(owner[key])', text: a number}
      - {text: 'a {typeName(owner[key])}'}

repairs:
  X-08-invent-id:
    description: Give a user message a new id, as DSH does for messages from its earliest builds.
    safety: unsafe
    when: can_invent_id
    steps:
      - set_in_line: '{log.path}'
        line: event.line
        keys: message_keys + ['id']
        value: "'repaired-message-' + string(seq)"

  X-09-wrap-prompt:
    description: Turn the bare string of a user message into a list of one text block.
    safety: safe
    when: can_wrap_prompt
    steps:
      - wrap_in_line: '{log.path}'
        line: event.line
        keys: message_keys + ['content']
        before: '[{"type":"text","text":'
        after: '}]'
