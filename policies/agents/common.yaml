# What the readers of the agents' logs share. No format is promised to stay, so they trust no key and no type.
internal: true

params:
  edited_documents:
    default: ['**/*.md', '**/*.json', '**/*.yaml', '**/*.yml']
    items: string
    description: The files for which a session's `edits` keep the lines that were added and removed.

sources:
  named_agent_log:
    description: The log that --session-log names.
    records: '{options.session_log}'
    when: options.session_log != null
    outside: true
    private: true
    strict: false

  hook_record:
    description: What `policy-check hook` has seen in this project.
    json: '{host.state}/hook/{hook_record_name}'
    outside: true
    private: true

  sandboxed_hook_record:
    description: The same under DSH, whose sandbox lets a hook write only in the project.
    json: '.dsh/policy-check/{hook_record_name}'
    private: true

constants:
  hook_folder_length: 32
  agent_by_first_record: {session_meta: codex, session: dsh}

views:
  logged_agent_sessions:
    description: Every session that may be this project's, the last changed first. No log is opened for this.
    value: (claude_sessions + codex_sessions + dsh_sessions).sortBy(session, -session.log_modified)

  hook_record_name:
    description: Where this project's record is, in a folder of the hook's.
    text: '{sha256(target.path).take(constants.hook_folder_length)}/seen.json'

  hook_memory:
    description: The hook's record; empty if there is none, or if it is damaged.
    value: 'hook_record.error == null && isMap(hook_record.value) ? hook_record.value : {}'

functions:
  is_main_agent_session:
    description: Whether a session is this project's, and no subagent's.
    args: [session]
    value: session.in_project && !session.is_subagent

  agent_home:
    description: The folder that an agent's variable names, or else its usual one in the home folder.
    args: [variable, usual]
    value: "variable != null && variable.trim() != '' ? variable : host.home.joinPath(usual)"

  agent_logs:
    description: The logs of one agent that the flags leave. A session's id is a part of its log's path.
    args: [agent, found]
    let:
      first_type: string_in(named_agent_log.first.?value.orValue(null), 'type')
    cases:
      - when: options.session_log == null
        value: found.filter(log, options.session == null || log.path.contains(options.session)).filter(log, log.is_file)
      - when: [named_agent_log.readable, "constants.agent_by_first_record[?first_type].orValue('claude') == agent"]
        value: '[named_agent_log]'
      - value: '[]'

  is_wanted_session:
    description: A session that a flag names counts wherever it worked.
    args: [id, worked_here]
    value: 'options.session_log != null || (options.session != null ? id == options.session : worked_here)'

  string_in:
    description: The string under a key, or null.
    args: [map, key]
    value: 'isString(map[?key].orValue(null)) ? map[key] : null'

  list_in:
    description: The list under a key, or an empty one.
    args: [map, key]
    value: 'isList(map[?key].orValue(null)) ? map[key] : []'

  tokens_in:
    description: The sum of the counts under some keys.
    args: [usage, keys]
    value: keys.map(key, usage[?key].orValue(null)).filter(count, isInt(count) && count > 0).sum()

  path_in_project:
    description: A path from a log as a path from the target, or null if it lies elsewhere.
    args: [path, working_folder]
    let:
      on_windows: host.platform == 'win32'
      slashed: "[working_folder, path].map(part, part != null, on_windows ? part.replace('\\\\', '/') : part)"
      has_drive: on_windows && slashed.last().value().contains(':')
      joined: slashed.fold(folder, part, '', folder.joinPath(part))
      whole: '(has_drive ? slashed.last().value() : joined).normalizePath()'
    when:
      - path != null
      - 'on_windows ? whole.lower().isUnder(target.path.lower()) : whole.isUnder(target.path)'
    value: ('./' + whole.drop(size(target.path.normalizePath()))).normalizePath()

  trimmed_lines:
    description: The lines of a text without their outer white space; none for null.
    args: [text]
    value: "text == null ? [] : text.lines().map(line, line.trim())"

  file_edit:
    description: >-
      One change of a file, as a list of one; empty if the file is not in the project. The `kind` is `file` for a whole
      text over one that is unknown, `lines` for whole lines, and `text` for pieces that may be parts of lines.
    args: [path, time, tool, kind, before, after, whole_text]
    let:
      is_document: params.edited_documents.exists(glob, path.matchesGlob(glob))
      old: 'is_document ? trimmed_lines(before) : []'
      new: 'is_document ? trimmed_lines(after) : []'
    cases:
      - {when: path == null, value: '[]'}
      - value:
          - path: path
            time: time
            tool: tool
            kind: kind
            added: new.except(old)
            removed: old.except(new)
            digest: "is_document && whole_text != null ? sha256(whole_text.lines().join('\\n')) : null"
