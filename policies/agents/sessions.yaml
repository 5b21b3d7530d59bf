# This project's sessions of Claude Code, Codex and DSH, in one shape. Any policy can have them:
#
#   include: ['bundled:agents/sessions.yaml']
#
# A log is read only when a rule reads a field that needs it. The logs themselves are internal, so a policy that is not
# bundled sees the fields below and nothing of the conversation.

include:
  - common.yaml
  - claude.yaml
  - codex.yaml
  - dsh.yaml

options:
  session: {type: string, placeholder: ID, description: Read only the agent's session with this id.}
  session_log: {type: string, placeholder: FILE, description: Read only the agent's session with this log.}

views:
  agent_sessions:
    description: >-
      The sessions that worked in this project, the last changed first. Each has `agent`, `id`, `log`, `is_subagent`,
      `started`, `updated`, `context_used`, `context_window`, `window_source`, `is_damaged`,
      `written` and `edits`.
    value: logged_agent_sessions.filter(session, session.in_project)

  newest_agent_session:
    description: The session that was active last, leaving out subagents; or null.
    let:
      last_changed: logged_agent_sessions.find(session, is_main_agent_session(session))
      # A copied log has a new modification time, so the records decide. None is later than its file.
      rivals:
        for: logged_agent_sessions
        as: session
        when: [session.log_modified > last_changed.updated, is_main_agent_session(session)]
    when: last_changed != null
    value: (rivals.reverse() + [last_changed]).sortBy(session, session.updated).last().value()

  agent_log_places:
    description: Where the logs are looked for.
    cases:
      - {when: options.session_log != null, value: '[options.session_log]'}
      - value: >-
          [claude_home + '/projects/' + claude_folder_name, codex_home + '/sessions', dsh_sessions_home + '/sessions']

  findings_seen_by_hook:
    description: By fingerprint, the `agent`, `session`, `time` and `tool` at which the hook saw each finding appear.
    let:
      sandboxed: 'sandboxed_hook_record.error == null ? sandboxed_hook_record.value : null'
      in_sandbox: 'isMap(sandboxed) && isMap(sandboxed.?findings.orValue(null)) ? sandboxed.findings : {}'
    value: in_sandbox.merge(hook_memory.?findings.orValue({}))
