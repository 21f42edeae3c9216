#!/usr/bin/env bash
# Times the naming of 5,000 random instructions, with inlined frames, beside addr2line, which gperftools' pprof and
# perf run for that job, and beside llvm-symbolizer where it is installed.
source "$(dirname "$0")/../common.sh"

pick_addresses() {
    local start size
    nm --defined-only --print-size subject.so | awk '$3 ~ /^[TtWw]$/' |
        shuf -r -n 5000 --random-source="$bin/bench_names" |
        while read -r start size _; do printf '%#x\n' $((0x$start + RANDOM % 0x$size)); done | sort
}

compare() {
    for _ in 1 2 3; do
        cost "$bin/bench_names" subject.so <addresses
        cost "$2" -aCfi -e subject.so <addresses
    done | paste - - >runs
    echo "| $1, $(($(stat -c %s subject.so) / 1000000)) MB | $(median '$1' ' ms'), $(median '$2' ' MiB') | $2 |" \
        "$(spread '$3 / $1' x) | $(median '$4 / $2' x) |"
}

echo '| Module | wick | Peer | CPU time, peer to wick | Memory, peer to wick |'
echo '|---|---|---|---|---|'
RANDOM=1
for compiler in g++ clang++-19; do
    "$compiler" -std=c++20 -O2 -g -fPIC -c "$here/subject.cpp" -o subject.o
    for copies in 1 "${COPIES:-120}"; do
        copy_object subject.o "$copies"
        g++ -shared -fuse-ld=gold copy*.o -o subject.so
        rm copy*.o
        pick_addresses >addresses
        for peer in addr2line llvm-symbolizer; do
            if command -v "$peer" >/dev/null; then compare "$compiler" "$peer"; fi
        done
    done
done
