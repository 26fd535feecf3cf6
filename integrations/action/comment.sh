#!/usr/bin/env bash
# The step of action.yml that keeps one comment on a pull request, with the score against its base.
# Needs bash 3.2, curl, git and jq. A failure is a warning, since a fork's token may not write.
set -euo pipefail

baba=${INPUT_BINARY:-$RUNNER_TEMP/matryoshka/bin/baba}
work=$(mktemp -d "$RUNNER_TEMP/comment.XXXXXX")
token=$COMMENT_TOKEN
unset COMMENT_TOKEN

# The runner obeys lines that start with `::`, and a message may quote any input or file name.
pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$pause"
exec 2>&1
finish() {
  local code=$?
  if [[ -d $work/base ]]; then git worktree remove --force "$work/base" || true; fi
  rm -rf "$work"
  echo "::$pause::"
  if ((code)); then
    echo "::warning::The score was not commented. That needs 'pull-requests: write', which a fork does not get."
  fi
  exit 0
}
trap finish EXIT

# The token goes through stdin, where no other process sees it.
api() {
  curl --silent --show-error --fail --max-time 60 --config - \
    --header 'Accept: application/vnd.github+json' --header 'Content-Type: application/json' \
    "${@:2}" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1" <<< "header = \"Authorization: Bearer $token\""
}

# Exit 1 is only a verdict on the level.
scan() {
  if [[ $INPUT_CONFIG ]]; then set -- "$@" "--config=$INPUT_CONFIG"; fi
  "$baba" scan --quiet --json "$@" || (($? == 1))
}

CDPATH='' cd -- "${INPUT_WORKING_DIRECTORY:-.}/"
number=$(jq --exit-status '.pull_request.number | numbers' "$GITHUB_EVENT_PATH")
base=$(jq --exit-status --raw-output '.pull_request.base.sha | select(test("^[0-9a-f]+$"))' "$GITHUB_EVENT_PATH")
folder=$(git rev-parse --show-prefix)

git cat-file -e "$base" 2> /dev/null || git fetch --quiet --no-tags --depth=1 origin "$base"
git worktree add --quiet --detach "$work/base" "$base"
# The pull request may be the one that adds the project.
mkdir -p "$work/base/$folder"
scan "$work/base/$folder" > "$work/base.json"
scan "--diff=$work/base.json" "--md=$work/report.md" > /dev/null

# Each project of a repository has its own comment.
marker="<!-- baba score $(git hash-object --stdin <<< "$folder") -->"
{
  echo "$marker"
  awk '/^## / { is_left_out = $0 != "## Since the baseline" } !is_left_out' "$work/report.md"
} | jq --raw-input --slurp '{body: .}' > "$work/comment.json"

method=POST path=issues/$number/comments page=0
while [[ $method == POST ]]; do
  page=$((page + 1))
  api "$path?per_page=100&page=$page" > "$work/page.json"
  ours=$(jq --arg marker "$marker" \
    'first(.[] | select(.user.type == "Bot" and (.body | startswith($marker))) | .id)' "$work/page.json")
  if [[ $ours ]]; then method=PATCH path=issues/comments/$ours; fi
  if (($(jq length "$work/page.json") < 100)); then break; fi
done
api "$path" --request "$method" --data-binary "@$work/comment.json" > /dev/null
