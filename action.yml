name: policy-check
description: Check a repository against policies, and show the findings as annotations and in the job's summary.

inputs:
  path:
    description: The folder to check.
    default: .
  policy:
    description: Bundled names or policy files, one a line. By default, the project's own policies.
    default: ''
  base:
    description: A branch or commit. Only what the merge base with it does not have counts. Check out with fetch-depth 0.
    default: ''
  fail-on:
    description: The least serious finding that fails the step (error, warning, info or never).
    default: error
  sarif:
    description: A file to write SARIF to, for code scanning.
    default: ''
  artifact:
    description: A name under which to upload the export of the run.
    default: ''
  args:
    description: Further arguments, one a line, such as `--set=max_files=8`.
    default: ''

outputs:
  report:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.report }}
  export:
    description: The path of the run's export, for `policy-check audit import`. It holds no checked file.
    value: ${{ steps.check.outputs.export }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: '3.13'
        update-environment: false

    - name: Install policy-check
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/policy-check"
        "$PYTHON" -m venv "$venv"
        if [ -d "$venv/Scripts" ]; then bin="$venv/Scripts"; else bin="$venv/bin"; fi
        "$bin/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "POLICY_CHECK=$bin/policy-check" >> "$GITHUB_ENV"

    - id: check
      name: Check
      shell: bash
      # Inputs arrive as variables, so that none is ever read as a part of the script.
      env:
        TARGET: ${{ inputs.path }}
        POLICIES: ${{ inputs.policy }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF: ${{ inputs.sarif }}
        MORE_ARGS: ${{ inputs.args }}
      run: |
        out=$(mktemp -d "$RUNNER_TEMP/policy-check.XXXXXX")
        args=(--format github --fail-on "$FAIL_ON" --output "json=$out/report.json" --output "markdown=$out/summary.md")
        [ -z "$SARIF" ] || args+=(--output "github-sarif=$SARIF")
        [ -z "$BASE" ] || args+=("--base=$BASE")
        while read -r line; do [ -z "$line" ] || args+=(--policy "$line"); done <<< "$POLICIES"
        while read -r line; do [ -z "$line" ] || args+=("$line"); done <<< "$MORE_ARGS"
        # A bare name such as `test` would be taken for a command.
        [[ ! "$TARGET" =~ ^[a-z]+$ ]] || TARGET="./$TARGET"
        "$POLICY_CHECK" "${args[@]}" "$TARGET" && status=0 || status=$?
        if [ -f "$out/report.json" ]; then
          echo "report=$out/report.json" >> "$GITHUB_OUTPUT"
          # GitHub drops a summary of more than 1 MiB.
          head -c 1000000 "$out/summary.md" >> "$GITHUB_STEP_SUMMARY"
          run=$(sed -n '/^  "run": {/{n;s/.*"id": "\([0-9a-f]*\)".*/\1/p;}' "$out/report.json")
          # A run that was not recorded has no export, and keeps its verdict.
          if "$POLICY_CHECK" audit export "$out/run.zip" "$run" --no-content; then
            echo "export=$out/run.zip" >> "$GITHUB_OUTPUT"
          fi
        fi
        exit "$status"

    - if: ${{ !cancelled() && inputs.artifact != '' && steps.check.outputs.export != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.check.outputs.export }}
