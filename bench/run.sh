#!/usr/bin/env bash
# Runs every benchmark, or those that are named, and prints their tables as Markdown.
set -euo pipefail
build=${1:?usage: run.sh BUILD_DIR [NAME...]}
shift
here=$(dirname "$0")
(($#)) || mapfile -t names < <(find "$here" -mindepth 2 -maxdepth 2 -name run.sh -printf '%h\n' | sort | xargs -n 1 basename)
for name in "${names[@]}" "$@"; do
    printf '\n## %s\n\n' "$name"
    "$here/$name/run.sh" "$build"
done
