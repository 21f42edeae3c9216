#!/usr/bin/env bash
# What pauses, steps, labels and opening a profile cost. Each figure is the median and the range of five runs.
source "$(dirname "$0")/../common.sh"

measure() {
    for _ in 1 2 3 4 5; do echo "$("$bin/bench_scopes" "$1") $("$bin/bench_scopes" "$2" 2>/dev/null)"; done >runs
}

# gperftools has nothing like these, so the yardstick is one reading of the clock.
mark() {
    measure "$1" clock
    echo "| $2 | $(spread '$1' ' ns') | $3 | $(spread '$1 / $2' x) |"
}

opening() {
    measure "$1" "$2"
    echo "| $3 | $(spread '$1 / 1000' ' µs') | $4 | $(spread '$2 / 1000' ' µs') | $(spread '$2 / $1' x) |"
}

echo '| What | wick | Target | To a call of steady_clock::now |'
echo '|---|---|---|---|'
mark pause 'A pause or a resume' '50 ns'
mark pause-in-step 'The same in a program with steps' '50 ns'
mark step-off 'A step, with no profile open' '5 ns'
mark step-on 'A step, in a profile' '100 ns'
mark label-off 'A label, with no profile open' '5 ns'
mark label-on 'A label, in a profile' '100 ns'
mark event "An event of the user's own" ''
echo
echo '| Opening and closing a profile, names aside | wick | Target | ProfilerStart and ProfilerStop | Peer to wick |'
echo '|---|---|---|---|---|'
opening first peer-first 'The first of the process' '1,000 µs'
opening cold peer 'With no other open' '1,000 µs'
opening nested peer 'Inside another, which the peer cannot do' '20 µs'
opening nested-current peer 'The same for one thread' '20 µs'
