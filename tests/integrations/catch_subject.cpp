// Benchmarks whose timed work is known: a millisecond for each iteration.
#include <cstdlib>
#include <stdexcept>

#include "support/catch.hpp"

#include <wick/catch2.hpp>

#include "timed_work.hpp"

TEST_CASE("timed") {
    set_up(0.1);
    BENCHMARK("plain") { timed_work(0.001); };
    BENCHMARK("indexed", index) { return other_work(0.001), index; };
    BENCHMARK_ADVANCED("advanced")(Catch::Benchmark::Chronometer meter) {
        set_up(0.0013);
        meter.measure([] { timed_work(0.001); });
    };
}

TEST_CASE("sections") {
    SECTION("first") { timed_work(0.2); }
    SECTION("second") { other_work(0.2); }
}

TEST_CASE("throws", "[.]") {
    BENCHMARK("early") { throw std::runtime_error("it gave up"); };
}

TEST_CASE("crash", "[.]") { std::abort(); }
