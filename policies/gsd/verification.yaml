# The reports of a phase: how it was to be validated, and what its verification found.

params:
  validation_section:
    default: Validation Architecture
    description: The section of a research file that calls for a validation file.
  passed_verification_statuses:
    default: [passed, pass, verified]
    items: string
    description: The statuses, in lower case, of a verification that passed.
  failed_verification_statuses:
    default: [gaps_found, failed]
    items: string
    description: The statuses, in lower case, of a verification that did not pass.

views:
  milestone_is_over:
    description: Whether STATE.md and the roadmap agree that all phases are finished, though nobody has archived them.
    value: status_is_finished && size(live_keys) > 0 && live_keys.all(key, is_called_finished(key))
  unvalidated_research:
    description: The research that plans a validation which was never written, under the name of its directory.
    let:
      found:
        for: directories
        as: directory
        let:
          research: reports_of(directory, 'RESEARCH.md').find(file, has_section(file, params.validation_section))
        when: ["size(reports_of(directory, 'VALIDATION.md')) == 0", research != null]
        value: [directory.name, research]
    value: found.toMap()

functions:
  reports_of:
    description: A directory's files of a type such as RESEARCH.md, except those numbered for another phase.
    args: [directory, type]
    for: files_in(directory.path)
    as: file
    when:
      - file.name.endsWith(type) && type_of(file) == type
      - short_key_of(file.name) in [null, short_key_of(directory.name)]

rules:
  - code: W009
    name: missing-validation-file
    severity: warning
    description: >-
      A phase's research lays out how to validate it, but the validation file that follows was never written. Once the
      phase has shipped, this is information.
    for: directories
    as: directory
    let:
      research: unvalidated_research[?directory.name].orValue(null)
      # Where no milestone is ever marked, a phase has as good as shipped once a later one is finished too.
      is_overtaken: >-
        directory.key != null && (is_called_finished(directory.key) || work_in(directory).is_executed)
        && live_keys.exists(key, comes_after(key, directory.key) && is_called_finished(key))
      is_closed: status.matches(patterns.closed_status) && work_in(directory).is_executed
      is_folded_away: declarations_of(directory.key).exists(each, is_in_finished_milestone(each))
      is_over: '!is_current_work(directory) || milestone_is_over || is_closed || is_overtaken || is_folded_away'
    when:
      - effective_setting(['workflow', 'nyquist_validation']) != false
      - research != null
    subject: '{directory.name}'
    message: >-
      {directory.name} has no VALIDATION.md, though {research.name} has the section
      "{params.validation_section}"{in_workstream}
    fix: Run /gsd-validate-phase for it, or set workflow.nyquist_validation to false.
    at: section_of(research, params.validation_section)
    waits: true
    checks:
      - unless: is_over
      - {when: is_over, severity: info, background: true}
    examples:
      flags:
        - about: The validation file here is another phase's.
          files:
            .planning/phases/02-loans/02-RESEARCH.md: '## Validation Architecture'
            .planning/phases/02-loans/01-VALIDATION.md: ''
          subjects: [02-loans]
        - about: The phase has shipped.
          given: shipped_catalogue
          files: {.planning/phases/01-catalogue/01-RESEARCH.md: '## Validation Architecture'}
      passes:
        - files:
            .planning/phases/02-loans/02-RESEARCH.md: '## Validation Architecture'
            .planning/phases/02-loans/VALIDATION.md: ''
        - files:
            .planning/phases/02-loans/02-RESEARCH.md: '## Validation Architecture'
            .planning/config.json: {workflow: {nyquist_validation: false}}

  - code: X009
    name: ticked-with-gaps
    severity: info
    description: The roadmap ticks a phase whose verification found gaps, and no other verification has passed it.
    for: directories
    as: directory
    let:
      reports: reports_of(directory, 'VERIFICATION.md')
      failed: reports.find(file, status_of(file) in params.failed_verification_statuses)
    when: [is_ticked(directory.key), is_in_play(directory.key), failed != null]
    unless: reports.exists(file, status_of(file) in params.passed_verification_statuses)
    subject: '{directory.name}'
    message: '{directory.name} is ticked in the roadmap, but {failed.name} says {status_of(failed)}{in_workstream}'
    fix: Close the gaps and verify the phase again, or untick it.
    at: failed.front_matter_at.status
    waits: true
    examples:
      flags:
        - files:
            .planning/ROADMAP.md: '- [x] Phase 2: Loans'
            .planning/phases/02-loans/02-VERIFICATION.md: "---\nstatus: gaps_found\n---"
          subjects: [02-loans]
      passes:
        - files:
            .planning/ROADMAP.md: '- [x] Phase 2: Loans'
            .planning/phases/02-loans/02-VERIFICATION.md: "---\nstatus: gaps_found\n---"
            .planning/phases/02-loans/02-SECOND-VERIFICATION.md: "---\nstatus: passed\n---"
