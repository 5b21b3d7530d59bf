# Why a phase may lack its directory, or a directory its phase, with nothing being wrong.

patterns:
  quick_task:
    description: A phase that was closed without a directory of its own.
    regex: '(?i)quick task'
  without_plans:
    description: Words which say that a phase was done without plans.
    regex: >-
      (?ix) (?<![\w/.]) (?:no|without(?:\s+an?y?)?|zero|0|0/0|sans|aucun|ohne|keine|sin|sem) \s+
      (?:(?:formal|gsd|separate|phase)\s+)? (?:(?&plans_noun)|directory) (?![A-Za-z])
      | (?<![A-Za-z]) (?:done|completed|delivered|executed|implemented|built) \s+
      (?:by\s+hand|manually|inline|directly|ad.hoc|outside|before\s+gsd) \b
      | \b (?:pre-gsd|never\s+planned) \b | (?:无|没有)计划 | ^-\s(?:none|n/a)\.?$
    matches: ['(no plans)', '0/0 plans complete', 'Done by hand in March', 'Shipped without a plan', Fait sans plan]
    rejects: [10 plans, 0/3 plans]
  plans_field:
    description: The line under a phase's heading that counts its plans, in any of several languages.
    regex: '(?i)^(?:(?&plans_noun))\s*[:：]\s*(?<count>\S.*)'
  some_plans:
    description: A value of that line which has plans or leaves them open. Any other, such as "keine", says "none".
    regex: >-
      (?ix) ^(?:0/)?0*[1-9] | [1-9]\d*\s*plans?\b | PLAN\.md | \bTBD\b
      | ^(?:one|two|three|four|five|six|deux|trois|zwei|drei|dos|tres|see|complete)\b
    matches: [2 plans, 0/3 plans executed, TBD, two]
    rejects: ['none, done by hand', N/A, '0', aucun]
  phases_ignored:
    description: A line of a .gitignore that leaves the phase directories out of a clone.
    regex: '(?m)^/?(?:\*\*/)?\.planning/(?:\*\*/)?phases(?:/\*{0,2})?[ \t]*$'
    matches: [.planning/phases/, '/.planning/phases/**']
    rejects: ['.planning/phases/*/*.log', '!.planning/phases/']
  phases_withheld:
    description: Words of a roadmap which say that the phase directories are kept somewhere else.
    regex: >-
      (?ix) \b (?:not|never) [ ] (?:(?:kept|stored|committed)[ ])? (?:in|under) [ ] [^.]{0,30}?
      \.planning/phases/?(?![\w/])
      | \.planning/phases/?`? [ ] (?:is|are) [ ] (?:git-?ignored|not[ ](?:committed|tracked|published))
    matches: ['The plans are not kept in `.planning/phases/`.', '`.planning/phases/` is gitignored']
    rejects: ['not in .planning/phases/02-loans']
  under_way_status:
    description: A status of STATE.md under which the current phase must have plans.
    regex: '\b(?:execut|in.progress|verif)'

sources:
  ignore_file:
    description: The project's .gitignore.
    text: .gitignore

views:
  phases_are_private:
    description: Whether there is no phase directory because the owner keeps them out of the repository.
    value: >-
      size(directories) == 0
      && (roadmap.text.matches(patterns.phases_withheld)
        || (ignore_file.readable && ignore_file.text.matches(patterns.phases_ignored)))

  stated_version:
    description: The version of STATE.md's milestone as it is written, or null.
    value: >-
      stated('milestone', ['milestone']).flatMap(place, place.value.findAll(patterns.version)).first().orValue(null)

  unaccounted_directories:
    description: The numbered directories whose phase no roadmap, snapshot or record has.
    value: numbered_directories.filter(directory, !is_accounted_for(directory))

  nothing_is_begun:
    description: Whether STATE.md has the work before its first step, at a phase that is still to be planned.
    let:
      is_under_way: >-
        !status.matches(patterns.early_status) && (status.matches(patterns.under_way_status) || status_is_busy)
      is_waiting: (status != '' || current_phase != null) && !status_is_finished && !is_under_way
    value: >-
      is_waiting && (current_phase == null
        ? last_started == null
        : !(current_phase.key in directories_by_key) || size(plans_of(directories_by_key[current_phase.key][0])) == 0)

functions:
  had_no_plans:
    description: Whether the roadmap says that a phase was done without plans, and so without a directory.
    args: [key]
    let:
      counts: body_of(key).map(part, part.clean.capture(patterns.plans_field)).filter(found, found != null)
      lines: declarations_of(key) + rows_of(key) + body_of(key)
    value: >-
      !counts.exists(found, found.count.matches(patterns.some_plans))
      && (size(counts) > 0 || lines.exists(part, part.text.matches(patterns.without_plans))
        || rows_of(key).exists(row, row.text.contains(' 0/0 ')))

  is_not_begun:
    description: Whether the phase lies ahead by STATE.md's account, and the roadmap claims no work on it.
    args: [key]
    value: >-
      nothing_is_begun && (current_phase == null || !comes_after(current_phase.key, key))
      && !is_ticked(key) && !rows_of(key).exists(row, row.progress in ['done', 'busy'])
      && !('ticked' in body_boxes_of(key))

  is_in_finished_milestone:
    description: >-
      Whether the phase is in a part of the roadmap that is over, whatever its heading calls that. All the part's phases
      are ticked, and it is folded into a <details> block or has another version than STATE.md.
    args: [phase]
    let:
      section: innermost(versioned_sections, phase.line)
      block: innermost(roadmap.details, phase.line)
      part:
        cases:
          - {when: block != null, value: block}
          - when: [section != null, current_milestone != null, version_in(section.version) != current_milestone]
            value: section
      keys: declarations.map(each, part.line <= each.line && each.line <= part.end, each.key)
    value: >-
      part != null && phase.mark != 'open' && keys.all(key, is_ticked(key) || is_retired(key))
      && (current_phase == null || !(current_phase.key in keys))

  is_in_earlier_milestone:
    description: Whether the phase is ticked under an earlier version than that of STATE.md, whatever its mark says.
    args: [phase]
    let:
      summary: innermost(roadmap.details, phase.line).?summary.orValue(null)
      version: version_in(show([summary, phase.milestone]))
    value: >-
      is_ticked(phase.key) && version != null && current_milestone != null && comes_after(current_milestone, version)

  is_accounted_for:
    description: Whether a roadmap, a snapshot or the project's history has a directory's phase.
    args: [directory]
    # A range names no phase and may cover unrelated work, so it vouches only for a directory with a plan.
    value: >-
      is_listed(directory.key) || ('shipped' in covering_marks(directory.key) && size(plans_of(directory)) > 0)
      || is_remembered(directory)
