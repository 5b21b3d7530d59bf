# A session's digest, in Markdown. It is only ever a mode's output, which is shown but never stored.

params:
  digest_max_chars: {default: 1800, description: How long a digest may be without --max-chars.}
  digest_min_chars: {default: 400, min: 100, description: The smallest budget. A lower one is raised to this.}
  digest_tools: {default: 8, min: 0, description: How many of the most used tools a digest names.}
  digest_language:
    default: zh
    choices: [zh, en]
    description: The language of a digest's labels, Chinese or English.
  digest_labels:
    description: Replacements for some or all of those labels, by name.
    items: string
    default: {}

constants:
  chinese_labels:
    heading: 历史会话摘要
    cwd: 原目录
    created: 开始于
    counts: 概况
    turns: 轮次
    requests: 用户消息
    replies: 回复
    tools: 工具种类
    damaged: 日志有损坏，以下只含可读的部分
    first_request: 第一条请求
    last_requests: 最后几条请求
    last_replies: 最后几条回复
    top_tools: 用得最多的工具
    closing: 这只是摘要，不是完整记录；会话日志没有改动。
    truncated: …（过长，已截断）
    imported: 导入自会话
    import_note: 把 body 发到新会话里即可接着做；没有写入任何文件。
  english_labels:
    heading: Summary of an earlier session
    cwd: Folder
    created: Started
    counts: In all
    turns: turns
    requests: user messages
    replies: replies
    tools: distinct tools
    damaged: The log is damaged, and this covers only what could be read
    first_request: First request
    last_requests: Last requests
    last_replies: Last replies
    top_tools: Most used tools
    closing: This is a summary, not the whole record. The session's log was not changed.
    truncated: … (cut short)
    imported: Imported from session
    import_note: Send the body to a new session to carry on. No file was written.

options:
  max_chars: {type: integer, description: 'With --preview or --import, how long the digest may be.'}

modes:
  preview:
    description: Print a digest of any session, without injected text.
    takes: &session_id {type: string, placeholder: ID, choices: session_by_id.keys()}
    quiet: true
    output:
      sessionId: chosen_session.id
      header: chosen_session.header
      eventCount: event_count
      digest: digest
    text: '{output.digest}'

  import:
    description: Print a session's digest as a message to send to a new session. Nothing is written.
    takes: *session_id
    quiet: true
    output:
      sessionId: chosen_session.id
      eventCount: event_count
      note: labels.import_note
      body: {text: "[{labels.imported} {chosen_session.id}]\n\n{digest}"}
    text: '{output.body}'

views:
  labels:
    description: The words of a digest.
    let:
      usual: "params.digest_language == 'en' ? constants.english_labels : constants.chinese_labels"
    value: usual.merge(params.digest_labels)

  event_count:
    description: The lines of the log, less its header.
    value: '[chosen_session.log.lines - 1, 0].max()'

  top_tools:
    description: The most used tools, each with its count.
    for: calls_by_tool.entries().sortBy(calls, -calls.value).take(params.digest_tools)
    as: calls
    text: '{calls.key}×{calls.value}'

  digest_facts:
    description: The lines at the top of a digest.
    let:
      cwd: {when: chosen_session.cwd != null, text: '{labels.cwd}: {chosen_session.cwd}'}
      created: {when: chosen_session.created != null, text: '{labels.created}: {creation_time(chosen_session)}'}
      counts:
        text: >-
          {labels.counts}: {labels.turns} {turn_count}, {labels.requests} {request_count},
          {labels.replies} {reply_count}, {labels.tools} {size(calls_by_tool)}
      damage: {when: damaged_count > 0 || chosen_session.log.fault != null, value: labels.damaged}
    for: [cwd, created, counts, damage]
    when: item != null

  whole_digest:
    description: The digest before it is cut to its budget.
    let:
      parts:
        value:
          - "'# ' + labels.heading"
          - bulleted(digest_facts)
          - section(labels.first_request, first_requests.join())
          - section(labels.last_requests, bulleted(last_requests))
          - section(labels.last_replies, bulleted(last_replies))
          - section(labels.top_tools, show(top_tools))
          - labels.closing
    value: parts.filter(part, is_text(part)).join('\n\n')

  digest:
    description: The notice of a cut is inside the budget.
    let:
      asked: 'options.max_chars != null ? options.max_chars : params.digest_max_chars'
      budget: '[asked, params.digest_min_chars].max()'
      notice: labels.truncated.take(budget)
    value: 'size(whole_digest) <= budget ? whole_digest : whole_digest.take(budget - size(notice)) + notice'

functions:
  section:
    args: [title, body]
    when: body != ''
    text: "## {title}\n{body}"

  bulleted:
    args: [lines]
    value: lines.map(line, '- ' + line).join('\n')
