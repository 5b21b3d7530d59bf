# Checks the .planning/ folder of a GSD (Get Shit Done) project.
#
# Each part below holds one topic: its parameters and patterns, what it reads, its rules with their examples, and
# their repairs. Any parameter or pattern can be changed without a copy: `--set NAME=VALUE`, or .policy-check.yaml.
#
# E, W, I and C codes mean what they mean in GSD. X (cross-checks), U (unreadable) and CTX (context) are ours.
format: 1
name: gsd
version: 1.1.0
description: Checks the health of a GSD project's .planning/ folder.

target:
  markers: [.planning/]
  search_parents: true

include:
  # Where to look
  - gsd/root.yaml                # E001, E010, I010
  - gsd/workstreams.yaml         # X041, X042, X043

  # How to read what is there
  - gsd/documents.yaml
  - gsd/wording.yaml
  - gsd/phase-ids.yaml
  - gsd/milestones.yaml
  - gsd/declarations.yaml
  - gsd/ranges.yaml
  - gsd/standing.yaml
  - gsd/position.yaml
  - gsd/work.yaml
  - gsd/history.yaml
  - gsd/config.yaml

  # The project as a whole
  - gsd/project.yaml             # E002, W001, W019
  - gsd/config-file.yaml         # E005, W003
  - gsd/settings.yaml            # W004, W008, W013, W016, W022
  - gsd/branching.yaml           # W012, W014, W015
  - gsd/known-settings.yaml      # X044, X045, X046, X047
  - gsd/archive.yaml             # W018, X013
  - gsd/filing.yaml              # X050, X051

  # The roadmap, the state and the phases
  - gsd/roadmap.yaml             # E003, W021, X002, X003
  - gsd/numbering.yaml           # X021, X022
  - gsd/plan-lists.yaml          # X017, X018, X019, X020
  - gsd/roadmap-edits.yaml
  - gsd/progress.yaml            # X007, X015, X016, X023
  - gsd/state-file.yaml          # E004
  - gsd/state.yaml               # W002, W011, W026
  - gsd/state-conflicts.yaml     # X024, X025
  - gsd/state-drift.yaml         # X026, X027, X028, X030, X035
  - gsd/state-counters.yaml      # X012, X029
  - gsd/state-growth.yaml        # X031, X032
  - gsd/state-session.yaml       # X033, X034
  - gsd/excuses.yaml
  - gsd/directories.yaml         # W005, W006, W007, W023, C001
  - gsd/plans.yaml               # I001, X008, C002, C003, C004
  - gsd/dependencies.yaml        # X004, X005, X006
  - gsd/waves.yaml               # X052
  - gsd/plan-structure.yaml      # X060 to X066
  - gsd/plan-criteria.yaml       # X067, X068, X069
  - gsd/verification.yaml        # W009, X009
  - gsd/traceability.yaml
  - gsd/requirements.yaml        # X010, X011, X036
  - gsd/damage.yaml              # U001, X001, X040, X048
  - gsd/front-matter.yaml        # X014

  # The machine and the session
  - gsd/git.yaml                 # W017, W020, W024, W027, W029
  - gsd/tasks.yaml               # I002
  - gsd/installation.yaml        # W010, W028
  - gsd/context.yaml             # CTX001, CTX002

  # For child policies
  - gsd/reserved.yaml

modes:
  consistency:
    description: Check only that the roadmap, the phase directories and the plans agree and are numbered in sequence.

repairing:
  unit: finding
  # A config that is made loadable may then turn out to lack a key.
  rounds: 3
  backup_root: .planning
  # GSD's own locks, with its own patience. The first guards config.json, ROADMAP.md and phases/; the second STATE.md.
  lock:
    - for: "[planning.path] + workstream_names.map(name, workstreams_folder.path.joinPath(name))"
      file: '{item}/.lock'
      holds: {pid: pid, cwd: cwd, acquired: time}
      wait: 10
      stale_after: 60
    - for: "[planning.path] + workstream_names.map(name, workstreams_folder.path.joinPath(name))"
      file: '{item}/STATE.md.lock'
      holds: pid
      wait: 30
      stale_after: 60
