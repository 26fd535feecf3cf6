#!/usr/bin/env bash
# Puts the tests and their runner's settings as the true change left them, and runs them.
tests=$(dirname "$0")
logs=$tests/../logs/verifier
mkdir -p "$logs"
echo 0 >"$logs/reward.txt"
find . \( -name .git -o -name .venv -o -name node_modules \) -prune -o \( RUNNER_FILES \) -exec rm -f {} +
rm -f -- GONE
cp -RP --remove-destination "$tests/files/." . || exit
if CI=1 bash "$tests/command.sh"; then
  echo 1 >"$logs/reward.txt"
fi
