#!/usr/bin/env bash
# Times `perf script` text to folded text, beside `wc -l`. PERF_TEXT adds a file of your own, by its absolute path.
# Debian has no stackcollapse-perf.pl: set STACKCOLLAPSE to the absolute path of a copy to time that too.
source "$(dirname "$0")/../common.sh"

# compare LABEL FILE PEER...
compare() {
    local label=$1 file=$2 kilobytes
    shift 2
    kilobytes=$(($(stat -Lc %s "$file") / 1000))
    for _ in 1 2 3 4 5; do
        cost "$bin/wick" convert "$file" --format folded
        cost "$@" "$file"
    done | paste - - >runs
    echo "| $label | $(spread "$kilobytes / \$1" ' MB/s'), $(median '$2' ' MiB') | ${*##*/} |" \
        "$(median "$kilobytes / \$3" ' MB/s') | $(spread '$3 / $1' x) |"
}

rows() {
    compare "$@" wc -l
    [[ -z ${STACKCOLLAPSE:-} ]] || compare "$@" perl "$STACKCOLLAPSE"
}

echo '| Input | wick | Peer | The peer | CPU time, peer to wick |'
echo '|---|---|---|---|---|'
for megabytes in ${MEGABYTES:-10 100 1000}; do
    "$bin/bench_make_input" perf "$megabytes" >generated
    rows "Generated, $megabytes MB" generated
done
[[ -z ${PERF_TEXT:-} ]] || rows "${PERF_TEXT##*/}" "$PERF_TEXT"
