# The sessions that have a log. Only the first line of each log is read, so damage further on does not matter.

patterns:
  log_name:
    description: The name of a log, with its format version.
    regex: '^session(?:\.v(?<version>[1-9]\d{0,17}))?\.jsonl(?:\.zstd)?$'
    matches: ['session.jsonl', 'session.v4.jsonl.zstd']
    rejects: ['session.v0.jsonl', 'session.jsonl.bak']

constants:
  milliseconds_per_second: 1000.0
  latest_time: 253402300799000 # The end of the year 9999.

sources:
  log_files:
    description: Every file in a session's folder that may be a log.
    records: '{with_home(params.sessions_root)}/*/*/session*.jsonl*'
    outside: true
    private: true
    strict: true

views:
  newest_logs:
    description: The log that DSH opens in each session's folder.
    for: log_files.filter(file, file.name.matches(patterns.log_name)).groupBy(file, file.parent).values()
    as: generations
    value: generations.sortBy(file, version_of(file)).last().value()

  logged_sessions:
    description: A log whose header is damaged still counts, under the id in its folder's name and with no `cwd`.
    for: newest_logs
    as: log
    let:
      first: 'log.readable ? log.first.?value.orValue(null) : null'
      header: "is_text(first.?id.orValue(null)) ? first : {'id': id_in_name(log.parent.basename())}"
      cwd: header.?cwd.orValue(null)
      created: header.?createdAt.orValue(null)
    value:
      id: header.id
      log: log
      header: header
      cwd: "isString(cwd) && cwd != '' ? cwd : null"
      created: 'isNumber(created) && created >= 0 && created <= constants.latest_time ? created : null'
      is_subagent: header.?origin.orValue(null) == 'subagent'

  session_by_id:
    description: Each session that has a log, by its id.
    value: logged_sessions.indexBy(session, session.id)

functions:
  version_of:
    args: [log]
    let:
      digits: log.name.capture(patterns.log_name).version
    value: 'digits == null ? 0 : int(digits)'

  id_in_name:
    description: DSH writes a UTF-16 code unit as `~XXXX` where JSON writes `\uXXXX`.
    args: [name]
    value: parseJson('"' + name.replace('~', '\\u') + '"').orValue(name)

  creation_time:
    args: [session]
    when: session.created != null
    value: isoTime(double(session.created) / constants.milliseconds_per_second)
