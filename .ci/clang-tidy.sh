#!/usr/bin/env bash
# usage: .ci/clang-tidy.sh BUILD_DIRECTORY FILE, from the root of the checkout
# Runs clang-tidy on FILE, unless it has passed with the same clang-tidy, configuration, compile command and contents of
# every file that it includes. Paths in the checkout are relative in the cache, so all clones share it.
set -euo pipefail
build_directory=$1
file=$(realpath --relative-to=. "$2")

cache_directory=${XDG_CACHE_HOME:-$HOME/.cache}/wick/clang-tidy
commands=$(jq -r --arg file "$PWD/$file" '.[] | select(.file == $file) | .command' "$build_directory/compile_commands.json")
key=$({ echo "$file ${commands//"$PWD"/}"; stat -Lc '%s %Y' "$(command -v clang-tidy-22)"; cat .clang-tidy "$0"; } | sha256sum)
manifest=$cache_directory/${key%% *}
if sha256sum --check --status "$manifest" 2>/dev/null; then exit; fi

mkdir -p "$cache_directory"
work_directory=$(mktemp -d -p "$cache_directory")
trap 'rm -r "$work_directory"' EXIT
touch "$work_directory/start"
# These options append the path of each included file to `includes`.
clang-tidy-22 -p "$build_directory" --quiet "$file" \
    --extra-arg={-Xclang,-sys-header-deps,-Xclang,-header-include-file,-Xclang,"$work_directory/includes"}
echo "$file" >>"$work_directory/includes"
sort -u "$work_directory/includes" | xargs -d '\n' realpath --no-symlinks --relative-base=. >"$work_directory/inputs"

# A file that was saved during the run may not be what clang-tidy has read.
while read -r input; do
    [[ ! $input -nt $work_directory/start ]] || exit 0
done <"$work_directory/inputs"
xargs -d '\n' sha256sum <"$work_directory/inputs" >"$work_directory/manifest"
mv "$work_directory/manifest" "$manifest"
