# `--blame`: did the agent stop DSH with a command of its own? A process that dies leaves no trace until the session
# is resumed. DSH then marks the turn as interrupted, and the calls of that turn's last reply are the suspects.

params:
  command_keys:
    default: [command, script, input, expression, prompt]
    items: string
    description: The arguments of a tool call that may hold its command. The first that is not empty counts.
  max_command_chars:
    default: 400
    min: 1
    description: How much of a command is shown.

patterns:
  command_position:
    description: Where a shell expects a program's name, so that `grep pkill notes` accuses nobody.
    regex: '(?:^|[\n;&|({]|\b(?:sudo|xargs)(?:[ \t]+(?:-[ugnIPLd][ \t]+\S+|-\S+))*[ \t])[ \t]*'
    whole: true
    matches: ['; ', 'sudo -u root ']
    rejects: ['grep ']
  end_of_word: '(?:\.exe)?(?![\w./-])'
  kill_program:
    description: A program that ends processes or services.
    regex: 'taskkill|Stop-Process|pkill|killall|Stop-Service|net\s+stop|wmic\s+process|kill(?!\s+-(?:0|l|s\s+0)\b)'
    whole: true
    matches: ['pkill', 'net stop', 'kill']
    rejects: ['skill']
  kill_process:
    description: A command that runs such a program.
    regex: '(?i)(?&command_position)(?&kill_program)(?&end_of_word)'
    matches: ['pkill -f node', 'ps | xargs kill -9']
    rejects: ['kill -0 1', 'grep -rn pkill .']
  browser_close:
    description: A command that closes the agent's browser.
    regex: '(?i)(?&command_position)agent-browser\s+close\b'
    matches: ['agent-browser close --all']
    rejects: ['agent-browser open page']
  self_restart:
    description: A command that seems to restart DSH.
    regex: '(?i)restart[ _-]*harness|harness.*restart|node\.exe.*dsh|dsh.*bin\.js|Start-Process.*(?:node|dsh)'
    matches: ['restart-harness', 'Start-Process node']
    rejects: ['Start-Process notepad']

constants:
  milliseconds_in_second: 1000.0

functions:
  command_in:
    args: [arguments]
    let:
      parsed: 'isString(arguments) ? parseJson(arguments).orValue(null) : null'
      key: params.command_keys.find(key, has_text(parsed, key))
    when: key != null
    value: parsed[key]

views:
  dangers:
    description: The pattern of each class of command that can stop DSH.
    value:
      kill-process: patterns.kill_process
      browser-close: patterns.browser_close
      self-restart: patterns.self_restart

  suspects:
    description: The calls that were made just before the latest interruption.
    for: latest_interruption.?calls.orValue([])
    as: call
    let:
      command: command_in(call.arguments)
      time:
        when: '[call.time].allWhole(0, constants.latest_time)'
        value: isoTime(double(call.time) / constants.milliseconds_in_second)
    value:
      line: call.line
      seq: call.seq
      time: time
      tool: call.tool
      call_id: call.id
      command: 'command != null ? command.take(params.max_command_chars) : null'
      classes: dangers.filter(name, command != null && command.matches(dangers[name]))

  guilty_call:
    description: The last of those calls whose command is in one of the classes, or null.
    value: suspects.findLast(call, size(call.classes) > 0)

  suspect:
    description: 'The call that is shown: the guilty one, or else the last.'
    value: 'guilty_call != null ? guilty_call : suspects.last().orValue(null)'

  verdict:
    description: What --blame says of this log.
    cases:
      - {when: guilty_call != null, text: AGENT-CAUSED}
      - {when: latest_interruption != null, text: EXTERNAL}
      - when: log.readable && log.first != null && log.first.error == null && version <= constants.newest_format
        text: NO-ACCIDENT
      - {text: UNREADABLE}

  blame_note:
    description: A warning that the verdict rests on a damaged or unfinished log, or null.
    cases:
      - {when: verdict == 'UNREADABLE', value: null}
      - {when: log.fault != null, text: 'the log is damaged, and was read only up to line {log.lines}'}
      - {when: log.torn != null, text: 'the log ends in an unfinished write: DSH is running, or stopped abruptly'}

  is_session:
    description: Whether this is the log that DSH opens for a session, and not a stray file.
    value: target.file != null || is_newest(log)

state:
  latest_calls:
    description: The calls since the latest reply of the open turn.
    initial: []
    updates:
      - {on: [turn/start, assistant/message, turn/end], set: '[]'}
      - on: [tool/call]
        append:
          line: event.line
          seq: seq
          time: row.?time.orValue(null)
          tool: tool
          id: field('callId')
          arguments: field('arguments')

  unread_lines:
    description: How many lines are not JSON, and not blank.
    initial: 0
    updates:
      - {on: [$invalid], unless: is_blank(event), add: 1}

  interruptions:
    initial: 0
    updates:
      - {on: [tool/result, turn/end], when: is_interruption, add: 1}

  latest_interruption:
    initial: null
    updates:
      - {on: [tool/result, turn/end], when: is_interruption, set: {line: event.line, seq: seq, calls: latest_calls}}

rules:
  - code: B-01
    name: agent-caused-interruption
    severity: warning
    description: Just before the session's latest interruption, the agent ran a command that can stop or restart DSH.
    modes: [blame]
    when: is_session && guilty_call != null
    at: {path: log.path, line: guilty_call.line}
    subject: 'seq {guilty_call.seq}'
    details: {seq: guilty_call.seq, type: "'tool/call'", tool: guilty_call.tool, classes: guilty_call.classes}
    message: the session was interrupted after a {guilty_call.classes} command (seq {guilty_call.seq})
    fix: Tell the agent to stop only processes that it started, by their id.
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &kill {type: tool/call, seq: 0, data: {name: bash, arguments: '{"command": "make; pkill node"}'}}
              - &interrupted {type: turn/end, seq: 1, data: {reason: {kind: interrupted}}}
      passes:
        - about: The agent lived to reply again.
          files: {session.jsonl: [{version: 4}, *kill, {type: assistant/message}, *interrupted]}
        - files:
            session.jsonl: [{version: 4}, {<<: *kill, data: {arguments: '{"command": "man pkill"}'}}, *interrupted]

  - code: B-02
    name: blame-unknown
    severity: warning
    description: A log cannot be read, or only in part, so an interruption in it may have been overlooked.
    modes: [blame]
    when: is_session
    at: log
    subject: '{log.name}'
    fix: Check the log without --blame to see what is wrong with it, and whether it can be repaired.
    checks:
      - {when: verdict == 'UNREADABLE', message: 'nothing could be read from {log.absolute_path}'}
      - when: verdict != 'UNREADABLE' && (log.fault != null || unread_lines > 0)
        message: '{log.absolute_path} is damaged, and was read only in part'
    examples:
      flags:
        - files: {session.jsonl: ''}
        - files: {session.jsonl: [{type: session}, '{"type": "tool/ca']}
      passes:
        - files: {session.jsonl: [{type: session}]}

modes:
  blame:
    description: Say of each interrupted session whether a command of the agent's own stopped DSH.
    output:
      sessions:
        when: is_session
        value:
          path: log.path
          verdict: verdict
          markers: interruptions
          marker: "latest_interruption != null ? latest_interruption.pick(['line', 'seq']) : null"
          suspect: suspect
          torn_tail: verdict != 'UNREADABLE' && log.torn != null
          note: blame_note
    text:
      let:
        heading: {text: '{verdict}  {log.path}'}
        marker:
          when: latest_interruption != null
          text: 'interrupted at line {latest_interruption.line} (seq {latest_interruption.seq})'
        call:
          when: suspect != null
          text: 'suspect: {suspect.tool} at line {suspect.line} (seq {suspect.seq}, {suspect.time})'
        command:
          when: suspect != null && suspect.command != null
          text: 'command: {strings.quote(suspect.command)}'
        classes:
          when: guilty_call != null
          text: 'matches: {guilty_call.classes}'
      when: is_session
      value: '[heading, marker, call, command, classes, blame_note].filter(line, line != null).join("\n  ")'
