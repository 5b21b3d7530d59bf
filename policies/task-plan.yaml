format: 1
name: task-plan
version: 1.1.0
description: Checks the plans of the `task` plugin (lazygophers/ccplugin), and repairs them without a language model.

target:
  markers: [.lazygophers/tasks/]
  search_parents: true

params:
  max_files: {default: 5, min: 1, description: How many files one subtask may touch.}
  max_files_when_high: {default: 2, min: 1, description: How many files a subtask of high complexity may touch.}
  max_criteria: {default: 5, min: 1, description: How many acceptance criteria one subtask may have.}
  max_parallel: {default: 2, min: 1, description: How many subtasks may be ready to run at the same time.}
  max_rounds: {default: 10, min: 1, max: 100, description: How many rounds of repair a plan gets.}

constants:
  plan_schema: {$file: schemas/task-plan.schema.json}
  align_schema: {$file: schemas/task-align.schema.json}
  context_schema: {$file: schemas/task-context.schema.json}

include:
  - task-plan/inputs.yaml
  - task-plan/subtasks.yaml
  - task-plan/words.yaml
  # The rules, in the order of their codes.
  - task-plan/form.yaml
  - task-plan/fields.yaml
  - task-plan/size.yaml
  - task-plan/dependencies.yaml
  - task-plan/side-effects.yaml
  - task-plan/criteria.yaml
  - task-plan/paths.yaml
  - task-plan/style.yaml
  - task-plan/envelope.yaml
  - task-plan/lessons.yaml
  - task-plan/presence.yaml
  - task-plan/types.yaml
  # The repairs, in the order of one round.
  - task-plan/repairs/fill.yaml
  - task-plan/repairs/merge.yaml
  - task-plan/repairs/split.yaml
  - task-plan/repairs/isolate.yaml
  - task-plan/repairs/parallelism.yaml
  - task-plan/repairs/rename.yaml
  - task-plan/repairs/save.yaml
  # What is printed.
  - task-plan/outcome.yaml
  - task-plan/templates.yaml
  - task-plan/diagram.yaml

  # For child policies
  - task-plan/reserved.yaml
