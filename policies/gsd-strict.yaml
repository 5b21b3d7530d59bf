# The gsd policy for teams that keep their planning files exact: every cross-check is a warning.
format: 1
name: gsd-strict
version: 1.1.0
description: The gsd policy, with its cross-checks raised from info to warnings.

extends: gsd

overrides:
  rules:
    empty-roadmap: warning
    unreadable-phase: warning
    dangling-dependency: warning
    wave-order: warning
    ticked-with-open-plan: warning
    ticked-with-gaps: warning
    undefined-requirement: warning
    dead-archive-link: warning
    unreadable-frontmatter: warning
    roadmap-behind-disk: warning
    plan-listed-twice: warning
    unlisted-plan: warning
    finished-without-verification: warning
    percentages-disagree: warning
    wrong-plan-total: warning
    stale-counters: warning
    repeated-state-text: warning
    missing-resume-file: warning
    unreadable-last-activity: warning
    unusable-position: warning
    untraced-requirement: warning
    completed-workstream-left: warning
    unknown-setting: warning
    setting-of-wrong-type: warning
    shipped-phase-not-archived: warning
    misfiled-archive: warning
