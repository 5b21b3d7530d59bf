# The verdict on each plan, in the plugin's own form. A repaired plan is written only if no error is left.

constants:
  # The plugin's words for a plan that has failed.
  context_missing: 上下文缺失

repairing:
  unit: plan
  rounds: params.max_rounds
  keep_if: errors_among(findings) == []
  failure: >-
    {prefix} {constants.context_missing} (context missing):
    {obstacle_to_repair != null ? obstacle_to_repair : 'repairs cannot settle the plan'}, so task.json is untouched.
    Errors that remain: {errors_among(findings).map(error, error.message).join('; ')}
  backup_root: .lazygophers

modes:
  default:
    output:
      plans:
        let:
          errors: size(errors_among(findings))
          verdict:
            cases:
              - {when: errors == 0, text: 'planning is complete: {counted(size(elements), ''subtask'')}'}
              - {text: 'planning is not complete: {counted(errors, ''error'')}'}
          message: {text: '{prefix} {verdict}'}
        value: {task: task_id, passed: errors == 0, subtasks: size(elements), message: message}
    text:
      cases:
        - {when: 'available_plans == []', text: There is no task.json under .lazygophers/tasks to check.}
        - {value: 'output.plans.map(each, each.message)'}

views:
  prefix:
    description: How the plugin's messages about this plan start.
    text: '[flow·{task_id}·plan]'

functions:
  errors_among:
    args: [findings]
    value: findings.filter(finding, finding.severity == 'error')

  counted:
    args: [number, noun]
    text: "{number} {noun}{number == 1 ? '' : 's'}"
