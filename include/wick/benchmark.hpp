#pragma once

// For Google Benchmark, with the CMake target wick::benchmark. <wick/wick.hpp> does not include it.

#include <wick/benchmark_files.hpp>

namespace benchmark {
class BenchmarkReporter;
}

namespace wick {

/// What a `main` of your own can choose.
struct BenchmarkSetup {
    benchmark::BenchmarkReporter* display = nullptr;  ///< As for `benchmark::RunSpecifiedBenchmarks`.
    benchmark::BenchmarkReporter* file = nullptr;     ///< As for `benchmark::RunSpecifiedBenchmarks`.
    Drawing drawing = {};                             ///< For the pictures.
    bool own_arguments = false;  ///< Lets pass the arguments that begin with neither `--benchmark_` nor `--wick_`.
};

/// Does all that `BENCHMARK_MAIN()` does, and with `--wick_out=PATTERN` saves a profile of each benchmark's timed loop.
/// Returns the exit status: 1 for a bad flag, or if a profile could not be taken or saved.
int run_benchmarks(int argc, char** argv, const BenchmarkSetup& setup = {});

}  // namespace wick
