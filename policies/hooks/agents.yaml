# How `policy-check hook` talks to each coding agent, and what `hook install` writes for it. This is not a policy.
#
# events    What each of the agent's events means. Install registers them all.
#             start   a session starts or resumes        tool   a tool has run
#             prompt  the user has written a prompt      stop   the agent is about to end its turn
# fields    Where an event keeps each fact. A dot leads into an object.
# signs     Patterns for an event's fields. If the command names no agent, the first agent with a match is taken.
# ignores   Patterns for an event's fields. An event with a match gets no answer.
# replies   How to tell the model, hold the agent, and tell the user. $text and $event are filled in.
# settings  The file that install edits, in the agent's `folder`, and the `entry` that it adds for each event.
#           That folder is in the project. With --user it is named by `variable`, or else is in the home folder.
# files     What else install writes in the folder, and from which file beside this one.
# note      What the user must still do after an install.
#
# `reads_context: false` says that no policy can read this agent's log. `sandboxed: true` says that its hooks may be unable
# to write outside the project; the hook then keeps its notes in the agent's folder there.

# After each tool, a policy that has this mode runs it, with these facts of the event as its options.
context:
  mode: context
  options: {session: session, session_log: log, context_window: window}

# The agent for an event that shows no agent's signs.
default: claude

agents:
  claude:
    title: Claude Code
    # A shell command that writes a file and then fails gives PostToolUseFailure.
    events: {SessionStart: start, UserPromptSubmit: prompt, PostToolUse: tool, PostToolUseFailure: tool, Stop: stop}
    fields: &fields
      event: hook_event_name
      session: session_id
      folders: cwd
      tool: tool_name
      log: transcript_path
      window: context_window.context_window_size
      subagent: agent_id
    signs: {transcript_path: '[/\\]\.claude[/\\]'}
    replies: &replies
      model: {hookSpecificOutput: {hookEventName: $event, additionalContext: $text}}
      hold: {decision: block, reason: $text}
      user: {systemMessage: $text}
    settings:
      folder: .claude
      variable: CLAUDE_CONFIG_DIR
      file: settings.json
      entry: &entry {hooks: [{type: command, command: $command, timeout: 60}]}
    files:
      commands/policy-check.md: claude/command.md
      skills/check-task-plan/SKILL.md: claude/skill.md

  codex:
    title: Codex
    events: &events {SessionStart: start, UserPromptSubmit: prompt, PostToolUse: tool, Stop: stop}
    fields: *fields
    signs: {transcript_path: 'rollout-[^/\\]*$', turn_id: ''}
    replies: *replies
    settings: {folder: .codex, variable: CODEX_HOME, file: hooks.json, entry: *entry}
    note: Codex runs a hook only after you have trusted it. Start Codex and type /hooks.

  gemini:
    title: Gemini CLI
    events: {SessionStart: start, BeforeAgent: prompt, AfterTool: tool, AfterAgent: stop}
    fields: {event: hook_event_name, session: session_id, folders: cwd, tool: tool_name}
    reads_context: false
    replies: *replies
    settings:
      folder: .gemini
      file: settings.json
      # Milliseconds.
      entry: {hooks: [{type: command, command: $command, timeout: 60000}]}
    note: Gemini CLI runs a project's hooks only in a folder that you have trusted.

  cursor:
    title: Cursor
    events: {sessionStart: start, beforeSubmitPrompt: prompt, postToolUse: tool, stop: stop}
    fields: {event: hook_event_name, session: conversation_id, folders: workspace_roots, tool: tool_name}
    reads_context: false
    # The user stopped the turn, or it failed. A follow-up would start it again.
    ignores: {status: '^(aborted|error)$'}
    # Cursor has no reply for the user, so that text goes to standard error, which its Hooks panel shows.
    replies:
      model: {additional_context: $text}
      hold: {followup_message: $text}
    settings:
      folder: .cursor
      file: hooks.json
      needs: {version: 1}
      entry: {command: $command, timeout: 60}

  dsh:
    title: DSH
    events: *events
    fields: *fields
    signs: {transcript_path: '^$|session(\.v\d+)?\.jsonl\.zstd$'}
    replies: *replies
    sandboxed: true
    settings: {folder: .dsh, variable: DSH_HOME, file: hooks.json, entry: *entry}
    note: |
      DSH reads this file through a plugin. Add this to ~/.dsh/cordis.patch.yml, which amends cordis.yml, and restart DSH:
        - insert:
            - name: '@deepseek-ai/dsh-hooks-claude-code'
              config: {configPath: $file}
