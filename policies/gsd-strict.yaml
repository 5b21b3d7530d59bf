# The gsd policy for teams that keep their planning files exact: every cross-check is a warning.
format: 1
name: gsd-strict
version: 1.1.0
description: The gsd policy, with its cross-checks raised from info to warnings.

extends: gsd

overrides:
  rules:
    merge-conflict: warning
    empty-roadmap: warning
    unreadable-phase: warning
    dangling-dependency: warning
    dependency-cycle: warning
    wave-order: warning
    table-contradicts-box: warning
    ticked-with-open-plan: warning
    ticked-with-gaps: warning
    stale-requirement: warning
    undefined-requirement: warning
    impossible-progress: warning
    dead-archive-link: warning
    unreadable-frontmatter: warning
