# Claude Code keeps a session at projects/FOLDER/SESSION.jsonl, where FOLDER spells the folder that it was started in.
internal: true

constants:
  # Not a pattern, since loading the library for those would add a tenth to the time of --context.
  claude_kept_characters: ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789
  claude_longest_folder_name: 200
  claude_context_counts: [input_tokens, cache_creation_input_tokens, cache_read_input_tokens]

sources:
  claude_config_dir: {env: CLAUDE_CONFIG_DIR, description: Claude Code's own setting for its home folder.}
  claude_logs:
    description: The logs of sessions started in the project, below it, or beside it in a folder of a longer name.
    root: claude_home
    records:
      - projects/{claude_folder_name}*/*.jsonl
      - projects/{claude_folder_name}*/*/subagents/*.jsonl
    when: options.session_log == null
    partial: true
    outside: true
    private: true
    strict: false

scopes:
  claude_log:
    description: One log of Claude Code.
    for: agent_logs('claude', claude_logs)
    id: '{claude_log.path}'

streams:
  claude_record:
    description: One line of that log.
    from: claude_log
    key: claude_record.value.type

state:
  claude_latest:
    description: The id, folder and time of the last record of the conversation.
    stream: claude_record
    from_end: true
    initial: null
    updates:
      - on: [user, assistant]
        set:
          id: string_in(claude_record.value, 'sessionId')
          folder: string_in(claude_record.value, 'cwd')
          time: claude_time

  claude_context:
    description: The tokens in the last reply's context. They are unknown from a compaction until the next reply.
    stream: claude_record
    from_end: {containing: [usage, compact_boundary]}
    initial: null
    updates:
      - on: [assistant]
        let:
          tokens: tokens_in(claude_record.value.?message.?usage.orValue(null), constants.claude_context_counts)
        when: [is_claude_main_record, tokens > 0]
        unless: claude_record.value.?message.?model.orValue(null) == '<synthetic>'
        set: tokens
      - on: [system]
        when:
          - is_claude_main_record
          - claude_record.value.?subtype.orValue(null) == 'compact_boundary'
        set: null

  claude_start:
    description: The time of the first record that has one.
    stream: claude_record
    initial: null
    updates:
      - {on: [$any], when: claude_start == null, set: claude_time}

  claude_has_bad_line:
    description: Whether a line is not JSON.
    stream: claude_record
    initial: false
    updates: [{on: [$invalid], set: true}]

  claude_edits:
    description: The changes that each call of a writing tool made, by its id.
    stream: claude_record
    initial: {}
    updates:
      - on: [assistant]
        for: claude_blocks
        as: call
        when:
          - call.?type.orValue(null) == 'tool_use'
          - string_in(call, 'id') != null
          - size(claude_changes(call)) > 0
        put: call.id
        value: claude_changes(call)
      - description: The result may have the file as it was, which tells exactly which lines are new.
        on: [user]
        for: claude_results
        as: result
        let:
          outcome: claude_record.value.?toolUseResult.orValue(null)
          before: string_in(outcome, 'originalFile')
          call: claude_edits[result.tool_use_id][0]
          content: string_in(outcome, 'content')
          old: string_in(outcome, 'oldString')
          new: string_in(outcome, 'newString')
          after: 'old != null && new != null ? before.replace(old, new) : content'
        when: [size(claude_results) == 1, before != null, after != null]
        put: result.tool_use_id
        value: file_edit(call.path, call.time, call.tool, 'lines', before, after, content)
      - on: [user]
        for: claude_results
        as: result
        when: result.?is_error.orValue(false) == true
        remove: result.tool_use_id

functions:
  claude_name_of:
    description: The name for a folder, in which any other UTF-16 code unit than a kept one is a dash.
    args: [folder]
    let:
      spelt:
        for: folder.split('')
        as: character
        value: >-
          constants.claude_kept_characters.contains(character) ? character : character.codeUnits().map(unit, '-').join()
    value: spelt.join().take(constants.claude_longest_folder_name)

  claude_changes:
    description: What a call would change.
    args: [call]
    let:
      tool: string_in(call, 'name')
      input: call.?input.orValue(null)
      path: path_in_project(string_in(input, 'file_path'), string_in(claude_record.value, 'cwd'))
      content: string_in(input, 'content')
    cases:
      - when: tool == 'Write'
        value: file_edit(path, claude_time, tool, 'file', null, content, content)
      - when: tool in ['Edit', 'MultiEdit']
        value: >-
          (tool == 'Edit' ? [input] : list_in(input, 'edits')).flatMap(edit, file_edit(
            path, claude_time, tool, 'text', string_in(edit, 'old_string'), string_in(edit, 'new_string'), null))
      - value: '[]'

views:
  claude_home:
    description: Claude Code's home folder.
    value: agent_home(claude_config_dir, '.claude')
  claude_folder_name:
    description: How the name of the project's folder of logs starts.
    value: claude_name_of(target.path)
  claude_time:
    description: The record's time, or null.
    value: parseTime(claude_record.value.?timestamp.orValue(null)).orValue(null)
  is_claude_main_record:
    description: Older releases keep a subagent's records in the session's own log.
    value: claude_record.value.?isSidechain.orValue(false) != true
  claude_blocks:
    description: The parts of the record's message.
    value: list_in(claude_record.value.?message.orValue(null), 'content')
  claude_results:
    description: The record's results of calls that write.
    value: claude_blocks.filter(block, string_in(block, 'tool_use_id') in claude_edits)
  is_claude_subagent:
    description: A subagent has a log of its own, under its session's id.
    value: claude_log.parent.basename() == 'subagents'

  claude_id:
    description: The session's id. A subagent has that of its session.
    cases:
      - {when: 'claude_latest.?id.orValue(null) != null', value: claude_latest.id}
      - {when: is_claude_subagent, value: claude_log.parent.dirname().basename()}
      - {value: "claude_log.name.replace('.jsonl', '')"}

  claude_worked_here:
    description: >-
      Whether the session is in the project now, or was started there. `/a/b-c` and `/a/b/c` have one folder of logs,
      so a session that is in the other of those does not count.
    let:
      folder: claude_latest.folder
      started_here: claude_log.path.contains('/projects/' + claude_folder_name + '/')
    cases:
      - {when: claude_latest == null, value: false}
      - {when: folder == null, value: started_here}
      - {when: 'path_in_project(folder, null) != null', value: true}
      - {value: started_here && !claude_name_of(folder).startsWith(claude_folder_name)}

  claude_window:
    description: The window's size is not in the log, but the hook is told it.
    let:
      told: hook_memory.?windows[?claude_id].orValue(null)
    when: isInt(told) && told > 0
    value: told

  claude_sessions:
    description: Claude Code's sessions.
    across: claude_log
    fields:
      agent: "'claude'"
      id: claude_id
      log: claude_log.path
      log_modified: claude_log.modified
      in_project: is_wanted_session(claude_id, claude_worked_here)
      is_subagent: is_claude_subagent
      started: claude_start
      updated: 'claude_latest.?time.orValue(null) != null ? claude_latest.time : claude_log.modified'
      context_used: claude_context
      context_window: claude_window
      window_source: {when: claude_window != null, text: hook}
      is_damaged: claude_has_bad_line || claude_log.fault != null || claude_log.torn != null
      written: claude_edits.values().flatten().map(edit, edit.path).distinct()
      edits: claude_edits.values().flatten()
