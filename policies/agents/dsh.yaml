# DSH keeps a session at sessions/PROJECT/SESSION/session[.vN].jsonl[.zstd]. A session can move to another folder.
internal: true

constants:
  dsh_context_counts: [inputTokens, cacheReadTokens, cacheWriteTokens]
  dsh_ticks_per_second: 1000.0

sources:
  dsh_home_setting: {env: DSH_HOME, description: DSH's own setting for its home folder.}
  dsh_logs:
    description: The logs of every project, in every format that a session has had.
    root: dsh_sessions_home
    records: [sessions/*/*/session*.jsonl, sessions/*/*/session*.jsonl.zstd]
    when: options.session_log == null
    partial: true
    outside: true
    private: true
    strict: false

scopes:
  dsh_log:
    description: One log of DSH.
    for: agent_logs('dsh', current_dsh_logs)
    id: '{dsh_log.path}'

streams:
  dsh_record:
    description: One line of that log.
    from: dsh_log
    header: true
    key: dsh_record.value.type

state:
  dsh_end:
    description: The time of the last event that has one.
    stream: dsh_record
    from_end: true
    initial: null
    updates:
      - {on: [$any], when: dsh_time != null, set: dsh_time}

  dsh_last_folder:
    description: The folder that the session moved to last.
    stream: dsh_record
    from_end: {containing: working-directory}
    initial: null
    updates:
      - {on: [working-directory/change], set: "string_in(dsh_data, 'cwd')"}

  dsh_window:
    description: The window's size, which is logged whenever the model changes.
    stream: dsh_record
    from_end: {containing: request/context}
    initial: null
    updates:
      - on: [request/context]
        let:
          window: tokens_in(dsh_data, ['contextWindow'])
        set: 'window > 0 ? window : null'

  dsh_context:
    description: The tokens in the last reply's context.
    stream: dsh_record
    from_end: {containing: usage}
    initial: null
    updates:
      - on: [assistant/message]
        let:
          chunks: list_in(dsh_data, 'stream').map(row, row.?chunk.orValue(row))
          streamed: chunks.findLast(chunk, chunk.?type.orValue(null) == 'usage')
          usage: 'isMap(dsh_data.?usage.orValue(null)) ? dsh_data.usage : streamed.?usage.orValue(null)'
        when: isMap(usage)
        set: tokens_in(usage, constants.dsh_context_counts)

  dsh_folder_so_far:
    description: The folder that relative paths start from, once the session has moved.
    stream: dsh_record
    initial: null
    updates:
      - {on: [working-directory/change], set: "string_in(dsh_data, 'cwd')"}

  dsh_has_bad_line:
    description: Whether a line is not JSON.
    stream: dsh_record
    initial: false
    updates: [{on: [$invalid], set: true}]

  dsh_edits:
    description: The changes that each call of a writing tool made. In code mode one record is both call and result.
    stream: dsh_record
    initial: {}
    updates:
      - on: [tool/call]
        when: size(dsh_changes) > 0
        put: string_in(dsh_data, 'callId')
        value: dsh_changes
      - on: [tool/ptc-dispatch, tool/code-dispatch]
        when:
          - size(dsh_changes) > 0
          - dsh_data.?isError.orValue(false) != true
        put: dsh_record.line
        value: dsh_changes
      - on: [tool/result]
        let:
          message: dsh_data.?message.orValue(null)
        when: ([message] + list_in(message, 'content')).exists(part, part.?isError.orValue(false) == true)
        remove: message.?source.?callId.orValue(message.?toolCallId.orValue(null))

functions:
  dsh_seconds:
    description: A time of DSH in seconds, or null if it is no number.
    args: [milliseconds]
    when: isNumber(milliseconds)
    value: double(milliseconds) / constants.dsh_ticks_per_second

views:
  dsh_sessions_home:
    description: DSH's home folder.
    value: agent_home(dsh_home_setting, '.dsh')
  current_dsh_logs:
    description: The log that DSH opens in each session's folder, which is that of the highest format.
    for: dsh_logs.groupBy(log, log.parent).values()
    as: generations
    value: generations.sortBy(log, log.name.naturalKey()).last().value()
  dsh_header:
    description: The first line of the log, or null.
    when: dsh_log.error == null
    value: dsh_log.first.?value.orValue(null)
  dsh_data:
    description: What the event holds.
    value: dsh_record.value.?data.orValue(null)
  dsh_time:
    description: The event's time, or null.
    value: dsh_seconds(dsh_record.value.?time.orValue(null))
  dsh_folder:
    description: The folder that the session is in now.
    when: dsh_header != null
    value: "dsh_last_folder != null ? dsh_last_folder : string_in(dsh_header, 'cwd')"

  dsh_changes:
    description: What this event's call would change.
    let:
      tool: string_in(dsh_data, 'name')
      is_damaged: dsh_has_bad_line || dsh_log.fault != null || dsh_log.torn != null
      written: dsh_data.?arguments.orValue(null)
      arguments: 'isString(written) ? parseJson(written).orValue(null) : written'
      command: "tool == 'str_replace_editor' ? string_in(arguments, 'command') : tool"
      folder: "dsh_folder_so_far != null ? dsh_folder_so_far : string_in(dsh_header, 'cwd')"
      path: "path_in_project(string_in(arguments, tool == 'str_replace_editor' ? 'path' : 'file_path'), folder)"
      whole: "string_in(arguments, command == 'create' ? 'file_text' : 'content')"
      old: "string_in(arguments, command == 'edit' ? 'old_string' : 'old_str')"
      new: "string_in(arguments, command == 'edit' ? 'new_string' : 'new_str')"
    cases:
      - when: command in ['write', 'create']
        value: file_edit(path, dsh_time, tool, 'file', null, whole, whole)
      - when: command in ['edit', 'str_replace', 'insert']
        value: file_edit(path, dsh_time, tool, 'text', old, new, null)
      - value: '[]'

  dsh_sessions:
    description: DSH's sessions.
    across: dsh_log
    fields:
      agent: "'dsh'"
      id: string_in(dsh_header, 'id')
      log: dsh_log.path
      log_modified: dsh_log.modified
      in_project: is_wanted_session(string_in(dsh_header, 'id'), path_in_project(dsh_folder, null) != null)
      is_subagent: dsh_header.?origin.orValue(null) == 'subagent'
      started: dsh_seconds(dsh_header.?createdAt.orValue(null))
      updated: 'dsh_end != null ? dsh_end : dsh_log.modified'
      context_used: dsh_context
      context_window: dsh_window
      window_source: {when: dsh_window != null, text: log}
      is_damaged: dsh_has_bad_line || dsh_log.fault != null || dsh_log.torn != null
      written: dsh_edits.values().flatten().map(edit, edit.path).distinct()
      edits: dsh_edits.values().flatten()
