// The ways of linking Google Benchmark in which --wrap can fail to apply.
#include <benchmark/benchmark.h>

#include <filesystem>
#include <string>

#include "saved.hpp"

using namespace wick;
using namespace wick::test;

// Google Benchmark 1.10 added this accessor for the inline PauseTiming.
template <class State>
constexpr bool has_inline_pause_timing = requires(State state) { state.in_timed_section(); };

TEST_CASE("wick_exclude_from_lto makes --wrap apply to a static LTO library, built or imported") {
    const Scratch directory;
    if (shell(directory, "command -v g++").status != 0) SKIP_ALOUD("g++ is not installed");
    const Outcome outcome = shell(directory, "source_directory='" WICK_SOURCE_DIR R"(/tests/integrations/lto'
        set -e
        build_and_run() {
            cmake -S "$source_directory" -B build "$@" >&2
            cmake --build build >&2
            build/program
        }
        cmake -S "$source_directory" -B build -DCMAKE_CXX_COMPILER=g++ -DCMAKE_BUILD_TYPE=Release >&2
        cmake --build build --target framework >&2
        cp build/libframework.a .
        build_and_run -DEXCLUDE_FROM_LTO=ON
        build_and_run -DIMPORTED_ARCHIVE="$PWD/libframework.a")");
    INFO(outcome.err);
    CHECK(outcome.status == 0);
    CHECK(outcome.out == "wrapped framework\nwrapped framework\n");
}

TEST_CASE("a Google Benchmark in the program's LTO unit is reported before any benchmark runs") {
    const Scratch directory;
    if (!std::filesystem::exists(WICK_BUILD_DIR "/bin/google_lto")) {
        SKIP_ALOUD("the mock needs GCC and a shared Google Benchmark");
    }
    const Outcome outcome = shell(directory, "google_lto --wick_out=%n.svg");
    CHECK(outcome.status == 1);
    CHECK_HAS(outcome.err, "link-time optimization");
    CHECK_HAS(outcome.err, "-fno-lto");
    CHECK(outcome.out.empty());
}

TEST_CASE("wrapping the four State functions suffices before Google Benchmark 1.10, and is reported from then on") {
    const Scratch directory;
    const Outcome outcome = shell(directory, "google_four_wraps --wick_out=%n.pb.gz --benchmark_filter=run_loop/timed");
    INFO(outcome.err);
    if (has_inline_pause_timing<benchmark::State>) {
        CHECK(outcome.status == 1);
        CHECK_HAS(outcome.err, "linked without --wrap=_ZN9benchmark5State15PauseTimingImplEv");
        CHECK(outcome.out.empty());
    } else {
        REQUIRE(outcome.status == 0);
        check_timed(saved_in(directory).at("run_loop_timed_iterations_100"), "timed_work", 0.001);
    }
}
