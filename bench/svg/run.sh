#!/usr/bin/env bash
# Times folded text to SVG, end to end, beside flamegraph.pl. STACKS lists the sizes.
source "$(dirname "$0")/../common.sh"

echo '| Stacks | Flag | wick | flamegraph.pl | CPU time, script to wick | Memory, script to wick |'
echo '|---|---|---|---|---|---|'
for stacks in ${STACKS:-1500 15000 150000}; do
    "$bin/bench_make_input" folded "$stacks" >input
    for flag in '' --reverse; do
        for _ in 1 2 3; do
            cost "$bin/wick" convert input --format svg ${flag:+"$flag"}
            cost perl "$flamegraph" ${flag:+"$flag"} input
        done | paste - - >runs
        echo "| $stacks | $flag | $(median '$1' ' ms'), $(median '$2' ' MiB') |" \
            "$(median '$3' ' ms'), $(median '$4' ' MiB') | $(spread '$3 / $1' x) | $(median '$4 / $2' x) |"
    done
done
