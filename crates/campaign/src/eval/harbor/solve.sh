#!/usr/bin/env bash
git apply --whitespace=nowarn "$(dirname "$0")/change.patch"
