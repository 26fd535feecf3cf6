#!/usr/bin/env bash
# Builds the action's own source: `fingerprint` prints its cache key, and `install DIR` builds it.
set -euo pipefail
cd "$(dirname "$0")/../.."

case $1 in
  fingerprint)
    # The runner unpacks an action without its history, so there is no commit to name.
    hash=$(find .cargo Cargo.lock Cargo.toml crates -type f | LC_ALL=C sort |
      git hash-object --no-filters --stdin-paths | git hash-object --stdin)
    echo "fingerprint=$hash"
    ;;
  install)
    toolchain=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' Cargo.toml)
    rustup toolchain install "$toolchain" --profile minimal --no-self-update
    cargo "+$toolchain" install --locked --path crates/cli --bin baba --root "$2"
    ;;
  *)
    echo "usage: build.sh fingerprint | install DIR" >&2
    exit 2
    ;;
esac
