name: Matryoshka
description: Scores how ready a repository is for coding agents, and runs the gates on its code and guides.

inputs:
  min-level:
    description: The lowest level that passes, from 0 to 4.
    default: "0"
  badge:
    description: Where the SVG badge goes. Empty for no badge.
    default: harness-badge.svg
  report:
    description: Where the Markdown report goes. Empty for the job's summary alone.
    default: ""
  working-directory:
    description: The project's folder. The other paths start from it.
    default: "."
  gate:
    description: The score that min-level applies to, which is maturity, effective or verified.
    default: ""
  config:
    description: A file to read instead of .harness-score.json.
    default: ""
  comment:
    description: Whether a pull request gets one comment with the change in its score. Needs write access to pull requests.
    default: "false"
  include-user-harness:
    description: Whether the effective score counts the agent files in the runner's home.
    default: "false"
  include-system-harness:
    description: Whether the effective score counts the machine's agent files.
    default: "false"
  gates:
    description: The gates of `baba wrap` that must pass, as `all` or a list with commas. Empty for none.
    default: ""
  audit:
    description: Whether `baba agents audit` must pass.
    default: "false"
  since:
    description: A commit. The gates and the audit then judge only what changed since the fork from it.
    default: ""
  sarif:
    description: Where the findings of the gates and the audit go, as SARIF. Empty for no file.
    default: ""
  binary:
    description: The absolute path of a baba to run. Empty to build this action's own source, which is then cached.
    default: ""

outputs:
  level:
    description: The maturity level, from 0 to 4.
    value: ${{ steps.check.outputs.level }}
  level-name:
    description: That level's name.
    value: ${{ steps.check.outputs.level-name }}
  percent:
    description: The maturity score, as a percentage.
    value: ${{ steps.check.outputs.percent }}
  effective-level:
    description: The level, with the agent files from outside the repository.
    value: ${{ steps.check.outputs.effective-level }}
  effective-percent:
    description: The percentage, with those files.
    value: ${{ steps.check.outputs.effective-percent }}

# Inputs reach the scripts through the environment only, so that none is ever read as code.
runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/integrations/action/build.sh" fingerprint >> "$GITHUB_OUTPUT"
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/matryoshka
        key: matryoshka-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.fingerprint }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/integrations/action/build.sh" install "$RUNNER_TEMP/matryoshka"
    # Saved now, since a failed gate would otherwise cost the next run a build.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/matryoshka
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/integrations/action/check.sh"
      env:
        INPUT_MIN_LEVEL: ${{ inputs.min-level }}
        INPUT_BADGE: ${{ inputs.badge }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_INCLUDE_USER_HARNESS: ${{ inputs.include-user-harness }}
        INPUT_INCLUDE_SYSTEM_HARNESS: ${{ inputs.include-system-harness }}
        INPUT_GATES: ${{ inputs.gates }}
        INPUT_AUDIT: ${{ inputs.audit }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_BINARY: ${{ inputs.binary }}
    # A step of its own, so that the checks never see the token.
    - id: comment
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event_name == 'pull_request' && steps.check.outputs.level != '' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/integrations/action/comment.sh"
      env:
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_BINARY: ${{ inputs.binary }}
        COMMENT_TOKEN: ${{ github.token }}
