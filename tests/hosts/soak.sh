#!/usr/bin/env bash
# Runs every case in every mode, over and over, and prints the figures. It fails if any run does.
set -euo pipefail
if (($# < 1 || $# > 2)) || [[ ! ${2:-20} =~ ^[0-9]+$ ]]; then
    echo "usage: soak.sh BUILD_DIR [MINUTES]" >&2
    exit 2
fi
build=$(realpath "$1")
end=$((SECONDS + ${2:-20} * 60))
log=$(mktemp)
trap 'rm -f "$log"' EXIT

cases() {
    local program
    while read -r program; do
        "$build/bin/$program" list | sed "s/^/$program /; s/ *\$//"
    done <"$build/tests/hosts/programs.txt"
}

# The first round is always whole. Cases run side by side, so that each also meets a busy machine.
judge_until() {
    local words
    mapfile -t all < <(cases)
    for ((round = 0; round == 0 || SECONDS < end; round++)); do
        while read -ra words; do
            ((round == 0 || SECONDS < end)) || break
            "$build/bin/hosts_judge" "$1" "${words[@]}" || (($? == 1)) || echo "FAIL ${words[1]} judge 0 0 it died"
        done < <(printf '%s\n' "${all[@]}" | shuf)
    done
}

{
    judge_until 0.25 &
    judge_until 1
    wait $!
} | tee "$log" | { grep --line-buffered -v '^pass' >&2 || true; }

awk -v minutes=$((SECONDS / 60)) '
    $1 != "pass" && $1 != "FAIL" { next }
    !($2 in seen) { seen[$2]; names++ }
    !($3 in runs) { modes[++count] = $3 }
    { runs[$3]++; samples[$3] += $4; failures[$3] += $1 == "FAIL"; failed += $1 == "FAIL" }
    END {
        printf "%d cases in %d minutes\n\n| Mode | Runs | Samples | Failures |\n|---|--:|--:|--:|\n", names, minutes
        for (i = 1; i <= count; i++) printf "| %s | %d | %d | %d |\n", modes[i], runs[modes[i]], samples[modes[i]], failures[modes[i]]
        exit failed > 0 || count == 0
    }' "$log"
