# Which agent's session is behind each finding. The hook sees every change, the shell's too, so its record comes first.
# A log shows only edits, and counts only if one of them wrote the finding's line.

patterns:
  telling_line:
    description: A line that says enough to be told from others, unlike a lone bracket or a rule of dashes.
    regex: '[\p{L}\p{N}]'
    matches: ['Phase: 77']
    rejects: ['},', '---']
  before_a_word:
    description: What a piece of an edit must follow, to count as a part of a line.
    regex: '(?<![\w.])'
  after_a_word:
    description: What must follow such a piece, so that `7` is not taken for a part of `77` or `7.1`.
    regex: '(?!\.?\w)'

sources:
  blamable_files:
    description: The files whose lines --who looks for in the sessions' edits.
    text: [.planning/**/*.md, .planning/**/*.json]

modes:
  who:
    description: Say which agent's session is behind each finding, and how that is known.
    rules: also
    output:
      who:
        for: findings
        as: finding
        let:
          seen: seen_by_hook(finding)
        value: "{'fingerprint': finding.fingerprint}.merge(seen != null ? seen : shown_by_logs(finding))"
    text:
      for: "output.who == null ? [] : findings.zip(output.who)"
      as: pair
      let:
        finding: pair[0]
        author: pair[1]
        name: "author.session == null ? '' : author.agent + ' session ' + author.session + ': '"
      text: '{finding.code} {finding.subject}: {name}{author.evidence}'

views:
  blamable_file_by_path:
    description: Those files, by their paths.
    value: blamable_files.indexBy(file, file.path)

  session_edits_by_path:
    description: For each file, the edits of all the sessions, oldest first.
    let:
      edits:
        for: agent_sessions
        as: session
        let:
          author: {value: {agent: session.agent, session: session.id, log: session.log}}
        value: session.edits.map(edit, edit.merge(author))
    value: edits.flatten().sortBy(edit, edit.time).groupBy(edit, edit.path)

functions:
  seen_by_hook:
    description: The session in which the hook first saw the finding, or null.
    args: [finding]
    let:
      sighting: findings_seen_by_hook[?finding.fingerprint].orValue(null)
      tool: sighting.?tool.orValue(null)
    when: isString(sighting.?session.orValue(null)) && isString(sighting.?agent.orValue(null))
    value:
      agent: sighting.agent
      session: sighting.session
      time: parseTime(sighting.?time.orValue(null)).optMap(seconds, isoTime(seconds)).orValue(null)
      evidence: "'the hook saw the finding appear ' + (isString(tool) ? 'after a call of ' + tool : 'during a turn')"

  shown_by_logs:
    description: What the sessions' edits say of a finding's author.
    args: [finding]
    let:
      file: blamable_file_by_path[?finding.path].orValue(null)
      edits: session_edits_by_path[?finding.path].orValue([])
      lines: file.lines.map(line, line.text.trim())
      line: "finding.line == null ? '' : lines[?(finding.line - 1)].orValue('')"
      is_telling: line.matches(patterns.telling_line) && lines.count(other, other == line) == 1
      author: author_of(line, edits, file.text)
      last: edits.last().value()
    cases:
      - when: file == null || !file.readable
        value: unknown_author('the hook did not see it appear, and it is not about the text of a file')
      - when: size(edits) == 0
        value: unknown_author('the hook did not see it appear, and no log has an edit of ' + file.path)
      - when: is_telling && author != null
        value: logged_author(author, 'wrote line ' + string(finding.line) + ' of ' + file.path)
      - when: "!is_telling && last.digest == sha256(file.text.lines().join('\\n'))"
        value: logged_author(last, 'wrote ' + file.path + ' as it is now')
      - value: unknown_author('the hook did not see it appear, and no logged edit of ' + file.path + ' explains it')

  author_of:
    description: >-
      The edit that brought a line in and was not undone, or null. Writing a whole file again does not make one the
      author of the lines that it had.
    args: [line, edits, text]
    value: >-
      edits.fold(author, edit, null,
        line in edit.added ? (edit.kind == 'file' && author != null ? author : edit)
        : edit.kind == 'text' && edit.added.exists(piece, is_piece_of(piece, line, text)) ? edit
        : edit.kind == 'file' || line in edit.removed ? null
        : author)

  is_piece_of:
    description: Whether a piece of an edit is whole words of the line, and is nowhere else in the file's text.
    args: [piece, line, text]
    value: >-
      line.contains(piece) && piece.matches(patterns.telling_line) && text.indexOf(piece) == text.lastIndexOf(piece)
      && line.matches(patterns.before_a_word + regexEscape(piece) + patterns.after_a_word)

  logged_author:
    description: The answer for an edit that explains a finding.
    args: [edit, deed]
    value:
      agent: edit.agent
      session: edit.session
      time: 'edit.time == null ? null : isoTime(edit.time)'
      evidence: "'a call of ' + edit.tool + ' ' + deed + ', says ' + edit.log"

  unknown_author:
    description: The answer when nothing explains a finding.
    args: [reason]
    value: {agent: null, session: null, time: null, evidence: "'unknown: ' + reason"}
