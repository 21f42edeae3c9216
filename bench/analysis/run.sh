#!/usr/bin/env bash
# Times `wick top` and `wick diff` beside Go's pprof, on files that wick wrote and on files that pprof wrote.
source "$(dirname "$0")/../common.sh"
pprof=$(go tool -n pprof)

# compare LABEL 'WICK ARGUMENTS' 'PPROF ARGUMENTS'
compare() {
    local ours theirs
    read -ra ours <<<"$2"
    read -ra theirs <<<"$3"
    for _ in 1 2 3; do
        cost "$bin/wick" "${ours[@]}"
        cost "$pprof" -symbolize=none -top -nodecount=25 "${theirs[@]}"
    done 2>/dev/null | paste - - >runs
    echo "| $1 | $(median '$1' ' ms') | $(median '$3' ' ms') | $(spread '$3 / $1' x) |"
}

echo '| Job | Samples | Written by | wick | go tool pprof | CPU time, pprof to wick |'
echo '|---|---|---|---|---|---|'
for samples in ${SAMPLES:-200 20000 200000}; do
    for run in 1 2; do
        "$bin/bench_large_profile" "$samples" "$run" "wick$run.pb.gz"
        "$pprof" -symbolize=none -proto "wick$run.pb.gz" >"pprof$run.pb.gz"
    done
    for writer in wick pprof; do
        compare "top | $samples | $writer" "top ${writer}1.pb.gz" "${writer}1.pb.gz"
        compare "diff | $samples | $writer" "diff ${writer}1.pb.gz ${writer}2.pb.gz" \
            "-diff_base=${writer}1.pb.gz ${writer}2.pb.gz"
    done
done
