# These run the `baba` on PATH (docs/install.md). Each reads the index itself, so none takes file names.
- id: baba-wrap
  name: baba wrap
  description: Stops a commit that adds interpolated SQL, a secret, or an empty or weakened test.
  entry: baba wrap --staged --strict --include-tests --dry-run --threshold 0
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: baba-audit
  name: baba agents audit
  description: Stops a commit that makes a guide for agents untrue.
  entry: baba agents audit --staged
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
