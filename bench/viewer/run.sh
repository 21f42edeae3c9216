#!/usr/bin/env bash
# Opens one profile in wick's viewer and in speedscope, and zooms in both. SAMPLES, STACKS and RUNS set the size.
source "$(dirname "$0")/../common.sh"

"$bin/viewer_bench_profile" "${SAMPLES:-1000000}" "${STACKS:-100000}" |
    "$bin/wick" convert -o bench.html -o bench.speedscope.json
node "$here/measure.js" "$PWD/bench.html" "$PWD/bench.speedscope.json" "${RUNS:-3}"
