# Where logs lie. These faults stop DSH from listing sessions, and so from starting.

patterns:
  path_separators: '[/\\:]+'
  unescaped_character: '[A-Za-z0-9._-]'
  only_dots: '^\.\.?$'
  leading_dashes: '^-+'

constants:
  longest_project_key: 251
  digits_in_escape: 4

sources:
  rightful_folder:
    description: The folder in which the header says that this log belongs.
    entry: '{rightful_folder_path}'

functions:
  semaphore_under:
    description: The name of a writer's lock on Windows. DSH makes it from the path as it was given, links and all.
    args: [folder]
    let:
      path: folder.joinPath(log.parent).joinPath('session.lock').normalizePath()
      # `normalizePath` leaves one of the two slashes that begin the path of a share.
      whole: "folder.startsWith('//') && !path.startsWith('//') ? '/' + path : path"
    value: >-
      'Local\\dsh-session-lock-' + sha256(whole.replace('/', '\\').lower())

  escaped:
    description: Text as DSH spells it in the name of a folder.
    args: [text]
    let:
      is_only_dots: text.matches(patterns.only_dots)
      characters:
        for: text.split('')
        as: character
        let:
          codes: character.codeUnits().map(unit, '~' + hex(unit).upper().padStart(constants.digits_in_escape, '0'))
        value: 'character.matches(patterns.unescaped_character) && !is_only_dots ? character : codes.join()'
    cases:
      - {when: text.findAll(patterns.unescaped_character).join() == text && !is_only_dots, value: text}
      - {value: characters.join()}

views:
  session_folders:
    description: For each session key, the folders that hold a log of it.
    value: newest_logs.keys().groupBy(folder, folder.basename())

  is_flat:
    description: Whether this file lies directly in a project's folder.
    value: is_store && !(log.parent in newest_logs)

  has_address:
    description: Whether the header says where the log belongs.
    value: is_store && is_header && header_fault == null && header.id != ''

  project_key:
    description: The name of the project folder for the header's `cwd`.
    let:
      path: escaped(header.cwd.replaceAll(patterns.path_separators, '-')).replaceAll(patterns.leading_dashes, '')
    cases:
      - {unless: has(header.cwd), text: _no-cwd}
      - {when: path == '', text: --root--}
      - {text: '--{path.take(constants.longest_project_key)}--'}

  rightful_folder_path:
    description: The path of the session folder that the header gives.
    value: root.joinPath(project_key).joinPath(escaped(header.id)).normalizePath()

  rightful_name:
    description: The file name for this log's format and encoding.
    let:
      generation: "version == 0 ? '' : '.v' + string(version)"
    text: "session{generation}.jsonl{log.compressed ? '.zstd' : ''}"

  is_copy:
    description: Whether the log that DSH opens for this session is another file with the very same lines.
    let:
      original: newest_logs[?rightful_folder_path].orValue(null)
    value: has_address && original != null && original.path != log.path && original.text_digest == log.text_digest

  writer_lock:
    description: What a writer of this session holds. A stray file, or a copy under another name, has no writer.
    value:
      file: "is_flat || version_in_name(log) == null ? '' : log.parent.joinPath('session.lock')"
      semaphore: semaphore_under(target.path)

fixtures:
  store:
    files:
      --app--/s1/session.jsonl.zstd: &log
        - {type: session, version: 0, id: s1, createdAt: 0, cwd: /app, delegationDepth: 0}

rules:
  - code: S-01
    name: mixed-encodings
    severity: error
    description: A store is all zstd or all plain. One log of the other kind makes DSH refuse every session.
    when: is_store && !is_flat && log.compressed != store_is_compressed
    at: log
    subject: '{log.name}'
    message: "{log.name} is {log.compressed ? 'zstd in a plain' : 'plain text in a zstd'} store"
    fix: Move it out of the store, or set `encoding` if DSH is configured the other way.
    repair: [X-03-set-aside, X-03-name-as-zstd]
    examples:
      flags:
        - given: store
          files: {--app--/s1/session.jsonl: *log}
          repaired: {--app--/s1/session.jsonl: null, --app--/s1/session.jsonl.bak: *log}
        - {given: store, params: {encoding: plain}}
        - params: {encoding: zstd}
          files: {--app--/s1/session.jsonl: *log}
          repaired: {--app--/s1/session.jsonl: null}
      passes:
        - {given: store, files: {--app--/s1/session.jsonl.bak: *log}}
        - files: {--app--/s1/session.jsonl: *log}

  - code: S-02
    name: log-outside-session-folder
    severity: error
    description: A JSON Lines file directly in a project folder makes DSH refuse every session.
    final: true
    when: is_flat
    at: log
    subject: '{log.name}'
    message: '{log.name} lies directly in a project folder'
    fix: Move it out of the store.
    repair: [X-03-set-aside, X-03-move-log]
    examples:
      flags:
        - files: {--app--/s1.jsonl.zstd: *log}
          repaired: {--app--/s1.jsonl.zstd: null, --app--/s1/session.jsonl.zstd: *log}
      passes:
        - {given: store, files: {--app--/notes.txt: ''}}

  - code: S-03
    name: session-in-two-projects
    severity: error
    description: One session has logs under two project folders. A backup kept inside the store does this.
    let:
      others: session_folders[log.parent.basename()].except([log.parent])
    when: is_store && is_newest(log) && size(others) > 0
    at: log
    subject: '{log.parent.basename()}'
    message: this session is also in {others}
    fix: Keep one copy, and move the other out of the store.
    examples:
      flags:
        - {given: store, files: {Backup/s1/session.jsonl.zstd: *log}, subjects: [s1, s1]}
      passes:
        - {given: store, files: {Backup/s1/notes.txt: ''}}

  - code: S-04
    name: log-in-wrong-folder
    severity: error
    description: The `id` and `cwd` in the header must give the folder that the log is in.
    requires: [S-03]
    at: log.first
    subject: folder
    fix: Move the session's folder to where the header says, or restore the log from a backup.
    checks:
      - when: is_store && is_header && header_fault == null && header.id == ''
        message: the header's id is empty, so no folder fits it
      - when: has_address && rightful_folder_path != log.parent
        unless: rightful_folder.exists && rightful_folder.real_path == log.real_path.dirname()
        message: the header puts this log in {rightful_folder_path}
        repair: [X-03-move-folder, X-03-set-aside, X-03-move-log]
    examples:
      flags:
        - files: {--renamed--/s1/session.jsonl.zstd: *log}
          repaired: {--app--/s1/session.jsonl.zstd: *log}
        - files:
            --app--/s1/session.jsonl.zstd: [{type: session, version: 0, id: '', createdAt: 0, delegationDepth: 0}]
      passes:
        - given: store
        - about: Other characters are escaped, and runs of separators become one dash.
          files:
            --C-caf~00E9--/a~003Ab/session.jsonl.zstd:
              - {type: session, version: 0, id: 'a:b', createdAt: 0, cwd: 'C:\café', delegationDepth: 0}

  - code: S-05
    name: name-and-header-disagree
    severity: error
    description: The format version in the file's name must be the one in its header.
    final: true
    when: is_store && is_header && version_in_name(log) != version
    at: log.first
    subject: version
    message: the name says format {version_in_name(log)}, but the header says {version}
    fix: Rename it to {rightful_name}.
    repair: [X-03-rename-log]
    examples:
      flags:
        - files: {--app--/s1/session.v3.jsonl.zstd: *log}
          repaired: {--app--/s1/session.jsonl.zstd: *log}
      passes:
        - given: store

  - code: S-06
    name: unsupported-format
    severity: error
    description: The log is in a format newer than any that this policy knows, so no other rule applies to it.
    modes: [default, blame]
    final: true
    when: version > constants.newest_format
    at: {path: log.path, line: 1}
    subject: version
    message: format {version} is unsupported; the log may well be sound, but releases up to 0.2.1 cannot open it
    fix: Open it with the release of DSH that wrote it.
    examples:
      flags:
        - files: {session.v5.jsonl: [{type: session, version: 5}]}
      passes:
        - files: {session.v4.jsonl: [{type: session, version: 4}]}

  - code: S-07
    name: unreadable-log
    severity: error
    description: The file cannot be opened.
    modes: [default, blame]
    final: true
    unless: log.readable
    at: log
    subject: '{log.name}'
    message: "{log.name} cannot be read: {log.error != null ? log.error : 'it does not exist'}"
    fix: Check that the file exists, and that you may read it.
    examples:
      flags:
        - links: {session.jsonl: session.jsonl}
      passes:
        - given: store

  - code: S-08
    name: no-logs
    severity: warning
    description: Nothing was checked. The folder is probably not the one that DSH keeps its sessions in.
    modes: [default, blame]
    when: size(checked_files) == 0
    subject: store
    message: there are no session logs in {target.path}, or in the folders of projects and sessions below it
    fix: Name the sessions root, usually ~/.dsh/sessions, or one log.
    examples:
      flags:
        - files: {notes.txt: ''}
      passes:
        - given: store

repairs:
  X-03-set-aside:
    description: Rename a stray copy of a log, or a stray file that is no log, to `.bak`, which DSH ignores.
    safety: safe
    independent: true
    when: is_copy || is_flat && !is_header
    steps:
      - {move: '{log.path}', to: '{log.path}.bak'}

  X-03-name-as-zstd:
    description: Give a plain log in a zstd store the name of a zstd log. X-01 then compresses it.
    safety: safe
    independent: true
    let:
      mostly_zstd: store_logs.count(file, file.compressed) > store_logs.count(file, !file.compressed)
    # Where plain logs abound, it is more likely the zstd ones that are strays.
    when: is_newest(log) && !log.compressed && (mostly_zstd || params.encoding == 'zstd')
    steps:
      - {move: '{log.path}', to: '{log.path}.zstd'}

  X-03-move-folder:
    description: Move a session's folder to the path that its header gives.
    safety: safe
    independent: true
    unless: rightful_folder.exists
    steps:
      - {move: '{log.parent}', to: '{rightful_folder_path}'}

  X-03-move-log:
    description: Move a log to the path that its header gives, if the store has no other log of its session.
    safety: safe
    independent: true
    when: has_address && session_folders[?rightful_folder_path.basename()].orValue([]).isSubsetOf([log.parent])
    steps:
      - {move: '{log.path}', to: '{rightful_folder_path}/{rightful_name}'}

  X-03-rename-log:
    description: Give a log the name of the format in its header, if that name is free.
    safety: safe
    independent: true
    when: version <= constants.newest_format
    unless: store_logs.exists(file, file.parent == log.parent && file.name == rightful_name)
    steps:
      - {move: '{log.path}', to: '{log.parent}/{rightful_name}'}
