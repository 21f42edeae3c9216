#!/usr/bin/env bash
# What sampling costs a running program, beside gperftools. Each figure is the median and the range of five runs.
source "$(dirname "$0")/../common.sh"

both() {
    for _ in 1 2 3 4 5; do
        echo "$("$bin/bench_sampling" wick "$@") $(CPUPROFILE_FREQUENCY=$1 "$bin/bench_sampling" gperftools "$@" 2>/dev/null)"
    done >runs
}

echo '| What | wick | Peer | Peer to wick |'
echo '|---|---|---|---|'
both 249 4
echo "| Median time in the handler, 249 Hz | $(spread '$1' ' µs') | $(spread '$3' ' µs') | $(spread '$3 / $1' x) |"
both 99 10
echo "| CPU time in handler and collector, 99 Hz | $(spread '$2' %) | $(spread '$4' %) | $(spread '$4 / $2' x) |"
for _ in 1 2 3 4 5; do echo "$("$bin/bench_off") $("$bin/bench_plain")"; done >runs
echo "| A thread's start and end, linked but off, beside no wick | $(spread '$1' ' µs') | $(spread '$2' ' µs') | $(spread '$2 / $1' x) |"
for _ in 1 2 3 4 5; do "$bin/bench_sampling" idle 99 10; done >runs
echo "| 1,000 idle threads on the wall clock, 99 Hz, of one core | $(spread '$2' %) | | |"
echo "| The same threads' first second | $(spread '$1' ' ms') | | |"
for rate in 99 5000; do
    read -r early half end < <("$bin/bench_sampling" memory "$rate" 40)
    echo "| Memory for 8 threads at $rate Hz, after 4, 20 and 40 s | $early, $half, $end MiB | | |"
done
