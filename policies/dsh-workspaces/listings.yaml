# The overviews. Their JSON keys are those of the dsh-workspace-heal plugin, with some more.

params:
  list_limit: {default: 30, min: 1, description: How many orphans --list shows without --limit.}
  max_list_limit: {default: 200, min: 1, description: How many orphans --list shows at most.}

constants:
  codes_in_listings: [WS01, WS02, WS03, WS13, WS14]

options:
  limit: {type: integer, description: 'With --list, how many orphans to show.'}

modes:
  status:
    description: Show the state of each workspace, and count the orphans.
    rules: also
    quiet: true
    output:
      workspaceCount: size(workspaces)
      orphanCount: size(orphans)
      workspaces:
        for: workspaces
        as: workspace
        value:
          id: workspace.id
          title: workspace.title
          path: workspace.path
          status: "workspace.state == 'ok' ? 'ok' : 'missing-dir'"
          state: workspace.state
          listed: size(workspace.listed)
          bound: workspace.bound
          archived: workspace.listed.count(id, id in archived_ids)
          bindable: workspace.bound > 0
          willHeal: workspace.state == 'missing' && workspace.bound > 0
    text:
      let:
        rows:
          for: output.workspaces
          as: row
          let:
            notes: >-
              [row.state, counted(row.bound, 'session')]
              + (row.archived > 0 ? [show(row.archived) + ' archived'] : [])
              + (row.willHeal ? ['--repair recreates it'] : [])
          text: '  {row.title}: {row.path} ({notes})'
        heading: {text: "{counted(output.workspaceCount, 'workspace')}, {counted(output.orphanCount, 'orphan')}"}
      value: registry_notes(findings) + [heading] + rows

  list:
    description: List the orphaned sessions, the newest first.
    quiet: true
    output:
      count: size(shown_orphans)
      orphanCount: size(orphans)
      orphans:
        for: shown_orphans
        as: session
        value:
          sessionId: session.id
          cwd: session.cwd
          createdAt: session.created
          sizeBytes: session.log.size
          archived: session.id in archived_ids
    text:
      let:
        rows:
          for: shown_orphans
          as: session
          let:
            time: "session.created != null ? creation_time(session) : 'undated'"
          text: "  {time}  {session.id}  {session.cwd}{session.id in archived_ids ? '  (archived)' : ''}"
        heading: {text: "{size(rows)} of {counted(size(orphans), 'orphan')}"}
      value: registry_notes(findings) + [heading] + rows

views:
  shown_orphans:
    description: The orphans that --list shows.
    let:
      asked: 'options.limit in [null, 0] ? params.list_limit : options.limit'
      at_least_one: '[asked, 1].max()'
    value: orphans.take([at_least_one, params.max_list_limit].min())

functions:
  registry_notes:
    description: A listing shows no findings, except those that say why it may be empty or wrong.
    args: [findings]
    value: findings.map(finding, finding.code in constants.codes_in_listings, finding.message)
