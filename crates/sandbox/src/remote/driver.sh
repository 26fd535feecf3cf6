#!/bin/sh
# The remote machine's side of a sandbox. Beside this file are:
#   work   the files, in a clone that commands may do with as they like
#   sync   our own git folder for the same files
#   jobs   what the host uploads for job N (N.command, N.patch, N.input), and a folder N
set -eu
base=${0%/*} action=$1 job=${0%/*}/jobs/$2
work=$base/work

plain_git() {
  env HOME="$base" XDG_CONFIG_HOME="$base" GIT_CONFIG_NOSYSTEM=1 git "$@"
}

sync_git() {
  plain_git -C "$work" --git-dir="$base/sync" --work-tree="$work" -c core.quotePath=true "$@"
}

# The host repeats a request whose answer was lost. Only the first does the work, in a session that
# a broken connection does not end. All of them wait for it, and give the same answer.
once() {
  if mkdir "$job" 2>/dev/null; then
    setsid sh "$0" record "$@" </dev/null >"$job/log" 2>&1 || true
  fi
  [ -d "$job" ]
  until [ -s "$job/status" ] || [ ! -d "$job" ]; do sleep 0.1; done
  tail -c 1000 "$job/log"
  exit "$(cat "$job/status")"
}

record() {
  number=$1 step=$2 status=0
  shift 2
  sh "$0" "$step" "$number" "$@" || status=$?
  echo "$status" >"$job/status"
}

unpack() {
  plain_git clone --quiet --bare "$base/bundle" "$base/sync"
  plain_git clone --quiet --no-checkout "$base/sync" "$work"
  plain_git -C "$work" remote remove origin
  for folder in "$base/sync/info" "$work/.git/info"; do
    mkdir -p "$folder"
    cp "$base/attributes" "$base/exclude" "$folder"
  done
  sync_git read-tree --reset -u HEAD
  plain_git -C "$work" reset --quiet
  rm "$base/bundle"
}

# Makes the files those of a tree with the host's patch. That undoes what the host has refused.
receive() {
  (
    export GIT_INDEX_FILE="$job/index"
    sync_git read-tree "$1"
    if [ -e "$job.patch" ]; then sync_git apply --cached --whitespace=nowarn "$job.patch"; fi
    sync_git write-tree >"$job/before"
  )
  sync_git read-tree --reset -u "$(cat "$job/before")"
}

# Keeps both ends of a stream and counts it all, so that no output fills the disk.
keep() {
  mkfifo "$1.counted"
  wc -c <"$1.counted" >"$1.total" &
  tee "$1.counted" | { dd bs=1 count="$kept" 2>/dev/null; tail -c "$kept"; } >"$1.kept"
  wait
  : >"$1.closed"
}

# Ends all that is in the command's session.
end_session() {
  [ -s "$job/session" ] || return 0
  session=$(cat "$job/session")
  kill -s KILL -- "-$session" 2>/dev/null || true
  # A shell with job control, or `timeout`, starts groups of its own.
  for stat in /proc/[0-9]*/stat; do
    { read -r line <"$stat"; } 2>/dev/null || continue
    # shellcheck disable=SC2086 # The fields after the name: state, parent, group, session.
    set -- ${line##*) }
    if [ "${4-}" = "$session" ]; then kill -s KILL -- "-$3" 2>/dev/null || true; fi
  done
}

# The first process of that session. Either it sees the mark of `stop`, or `stop` sees its id.
enter() {
  echo $$ >"$job/session"
  [ ! -e "$job.stopped" ] || exit 137
  cd "$work"
  exec sh "$job.command"
}

stop() {
  : >"$job.stopped"
  [ -e "$job/ended" ] || end_session
}

perform() {
  for stream in output errors; do
    mkfifo "$job/$stream" "$job/$stream.relayed"
    cat "$job/$stream" >"$job/$stream.relayed" &
    relays="${relays-} $!"
    keep "$job/$stream" <"$job/$stream.relayed" &
  done
  input=/dev/null code=0
  if [ -e "$job.input" ]; then input=$job.input; fi
  (exec setsid sh "$0" enter "$1" <"$input" >"$job/output" 2>"$job/errors") || code=$?
  end_session
  : >"$job/ended"
  # A process that has left the session may hold the pipes open for ever.
  tries=0
  until [ -e "$job/output.closed" ] && [ -e "$job/errors.closed" ]; do
    tries=$((tries + 1))
    # shellcheck disable=SC2086
    if [ "$tries" = 100 ]; then kill $relays 2>/dev/null || true; break; fi
    sleep 0.02
  done
  wait
}

# Git enters a repository inside ours only if the index has something there.
stage() {
  mkdir -p "$work"
  entry=$(printf '100644 %s\t' "$(sync_git hash-object -w --stdin </dev/null)")
  for _ in 1 2 3 4 5 6 7 8; do
    sync_git ls-files --others --exclude-standard |
      sed -n "s|^\(.*/\)\(\"\{0,1\}\)\$|$entry\1.baba-placeholder\2|p" >"$job/inner"
    [ -s "$job/inner" ] || break
    sync_git update-index --index-info <"$job/inner"
  done
  # With 1, some file could not be read.
  sync_git add --all --ignore-errors || [ $? = 1 ]
}

# The result is a line with the status and both streams' sizes, what is kept of each, and the patch.
run() {
  kept=$3 most=$4
  rm -f "$base"/jobs/*/result "$base/sync/index.lock"
  mkdir -p "$work"
  receive "$2"
  perform "$1"
  stage
  cd "$job"
  after=$(sync_git write-tree)
  { sync_git diff-tree -p --text --full-index "$(cat before)" "$after" && : >whole; } |
    head -c "$((most + 1))" >changes
  [ -e whole ] || [ "$(wc -c <changes)" -gt "$most" ]
  {
    echo "$code $(cat output.total) $(cat errors.total)"
    cat output.kept errors.kept changes
  } >result
  rm -f changes index output* errors* "$job.patch" "$job.input"
}

shift
case $action in
  once) once "$@" ;;
  record) record "$@" ;;
  unpack) unpack ;;
  run) run "$@" ;;
  enter) enter ;;
  stop) stop ;;
esac
