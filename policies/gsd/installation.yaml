# GSD's own installation. These rules run only with --agents, since most CI machines have none.

modes:
  agents:
    description: Also check that GSD's agents and commands are properly installed.
    rules: also

params:
  expected_agents:
    default: [
      gsd-advisor-researcher, gsd-ai-researcher, gsd-assumptions-analyzer, gsd-code-fixer, gsd-code-reviewer,
      gsd-codebase-mapper, gsd-debug-session-manager, gsd-debugger, gsd-doc-classifier, gsd-doc-synthesizer,
      gsd-doc-verifier, gsd-doc-writer, gsd-domain-researcher, gsd-eval-auditor, gsd-eval-planner, gsd-executor,
      gsd-framework-selector, gsd-integration-checker, gsd-intel-updater, gsd-nyquist-auditor, gsd-pattern-mapper,
      gsd-phase-researcher, gsd-plan-checker, gsd-planner, gsd-project-researcher, gsd-research-synthesizer,
      gsd-roadmapper, gsd-security-auditor, gsd-ui-auditor, gsd-ui-checker, gsd-ui-researcher, gsd-user-profiler,
      gsd-verifier,
    ]
    items: string
    description: The agents that GSD's workflows call.
  agent_file_endings:
    default: [.md, .agent.md, .toml]
    items: string
    description: An agent is installed if it has a file with one of these endings.
  shadowed_commands_shown:
    default: 5
    min: 1
    description: How many commands a W028 message names.

patterns:
  command_name:
    description: The name of a command, such as gsd-plan-phase.
    regex: 'gsd-[a-z0-9-]+'
  listed_agent:
    description: The path of an agent's file in a manifest.
    regex: '^agents/(?<file>(?<name>[^/.]+)\.[^/]+)$'
    matches: ['agents/gsd-planner.md']
    rejects: ['agents/old/gsd-planner.md']
  listed_skill:
    description: The path of a file of a skill in a manifest.
    regex: '^skills/(?<name>(?&command_name))/'
    matches: ['skills/gsd-help/SKILL.md']
  listed_command:
    description: The path of a command in a manifest.
    regex: '^commands/(?<name>(?&command_name))\.md$'
    matches: ['commands/gsd-help.md']
    rejects: ['commands/gsd/help.md']

sources:
  config_dir_variable:
    description: Claude Code's folder for the user, if it was moved.
    env: CLAUDE_CONFIG_DIR
  agents_dir_variable:
    description: The folder of GSD's agents, if it is given.
    env: GSD_AGENTS_DIR

  project_folder:
    description: Claude Code's folder in the project.
    entry: .claude
  project_manifest:
    description: What GSD installed in the project.
    json: .claude/gsd-file-manifest.json
  user_folder:
    description: Claude Code's folder for the user.
    entry: '{user_path}'
    outside: true
  user_manifest:
    description: What GSD installed for the user.
    json: '{user_path}/gsd-file-manifest.json'
    outside: true
  agents_folder:
    description: The folder in which GSD's agents should be.
    entry: '{agents_path}'
    outside: true
  agents_manifest:
    description: What GSD installed together with those agents.
    json: '{agents_folder.absolute_path}/../gsd-file-manifest.json'
    outside: true

views:
  user_path:
    description: The path of Claude Code's folder for the user.
    value: "is_set(config_dir_variable) ? config_dir_variable : host.home.joinPath('.claude')"
  agents_path:
    description: Where the agents should be. The variable comes first, then the project's installation, then the user's.
    cases:
      - {when: is_set(agents_dir_variable), value: agents_dir_variable}
      - {when: project_manifest.exists, text: '{project_folder.path}/agents'}
      - {text: '{user_path}/agents'}
  agent_files:
    description: The names of the files in that folder.
    value: 'agents_folder.error == null ? agents_folder.files : []'

functions:
  listed_in:
    description: The matches of a pattern among the paths that a manifest lists. A missing or malformed one lists none.
    args: [manifest, pattern]
    let:
      files: 'manifest.error == null ? manifest.value.?files.orValue(null) : null'
      found: path.replace('\\', '/').capture(pattern)
    for: 'isMap(files) ? files.keys() : []'
    as: path
    when: found != null
    value: found

  is_installed:
    description: Whether the agents folder has a file for an agent.
    args: [agent]
    value: params.agent_file_endings.exists(ending, agent + ending in agent_files)

rules:
  - code: W010
    name: agents-not-installed
    severity: warning
    description: Some of GSD's agents are missing or only partly installed, so workflows fall back to a general agent.
    modes: [agents]
    let:
      missing: params.expected_agents.filter(agent, !is_installed(agent)).sort()
      partly_installed:
        for: listed_in(agents_manifest, patterns.listed_agent)
        as: listed
        when: listed.name in params.expected_agents || listed.name.startsWith('gsd-')
        unless: [listed.name in missing, listed.file in agent_files]
        value: listed.name
      incomplete: partly_installed.distinct().sort()
      fault:
        cases:
          - when: agents_folder.error != null
            text: 'no agent can be read: {agents_folder.error}'
          - when: [size(missing) > 0, size(missing) == size(params.expected_agents)]
            text: none of GSD's agents was found
          - text: >-
              missing: {size(missing) > 0 ? show(missing) : 'none'};
              incomplete: {size(incomplete) > 0 ? show(incomplete) : 'none'}
    when: size(missing) > 0 || size(incomplete) > 0
    subject: '{agents_folder.absolute_path}'
    items: missing + incomplete
    message: In {agents_folder.absolute_path}, {fault}
    fix: Run GSD's installer again. For another runtime than Claude Code, set GSD_AGENTS_DIR to its agents folder.
    at: agents_folder
    details: {missing: missing, incomplete: incomplete}
    examples:
      flags:
        - subjects: [/home/user/.claude/agents]
        - about: The project has its own installation, and a file that its manifest lists is gone.
          params: {expected_agents: [gsd-planner]}
          files:
            .claude/gsd-file-manifest.json: {files: {agents/gsd-planner.md: '', agents\gsd-planner.toml: ''}}
            .claude/agents/gsd-planner.md: ''
          subjects: [/project/.claude/agents]
      passes:
        - params: {expected_agents: [gsd-planner, gsd-verifier]}
          env: {GSD_AGENTS_DIR: /opt/agents}
          files: {/opt/agents/gsd-planner.toml: '', /opt/agents/gsd-verifier.agent.md: ''}

  - code: W028
    name: shadowed-commands
    severity: warning
    description: GSD is installed for the user and in the project. The user's copy wins, so the project's never runs.
    modes: [agents]
    let:
      commands: listed_in(project_manifest, patterns.listed_command).map(found, found.name)
      skills: listed_in(user_manifest, patterns.listed_skill).map(found, found.name)
      shadowed: commands.intersect(skills).sort()
    # The user's folder is read only if the project has commands of its own.
    when: [size(commands) > 0, size(shadowed) > 0]
    unless:
      - '[user_folder, user_manifest, project_folder, project_manifest].exists(each, each.is_link)'
      - user_folder.identity == project_folder.identity
    subject: '{shadowed}'
    items: shadowed
    message: >-
      The installation in {user_folder.absolute_path} hides {size(shadowed)} of the project's commands:
      {shadowed.take(params.shadowed_commands_shown)}{size(shadowed) > params.shadowed_commands_shown ? ', …' : ''}
    fix: Run GSD's installer again, and keep only one of the two installations.
    at: project_manifest
    examples:
      flags:
        - given: user_skills
          files: {.claude/gsd-file-manifest.json: {files: {commands/gsd-help.md: '', commands/gsd-ship.md: ''}}}
          subjects: [gsd-help]
      passes:
        - about: The older layout shadows nothing.
          given: user_skills
          files: {.claude/gsd-file-manifest.json: {files: {commands/gsd/help.md: ''}}}

fixtures:
  user_skills:
    files:
      /home/user/.claude/gsd-file-manifest.json: {files: {skills/gsd-help/SKILL.md: ''}}
