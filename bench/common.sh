# Sourced by each benchmark, whose argument is the build folder. It moves to a scratch folder.
# shellcheck shell=bash disable=SC2034 # The benchmarks use these variables.
set -euo pipefail
bin=$(realpath "${1:?usage: run.sh BUILD_DIR}")/bin
here=$(dirname "$(realpath "$0")")
flamegraph=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Prints a command's milliseconds of CPU time and its peak MiB.
cost() { "$bin/bench_cost" "$@"; }

# Prints the median of an awk expression over the lines of the file `runs`, a unit and the range: spread '$2 / $1' x
spread() {
    awk "{ print $1 }" runs | sort -g | awk -v unit="$2" '
        function short(number) { return sprintf(number < 1000 ? "%.3g" : "%.0f", number) }
        { value[NR] = short($1) }
        END { printf "%s%s (%s to %s)", value[int((NR + 1) / 2)], unit, value[1], value[NR] }'
}

median() { spread "$@" | sed 's/ (.*//'; }

# Writes copy1.o and so on, each a compile unit with code of its own: copy_object OBJECT COUNT
copy_object() {
    local copy
    for copy in $(seq "$2"); do
        nm --defined-only "$1" | awk -v copy="$copy" '$3 !~ /^\./ && !seen[$3]++ { print $3, $3 "." copy }' >renames
        objcopy --redefine-syms renames "$1" "copy$copy.o"
    done
}
