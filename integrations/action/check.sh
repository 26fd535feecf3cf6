#!/usr/bin/env bash
# The step of action.yml that scores the project and runs the gates. Needs bash 3.2 and jq.
# Every check runs, and the exit code is the worst of theirs.
set -euo pipefail

baba=${INPUT_BINARY:-$RUNNER_TEMP/matryoshka/bin/baba}
work=$(mktemp -d "$RUNNER_TEMP/check.XXXXXX")
worst=0

# The runner obeys lines that start with `::`, and a message may quote any input or file name.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
exec 2>&1
: > "$work/annotations"
trap 'echo "::$token::"; cat "$work/annotations"; rm -r "$work"' EXIT

refuse() {
  echo "error: $1"
  exit 2
}

is_on() {
  case $2 in
    true) return 0 ;;
    false) return 1 ;;
    *) refuse "$1 must be true or false, not '$2'" ;;
  esac
}

judge() {
  local code=0
  "$baba" "$@" || code=$?
  if ((code > worst)); then worst=$code; fi
}

score() {
  local report=${INPUT_REPORT:-$work/report.md}
  local flags=(--quiet --json "--min-level=${INPUT_MIN_LEVEL:-0}" "--md=$report")
  if [[ $INPUT_BADGE ]]; then flags+=("--badge=$INPUT_BADGE"); fi
  if [[ $INPUT_GATE ]]; then flags+=("--gate=$INPUT_GATE"); fi
  if [[ $INPUT_CONFIG ]]; then flags+=("--config=$INPUT_CONFIG"); fi
  if is_on include-user-harness "$INPUT_INCLUDE_USER_HARNESS"; then flags+=(--scope=user); fi
  if is_on include-system-harness "$INPUT_INCLUDE_SYSTEM_HARNESS"; then flags+=(--scope=system); fi
  judge scan "${flags[@]}" > "$work/scan.json"

  # A provisional score is given to no later step.
  jq --raw-output '
    (select(.verdicts.maturity.status == "complete")
      | "level=\(.level.index)", "level-name=\(.level.name)", "percent=\(.score.percent)"),
    (select(.verdicts.effective.status == "complete") | .effective
      | "effective-level=\(.level.index)", "effective-percent=\(.score.percent)")
  ' "$work/scan.json" > "$work/outputs"
  cat "$work/outputs" >> "$GITHUB_OUTPUT"
  if grep -q '^level=' "$work/outputs"; then cat < "$report" >> "$GITHUB_STEP_SUMMARY"; fi
}

# Runs a command that has findings, for its annotations and then for its SARIF.
collect() {
  local name=$1
  shift
  if [[ $INPUT_SINCE ]]; then set -- "$@" "--since=$INPUT_SINCE"; fi
  judge "$@" --format=github "--output=$work/$name.github"
  [[ -f $work/$name.github ]] || return 0
  cat "$work/$name.github" >> "$work/annotations"
  # Its messages would repeat the first run's.
  if [[ $INPUT_SARIF ]]; then judge "$@" --format=sarif "--output=$work/$name.sarif" 2> /dev/null; fi
}

# Code scanning takes one run of a tool in each upload, and rejects a run of over 25,000 results.
write_sarif() {
  local logs=("$work"/*.sarif)
  [[ -f ${logs[0]} ]] || return 0
  [[ ! -L $INPUT_SARIF ]] || refuse "$INPUT_SARIF is a link; give sarif another path"
  jq --slurp '
    [.[].runs[]] as $runs
    | .[0]
    | .runs[0].tool.driver.rules = ([$runs[].tool.driver.rules[]] | unique_by(.id))
    | .runs[0].invocations = [$runs[].invocations[]]
    | .runs[0].results = ([$runs[].results[]] | sort_by(.level != "error"))[:25000]
  ' "${logs[@]}" > "$INPUT_SARIF" || refuse "cannot write $INPUT_SARIF; does its folder exist?"
}

command -v jq > /dev/null || refuse "jq is not on PATH; install it in an earlier step"
is_on comment "$INPUT_COMMENT" || true
if [[ $INPUT_SARIF && ! $INPUT_GATES ]] && ! is_on audit "$INPUT_AUDIT"; then
  refuse "sarif holds the findings of the gates and the audit; set gates or audit too"
fi
# The slash keeps `-` from meaning the previous folder.
CDPATH='' cd -- "${INPUT_WORKING_DIRECTORY:-.}/" || refuse "working-directory is not a folder"
command -v -- "$baba" > /dev/null || refuse "$baba is not a program; give binary an absolute path"

score
case $INPUT_GATES in
  '') ;;
  all) collect gates wrap --strict --dry-run --include-tests ;;
  *) collect gates wrap --strict --dry-run --include-tests "--gates=${INPUT_GATES// /}" ;;
esac
if is_on audit "$INPUT_AUDIT"; then collect audit agents audit; fi
if [[ $INPUT_SARIF ]]; then write_sarif; fi
exit "$worst"
