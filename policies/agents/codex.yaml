# Codex keeps a session at sessions/YEAR/MONTH/DAY/rollout-*.jsonl. Only its first line says which project it is for.
internal: true

sources:
  codex_home_setting: {env: CODEX_HOME, description: Codex's own setting for its home folder.}
  codex_logs:
    description: The logs of every project.
    root: codex_home
    records: [sessions/*/*/*/rollout-*.jsonl, sessions/*/*/*/rollout-*.jsonl.zst]
    when: options.session_log == null
    partial: true
    outside: true
    private: true
    strict: false

scopes:
  codex_log:
    description: One log of Codex.
    for: agent_logs('codex', codex_logs)
    id: '{codex_log.path}'

streams:
  codex_record:
    description: One line of that log.
    from: codex_log
    key: codex_record.value.type

state:
  codex_end:
    description: The time of the last record that has one.
    stream: codex_record
    from_end: true
    initial: null
    updates:
      - {on: [$any], when: codex_time != null, set: codex_time}

  codex_context:
    description: The last count of tokens. One without input tokens is an estimate, and can be absurd.
    stream: codex_record
    from_end: {containing: token_count}
    initial: {used: null, window: null}
    updates:
      - on: [event_msg]
        let:
          usage: codex_payload.?info.?last_token_usage.orValue(null)
          window: tokens_in(codex_payload.info, ['model_context_window'])
        when:
          - codex_payload.?type.orValue(null) == 'token_count'
          - tokens_in(usage, ['input_tokens']) > 0
        set:
          used: tokens_in(usage, ['total_tokens'])
          window: 'window > 0 ? window : null'

  codex_has_bad_line:
    description: Whether a line is not JSON.
    stream: codex_record
    initial: false
    updates: [{on: [$invalid], set: true}]

  codex_edits:
    description: The changes of the patches that were applied.
    stream: codex_record
    initial: []
    updates:
      - on: [event_msg]
        for: codex_changes.entries().flatMap(entry, codex_change(entry.key, entry.value))
        append: item

functions:
  codex_diff_side:
    description: The lines of a unified diff that have this sign, without it.
    args: [diff, sign]
    value: diff.lines().map(line, line.startsWith(sign), line.drop(1)).join('\n')

  codex_change:
    description: What a patch did to one file.
    args: [file, change]
    let:
      moved_to: string_in(change, 'move_path')
      path: "path_in_project(moved_to != null ? moved_to : file, string_in(codex_header, 'cwd'))"
      content: string_in(change, 'content')
      diff: string_in(change, 'unified_diff')
      removed: codex_diff_side(diff, '-')
      added: codex_diff_side(diff, '+')
    cases:
      - when: diff != null
        value: file_edit(path, codex_time, 'apply_patch', 'lines', removed, added, null)
      - when: change.?type.orValue(null) == 'add'
        value: file_edit(path, codex_time, 'apply_patch', 'file', null, content, content)
      - value: file_edit(path, codex_time, 'apply_patch', 'file', null, null, null)

views:
  codex_home:
    description: Codex's home folder.
    value: agent_home(codex_home_setting, '.codex')
  codex_header:
    description: What the first line says of the session, or null.
    when: codex_log.error == null
    value: codex_log.first.?value.?payload.orValue(null)
  codex_payload:
    description: What the record holds.
    value: codex_record.value.?payload.orValue(null)
  codex_time:
    description: The record's time, or null.
    value: parseTime(codex_record.value.?timestamp.orValue(null)).orValue(null)

  codex_changes:
    description: The files that this record says a patch has changed. Older releases write `patch_apply_end`.
    let:
      type: codex_payload.?type.orValue(null)
      item: codex_payload.?item.orValue(null)
    cases:
      - when:
          - type == 'item_completed' && item.?type.orValue(null) == 'FileChange'
          - item.?status.orValue('completed') == 'completed' && isMap(item.?changes.orValue(null))
        value: item.changes
      - when:
          - type == 'patch_apply_end'
          - codex_payload.?success.orValue(true) == true && isMap(codex_payload.?changes.orValue(null))
        value: codex_payload.changes
      - value: '{}'

  codex_sessions:
    description: Codex's sessions.
    across: codex_log
    fields:
      agent: "'codex'"
      id: string_in(codex_header, 'id')
      log: codex_log.path
      log_modified: codex_log.modified
      in_project: >-
        is_wanted_session(string_in(codex_header, 'id'), path_in_project(string_in(codex_header, 'cwd'), null) != null)
      is_subagent: codex_header.?source.?subagent.hasValue()
      started: parseTime(codex_log.first.?value.?timestamp.orValue(null)).orValue(null)
      updated: 'codex_end != null ? codex_end : codex_log.modified'
      context_used: codex_context.used
      context_window: codex_context.window
      window_source: {when: codex_context.window != null, text: log}
      is_damaged: codex_has_bad_line || codex_log.fault != null || codex_log.torn != null
      written: codex_edits.map(edit, edit.path).distinct()
      edits: codex_edits
