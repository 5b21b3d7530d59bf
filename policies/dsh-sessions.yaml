format: 1
name: dsh-sessions
version: 1.1.0
description: >-
  Checks DeepSeek Harness (DSH) session logs, formats 0 to 4. An error means that the release which wrote a log will
  not load it; a warning, that later releases will not, or that the session loads but is harmed.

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
  dsh_home:
    description: The variable that moves DSH's home folder.
    env: DSH_HOME

# From the outside in, as DSH reads a log.
include:
  - dsh-sessions/logs.yaml
  - dsh-sessions/verdicts.yaml
  - dsh-sessions/store.yaml
  - dsh-sessions/frames.yaml
  - dsh-sessions/header.yaml
  - dsh-sessions/events.yaml
  - dsh-sessions/lines.yaml
  - dsh-sessions/numbering.yaml
  - dsh-sessions/forks.yaml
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
  - dsh-sessions/usability.yaml
  - dsh-sessions/upgrade.yaml
  - dsh-sessions/upgrade-first-step.yaml
  - dsh-sessions/released-shapes.yaml
  - dsh-sessions/released-values.yaml
  - dsh-sessions/upgrade-shapes.yaml
  - dsh-sessions/upgrade-to-v4.yaml
  - dsh-sessions/upgrade-streams.yaml
  - dsh-sessions/blame.yaml
  - dsh-sessions/routes.yaml

  # For child policies
  - dsh-sessions/reserved.yaml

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
    description: How many logs DSH refuses, in their own release or in a later one.
    args: [found]
    value: size(found.map(f, is_refusal(f), f.path).distinct())

modes:
  default:
    output:
      logs:
        value: {checked: size(checked_files), refused: refused_count(findings)}
      faults_by_tool: faults_by_tool(findings)
      refused_only_by_later_releases: refused_count(findings) - refused_count(findings.filter(f, !is_forecast(f)))
    text:
      let:
        total: {text: 'Logs checked: {output.logs.checked}. Refused: {output.logs.refused}.'}
        later:
          when: output.refused_only_by_later_releases > 0
          text: 'Only by later releases: {output.refused_only_by_later_releases} (see --upgrade).'
        tools:
          when: size(output.faults_by_tool) > 0
          text: "Faults by tool: {output.faults_by_tool.transformList(tool, count, tool + ' ' + string(count))}."
      value: "[total, later, tools].filter(part, part != null).join(' ')"

  upgrade:
    description: Judge older logs as the newest release does. What it refuses is then an error, which --repair mends.
    rules: also

repairing:
  unit: log
  backup_root: '{root}'
  keep_if: findings.all(finding, !spoils_repair(finding))
  failure: >-
    DSH would still refuse it: {findings.map(f, spoils_repair(f), f.code + ' ' + f.message).join('; ')}
  # The name that dsh-session-doctor gives it, for the scripts that look for one.
  backup_manifest: doctor-backup-manifest.json
  # DSH's writers hold this from release 0.1.5 on.
  lock:
    for: '[given_path, target.path]'
    file: '{writer_lock.file}'
    semaphore: '{item == target.path ? writer_lock.semaphore : semaphore_under(item)}'
