#!/usr/bin/env bash
# The share of a loaded server's CPU time that goes to wick at 99 Hz with push on, as perf sees it from outside, and
# memory over 10,000 rotations. The share holds wick's threads, its signal handler, and the kernel's work for both.
source "$(dirname "$0")/../common.sh"

first_line() {
    until [[ -s $1 ]]; do sleep 0.1; done
    head -n 1 "$1"
}

# Prints the samples of the server, of wick's threads, and of wick on the server's threads. It starts after the first
# upload, which reads the debug data once.
measure() {
    perf record -q -g -e cpu-clock -F 1999 -p "$1" -o perf.data -- sleep 30
    perf script -i perf.data -F comm,ip,sym,dso 2>/dev/null | awk -v RS= '
        { ++all }
        $1 == "wick" { ++threads; next }
        /libwick|libunwind|sigreturn|do_signal|posix_cpu_timer|posix_timer/ { ++handler }
        END { print all, threads + 0, handler + 0 }'
}

mkfifo sink.in server.in
"$bin/bench_continuous_server" sink <sink.in >sink.out &
exec {sink}>sink.in
WICK_PUSH=http://127.0.0.1:$(first_line sink.out) "$bin/bench_continuous_server" serve <server.in >server.out &
server=$!
exec {serving}>server.in
"$bin/bench_continuous_server" load "$(first_line server.out)" {sink}>&- {serving}>&- &
sleep 20
for _ in 1 2 3; do measure "$server"; done >runs
exec {serving}>&-
wait "$server"
exec {sink}>&-
wait

# shellcheck disable=SC2016
{
    echo "| Share of the server's CPU time, over $(tail -n 1 sink.out) uploads | |"
    echo '|---|---|'
    echo "| wick's threads | $(spread '100 * $2 / $1' %) |"
    echo "| Timers and the handler | $(spread '100 * $3 / $1' %) |"
    echo "| Both | $(spread '100 * ($2 + $3) / $1' %) |"
}
echo
"$bin/bench_continuous_churn"
