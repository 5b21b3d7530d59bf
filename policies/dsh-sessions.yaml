format: 1
name: dsh-sessions
version: 1.0.1
description: >-
  Checks DeepSeek Harness (DSH) session logs, formats 0 to 4. An error means that DSH will not load the log,
  a warning that it loads without some of its events.

target:
  markers:
    - '--*--/*/session*.jsonl*'
    - sessions/--*--/*/session*.jsonl*
    - _no-cwd/*/session*.jsonl*
    - session.jsonl.zstd
    - session.v*.jsonl.zstd
  default:
    cases:
      - {when: "dsh_home != null && dsh_home.trim() != ''", text: '{dsh_home}/sessions'}
      - {text: '{host.home}/.dsh/sessions'}

sources:
  dsh_home: {env: DSH_HOME}

# From the outside in, as DSH reads a log.
include:
  - dsh-sessions/logs.yaml
  - dsh-sessions/store.yaml
  - dsh-sessions/frames.yaml
  - dsh-sessions/header.yaml
  - dsh-sessions/events.yaml
  - dsh-sessions/lines.yaml
  - dsh-sessions/numbering.yaml
  - dsh-sessions/envelope.yaml
  - dsh-sessions/event-types.yaml
  - dsh-sessions/messages.yaml
  - dsh-sessions/results.yaml
  - dsh-sessions/requests.yaml
  - dsh-sessions/legacy.yaml
  - dsh-sessions/surface.yaml
  - dsh-sessions/contents.yaml
  - dsh-sessions/turns.yaml
  - dsh-sessions/calls.yaml
  - dsh-sessions/titles.yaml
  - dsh-sessions/compactions.yaml
  - dsh-sessions/retries.yaml
  - dsh-sessions/dispatches.yaml
  - dsh-sessions/bookkeeping.yaml
  - dsh-sessions/upgrade.yaml
  - dsh-sessions/upgrade-shapes.yaml
  - dsh-sessions/upgrade-to-v4.yaml
  - dsh-sessions/blame.yaml
  - dsh-sessions/routes.yaml

constants:
  # The advice that many rules share.
  advice:
    restore: Restore the log from a backup.
    repair: Run --repair. If that cannot mend it, restore the log from a backup.
    report: Restore the log from a backup, and report this to the maker of the plugin or tool that wrote the event.
    keep_release: Keep the release of DSH that wrote this session, and open it with that one.

functions:
  faults_by_tool:
    description: How many bad records each tool wrote, the worst tool first.
    args: [found]
    let:
      # A gap in the numbering, say, may show at a tool's record, but is not of its making.
      of_tools: found.filter(f, has_text(f.details, 'tool') && f.subject.endsWith(' of ' + f.details.tool))
      by_tool: of_tools.groupBy(f, f.details.tool)
      counts: by_tool.transformList(tool, faults, [tool, faults.map(f, f.details.?occurrences.orValue(1)).sum()])
    value: counts.sortBy(pair, -pair[1]).toMap()

  refused_count:
    args: [found]
    value: size(found.map(f, f.severity == 'error', f.path).distinct())

modes:
  default:
    output:
      logs:
        value: {checked: size(checked_files), refused: refused_count(findings)}
      faults_by_tool: faults_by_tool(findings)
    text:
      let:
        total: {text: 'Logs checked: {size(checked_files)}. Refused: {refused_count(findings)}.'}
        tools: faults_by_tool(findings).transformList(tool, count, tool + ' ' + string(count))
      cases:
        - {when: size(tools) > 0, text: '{total} Faults by tool: {tools}.'}
        - {value: total}

  upgrade:
    description: Also check that older logs survive the conversion that later releases make on opening them.
    rules: also

repairing:
  unit: log
  backup_root: '{root}'
  keep_if: findings.all(finding, finding.severity != 'error')
  failure: >-
    DSH would still refuse it: {findings.map(f, f.severity == 'error', f.code + ' ' + f.message).join('; ')}
  # The name that dsh-session-doctor gives it, for the scripts that look for one.
  backup_manifest: doctor-backup-manifest.json
  # DSH's writers hold this from release 0.1.5 on.
  lock:
    file: '{writer_lock.file}'
    semaphore: '{writer_lock.semaphore}'
