#!/usr/bin/env bash
# Times the way from a program's end to an SVG with inlined frames, beside gperftools and perf with flamegraph.pl.
source "$(dirname "$0")/../common.sh"

# The large program is many copies of the small one, each a compile unit with code of its own. All of them run.
build() {
    local copy
    copy_object subject.o "$1"
    for copy in $(seq "$1"); do
        echo "int copy$copy(int, const char**) asm(\"main.$copy\");" >>copies.hpp
        echo "copy$copy(2, arguments);" >>calls.hpp
    done
    g++ -x c++ - -x none copy*.o -fuse-ld=gold -o "$2" <<CODE
#include <chrono>
#include <fstream>
#include "copies.hpp"
int main() {
    const char* arguments[] = {"", "$((600 / $1))"};
#include "calls.hpp"
    std::ofstream("ended") << std::chrono::system_clock::now().time_since_epoch().count();
}
CODE
    rm copy*.o copies.hpp calls.hpp
}

# Prints the seconds from the program's end to the command's, and the peak MiB of the command's largest process.
measure() {
    cost bash -c "$1 && date +%s%N >drawn" 2>/dev/null | cut -d ' ' -f 2 >memory
    grep -q price_of out.svg || grep -q process_batch out.svg
    echo -n "$((($(cat drawn) - $(cat ended)) / 1000))e-6 $(cat memory) "
}

g++ -std=c++20 -O2 -g -c "$here/../../samples/unchanged.cpp" -o subject.o
echo '| Program | wick | Peer | Its time | Time, peer to wick | Memory, peer to wick |'
echo '|---|---|---|---|---|---|'
for copies in 1 "${COPIES:-70}"; do
    build "$copies" subject
    for _ in $(seq "${ROUNDS:-3}"); do
        measure "'$bin/wick' run -o out.svg -- ./subject"
        measure "CPUPROFILE=out.prof CPUPROFILE_FREQUENCY=99 LD_PRELOAD=libprofiler.so.0 ./subject &&
            google-pprof --collapsed subject out.prof | perl $flamegraph >out.svg"
        measure "perf record -N -e cpu-clock:u -F 99 --call-graph dwarf -o out.data ./subject &&
            perf script --inline -i out.data | '$bin/wick' convert | perl $flamegraph >out.svg"
        echo
    done >runs
    for peer in 'gperftools 3 4' 'perf 5 6'; do
        read -r name time memory <<<"$peer"
        echo "| $(($(stat -c %s subject) / 1000000)) MB | $(spread '$1' ' s'), $(median '$2' ' MiB') | $name | $(spread "\$$time" ' s') |" \
            "$(spread "\$$time / \$1" x) | $(spread "\$$memory / \$2" x) |"
    done
done
