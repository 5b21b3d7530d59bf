# Homes for the rules' examples. Each has one workspace, with one session, whose folder does not exist.

fixtures:
  garden:
    files:
      sessions/--work-garden--/seeds/session.jsonl: [{id: seeds, cwd: /work/garden}]
      storages/workspace.json: &registry
        unit: {name: workspace, version: 2}
        global: {initialized: true, workspaceIds: [w1]}
        tables:
          workspaces:
            w1: &record
              path: /work/garden
              title: garden
              sessionIds: [seeds]
              createdAt: '2026-01-10T08:00:00.000Z'
              updatedAt: '2026-01-11T08:00:00.000Z'

  garden_on_a_stick:
    files:
      sessions/--media-user-stick-garden--/seeds/session.jsonl: [{id: seeds, cwd: /media/user/stick/garden}]
      storages/workspace.json:
        <<: *registry
        tables: {workspaces: {w1: {<<: *record, path: /media/user/stick/garden}}}

  garden_on_windows:
    files:
      sessions/--E-Work-Garden--/seeds/session.jsonl: [{id: seeds, cwd: 'E:\Work\Garden'}]
      storages/workspace.json:
        <<: *registry
        tables: {workspaces: {w1: {<<: *record, path: 'E:\Work\Garden'}}}
