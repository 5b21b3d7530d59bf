- id: policy-check
  name: policy-check
  description: Check the repository against its policies.
  entry: policy-check
  language: python
  # Rules compare files with each other, and a deleted file can break one, so the whole project is checked.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
