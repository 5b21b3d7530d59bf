# The project's git repository. Without git, or outside a repository, these rules are silent.

params:
  idle_worktree_minutes:
    default: 60
    min: 0
    description: How long a linked worktree's folder may stay unchanged before it counts as left behind.
  stale_state_commits:
    default: 20
    min: 1
    description: How many commits after its state_head make STATE.md stale.

patterns:
  commit_id:
    description: A commit's id, whole or abbreviated.
    regex: '^[0-9a-fA-F]{4,40}$'

constants:
  seconds_per_minute: 60.0

sources:
  worktrees:
    description: The repository's worktrees.
    git: worktrees
  worktree_folders:
    description: The folders of the linked worktrees.
    for: 'worktrees.value == null ? [] : worktrees.value'
    as: worktree
    unless: worktree.is_main
    entry: '{worktree.path}'
    outside: true
  commits_since_state:
    description: How many commits were made after `state_head`.
    git: commits_since
    of: '{state_head}'
    when: state_head.matches(patterns.commit_id)
  planning_is_ignored:
    description: Whether an ignore pattern matches .planning.
    git: ignored
    of: .planning
  tracked_planning_files:
    description: The files in .planning/ that git tracks.
    git: tracked
    of: .planning

views:
  state_head:
    description: The commit at which STATE.md was last written.
    value: front_text(state_file, 'state_head')

rules:
  - code: W017
    name: worktree-folder-gone
    severity: warning
    description: Git still lists a worktree whose folder is gone, and keeps its branch from being checked out.
    for: worktree_folders
    as: folder
    when: is_missing(folder)
    subject: '{folder.absolute_path}'
    message: The folder of the worktree {folder.absolute_path} is gone
    fix: Run `git worktree prune`, unless the folder is only on a drive that is not mounted.
    examples:
      flags:
        - {given: linked_worktree, subjects: [/trees/fines]}
      passes:
        - {given: linked_worktree, files: {/trees/fines/: ''}}

  - code: W020
    name: worktrees-not-checked
    severity: warning
    description: The worktrees could not be listed, or one could not be examined, so W017 and W027 may miss something.
    checks:
      - when: worktrees.error != null
        subject: git worktree list
        message: '`git worktree list` gave no answer: {worktrees.error}'
        fix: Run that command in the project to see what is wrong.
      - for: worktree_folders
        as: folder
        when: folder.error != null
        subject: '{folder.absolute_path}'
        message: 'The worktree {folder.absolute_path} cannot be examined: {folder.error}'
        fix: Give yourself access to the folder.
    examples:
      flags:
        - {git: {worktrees: {error: git did not answer within 10 seconds}}, subjects: [git worktree list]}
        - {given: linked_worktree, links: {/trees/fines: /trees/fines}, subjects: [/trees/fines]}
      passes:
        - {given: linked_worktree, files: {/trees/fines/: ''}}

  - code: W024
    name: stale-state
    severity: warning
    description: Many commits were made since STATE.md was last written, so it may no longer say where the work stands.
    let:
      commits: commits_since_state.?value.orValue(null)
    when: [commits != null, commits >= params.stale_state_commits]
    subject: state_head
    message: The state_head of STATE.md is {commits} commits behind HEAD{in_workstream}
    fix: Read `git log {state_head}..HEAD`, and bring STATE.md up to date.
    at: state_file.front_matter_at.state_head
    examples:
      flags:
        - {files: {.planning/STATE.md: "---\nstate_head: 0123abc\n---"}, git: {commits_since: {value: 20}}}
      passes:
        - {files: {.planning/STATE.md: "---\nstate_head: 0123abc\n---"}, git: {commits_since: {value: 19}}}
        - {files: {.planning/STATE.md: "---\nstate_head: main\n---"}, git: {commits_since: {value: 20}}}

  - code: W027
    name: idle-worktree
    severity: warning
    description: A linked worktree has not changed for a while. An agent that was interrupted may have left it behind.
    for: worktree_folders
    as: folder
    let:
      idle_minutes: (host.now - folder.modified) / constants.seconds_per_minute
    when: [folder.error == null, folder.exists, idle_minutes > params.idle_worktree_minutes]
    unless: target.path.isUnder(folder.real_path)
    subject: '{folder.absolute_path}'
    message: The worktree {folder.absolute_path} has not changed for over {params.idle_worktree_minutes} minutes
    fix: Look for uncommitted work with `git status` there. If there is none, remove it with `git worktree remove`.
    examples:
      flags:
        - {given: linked_worktree, files: {/trees/fines/: ''}, ages: {/trees/fines: 1.5}, subjects: [/trees/fines]}
      passes:
        - {given: linked_worktree, files: {/trees/fines/: ''}, ages: {/trees/fines: 1}}
        - about: The worktree that is being checked is in use.
          given: linked_worktree
          target: /trees/fines
          files: {/trees/fines/: ''}
          ages: {/trees/fines: 48}

  - code: W029
    name: planning-tracked-and-ignored
    severity: warning
    description: Git both tracks and ignores .planning/, so changes to old files are committed but new files are not.
    when:
      - planning_is_ignored.value == true
      - tracked_planning_files.value != null && size(tracked_planning_files.value) > 0
    subject: .planning
    message: .planning is ignored by git, but has files that git tracks
    fix: Remove it from .gitignore; or, to keep it private, run `git rm -r --cached .planning`.
    at: planning
    examples:
      flags:
        - git: {ignored: {value: true}, tracked: {value: [.planning/STATE.md]}}
      passes:
        - git: {ignored: {value: true}, tracked: {value: []}}
        - git: {ignored: {value: false}, tracked: {value: [.planning/STATE.md]}}

fixtures:
  linked_worktree:
    git:
      worktrees:
        value: [{path: /project, is_main: true}, {path: /trees/fines, is_main: false}]
