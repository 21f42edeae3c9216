#!/usr/bin/env bash
# Holds each profiler's shares and total against the kernel's clocks. LENGTH is the CPU seconds of each run.
source "$(dirname "$0")/../common.sh"

# Each leaves the truth in `truth`, prints folded stacks, and sets the seconds that a count stands for.
with_wick() {
    "$bin/wick" run --rate "$rate" -o out.folded -- "$@" >truth 2>/dev/null
    cat out.folded
    unit=$(awk "BEGIN { print 1 / $rate }")
}

with_gperftools() {
    CPUPROFILE=out.prof CPUPROFILE_FREQUENCY=$rate LD_PRELOAD=libprofiler.so.0 "$@" >truth 2>/dev/null
    google-pprof --collapsed "$1" out.prof 2>/dev/null
    unit=$(awk "BEGIN { print 1 / $rate }")
}

# In user mode alone, which is what an ordinary user gets. Its stacks come from copies of the top of the stack.
with_perf() {
    perf record -q -N -e cpu-clock:u -F "$rate" --call-graph dwarf,1024 -o out.data -- "$@" >truth
    perf script -i out.data 2>/dev/null | "$bin/wick" convert 2>/dev/null
    unit=1e-9
}

# The largest error of a part's share in points, and the profile's total as a share of the process's CPU time.
judge() {
    awk -v unit="$unit" '
        NR == 1 { for (part = 1; part <= 3; ++part) { truth[part] = $part; parts += $part }; used = $4; next }
        /^#/ { next }
        { total += $NF }
        match($0, /part_[abc]/) { seen[index("abc", substr($0, RSTART + 5, 1))] += $NF; found += $NF }
        END {
            for (part = 1; part <= 3; ++part) {
                error = 100 * ((found ? seen[part] / found : 0) - truth[part] / parts)
                if (error * error > worst * worst) worst = error < 0 ? -error : error
            }
            printf " %.1f, %.0f%% |", worst, 100 * total * unit / used
        }' truth stacks
}

echo '| Workload | Rate | wick | gperftools | perf |'
echo '|---|---|---|---|---|'
mapfile -t workloads < <("$bin/bench_accuracy")
for rate in 99 1000; do
    for workload in "${workloads[@]}"; do
        printf '| %s | %s |' "$workload" "$rate"
        for profiler in with_wick with_gperftools with_perf; do
            "$profiler" "$bin/bench_accuracy" "$workload" "$rate" "${LENGTH:-8}" >stacks
            judge
        done
        echo
    done
done
