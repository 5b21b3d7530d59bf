# Which files are checked. A store keeps each log at PROJECT/SESSION/session[.vN].jsonl[.zstd].

params:
  encoding:
    default: auto
    choices: [auto, zstd, plain]
    description: The encoding that DSH is set to. `auto` means zstd if the store has any such log, and plain otherwise.

patterns:
  log_name:
    description: The name of a log, with its format version.
    regex: '^session(?:\.v(?<version>[1-9]\d{0,17}))?\.jsonl(?:\.zstd)?$'
    matches: ['session.jsonl', 'session.v4.jsonl.zstd']
    rejects: ['session.v0.jsonl', 'session.jsonl.bak']
  project_key:
    description: The name of a project's folder.
    regex: '^(?:--.+--|_no-cwd)$'
    matches: ['--srv-app--', '_no-cwd']
    rejects: ['Backup']

constants:
  newest_format: 4

sources:
  root_candidates:
    description: What may be logs, if the target is a sessions root.
    entry: '*/*/session*.jsonl*'
    partial: true

  home_candidates:
    description: What may be logs, if the target is DSH's home.
    entry: 'sessions/*/*/session*.jsonl*'
    partial: true

  store_candidates:
    description: Every file in a session's folder that may be a log.
    records: '{root}/*/*/session*.jsonl*'
    private: true
    strict: true
    partial: true

  loose_candidates:
    description: What may be logs, if the target is the folder of one project or session.
    records: ['session*.jsonl*', '*/session*.jsonl*']
    private: true
    strict: true
    partial: true

  flat_files:
    description: The JSON Lines files that lie directly in a project's folder.
    records: ['{root}/*/*.jsonl', '{root}/*/*.jsonl.zstd']
    private: true
    strict: true
    partial: true

  named_file:
    description: The one file that the user named.
    records: '{target.file}'
    private: true
    strict: true

functions:
  version_in_name:
    description: The format version that a file's name claims, or null if it is not the name of a log.
    args: [file]
    let:
      name: file.name.capture(patterns.log_name)
    when: name != null
    value: 'name.version == null ? 0 : int(name.version)'

  is_newest:
    args: [file]
    value: newest_logs[?file.parent].path.orValue(null) == file.path

views:
  root:
    description: The sessions root, which is the target unless that is DSH's home folder.
    value: "size(root_candidates) == 0 && size(home_candidates) > 0 ? 'sessions' : '.'"

  store_logs:
    description: The logs of the store, in every generation.
    value: store_candidates.filter(file, version_in_name(file) != null)

  loose_logs:
    description: The logs of a target that is the folder of one project or of one session.
    for: loose_candidates
    as: file
    when: version_in_name(file) != null
    unless: file.parent.matches(patterns.project_key)

  is_store:
    description: Whether the target is a whole store, to which the rules on where logs lie apply.
    value: target.file == null && (size(store_logs) > 0 || size(loose_logs) == 0)

  store_is_compressed:
    description: Whether DSH is taken to be set to zstd.
    value: >-
      params.encoding == 'auto' ? store_logs.exists(file, file.compressed) : params.encoding == 'zstd'

  newest_logs:
    description: The log that DSH opens in each session folder. It never falls back on an older generation.
    let:
      by_folder: '(is_store ? store_logs : loose_logs).groupBy(file, file.parent)'
    value: >-
      by_folder.transformMap(folder, files,
        files.sortBy(file, [version_in_name(file), file.compressed == store_is_compressed]).last().value())

  checked_files:
    description: The files that are checked.
    cases:
      - when: target.file != null
        value: '[named_file]'
      - when: is_store
        value: >-
          store_logs.filter(file, is_newest(file) || file.compressed != store_is_compressed) + flat_files
      - value: newest_logs.values()

  header:
    description: Line 1 of the log, or null.
    value: log.first.?value.orValue(null)

  version:
    description: The log's format version, which chooses the rules.
    cases:
      - {when: 'isInt(header.?version.orValue(null)) && header.version >= 0', value: header.version}
      - {when: version_in_name(log) != null, value: version_in_name(log)}
      - {value: 0}

scopes:
  log: {for: checked_files, id: '{log.path}'}
