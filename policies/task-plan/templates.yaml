# Starting points: three steps, each after the one before. They have no files, criteria or agents, so they are not plans
# yet. A step that only analyses still needs a file, and it cannot be one that the next step edits: hence the notes.

modes:
  template:
    description: Print the starting plan for a type of task, as JSON.
    takes: {type: string, placeholder: TYPE, choices: constants.templates.keys()}
    quiet: true
    output:
      template:
        let:
          chosen: constants.templates[options.template]
          steps:
            for: range(size(chosen.steps))
            as: index
            value: "chosen.steps[index].merge({'dependencies': index == 0 ? [] : [chosen.steps[index - 1].id]})"
        value: {name: chosen.name, task_type: options.template, subtask_pattern: steps}
    text: '{toJson(output.template, true)}'

constants:
  templates:
    bug-fix:
      name: Bug fix
      steps:
        - id: locate
          description: Reproduce the bug and trace it to its cause
          goal: A notes file names the cause and the steps that reproduce it
          estimated_complexity: medium
        - id: fix
          description: Correct the cause with the smallest change
          goal: The steps no longer reproduce the bug
          estimated_complexity: medium
        - id: verify
          description: Add a regression test and run the suite
          goal: The new test fails without the fix, and all tests pass with it
          estimated_complexity: low
    new-feature:
      name: New feature
      steps:
        - id: design
          description: Settle the interface and the data
          goal: A notes file describes the feature's inputs, outputs and errors
          estimated_complexity: medium
        - id: implement
          description: Build what was designed
          goal: The feature behaves as the notes describe
          estimated_complexity: high
        - id: test
          description: Test the usual cases, the limits and the errors
          goal: The new tests and the existing ones pass
          estimated_complexity: medium
    refactor:
      name: Refactoring
      steps:
        - id: analyze
          description: Map the code and whatever calls it
          goal: A notes file gives the new structure and the behaviour to keep
          estimated_complexity: medium
        - id: refactor
          description: Move the code to the new structure
          goal: The structure is that of the notes, and callers see no change
          estimated_complexity: high
        - id: verify
          description: Compare the behaviour before and after
          goal: All tests pass, with their expectations unchanged
          estimated_complexity: low
    security-fix:
      name: Security fix
      steps:
        - id: audit
          description: Find the weakness and everything that it exposes
          goal: A notes file lists each affected place
          estimated_complexity: medium
        - id: fix
          description: Close the weakness in each place
          goal: The known attack fails
          estimated_complexity: medium
        - id: harden
          description: Guard against attacks of the same kind
          goal: Tests of hostile input pass
          estimated_complexity: medium
    performance:
      name: Performance
      steps:
        - id: profile
          description: Measure where the time or the memory goes
          goal: A notes file gives the baseline and the bottleneck
          estimated_complexity: medium
        - id: optimize
          description: Remove the bottleneck
          goal: The same results cost less
          estimated_complexity: high
        - id: benchmark
          description: Repeat the measurement
          goal: The figures meet the target, next to the baseline
          estimated_complexity: low
    migration:
      name: Migration
      steps:
        - id: assess
          description: List what must change and what may break
          goal: A notes file gives the order of the changes and the way back
          estimated_complexity: medium
        - id: migrate
          description: Make the changes in that order
          goal: Nothing relies on the old version
          estimated_complexity: high
        - id: validate
          description: Check the data and the behaviour afterwards
          goal: No data is lost, and all tests pass
          estimated_complexity: medium
