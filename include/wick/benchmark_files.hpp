#pragma once

// What the integrations with benchmark frameworks are made of, for a harness of your own.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <wick/export.hpp>
#include <wick/options.hpp>
#include <wick/recording.hpp>

namespace wick {

/// `options_from_environment()`, but at 999 Hz unless `WICK_RATE` is set, since a benchmark is short.
[[nodiscard]] WICK_API Options benchmark_options();

/// `recording` as that of the benchmark `name`, whose loop ran `iterations` times in it. Tables then give the time for
/// each iteration, and `diff` compares by it.
[[nodiscard]] WICK_API Recording as_benchmark(const Recording& recording, const std::string& name,
                                              std::uint64_t iterations);

/// Saves the profiles of a suite of benchmarks or tests, each to files of its own.
class WICK_API BenchmarkFiles {
public:
    /// Throws `Error`, which calls them `option`, for a pattern that has no `%n` or that cannot be written.
    BenchmarkFiles(const std::string& option, std::vector<std::filesystem::path> patterns, Drawing drawing = {});

    /// Saves by each pattern, as `as_benchmark` makes it. A name that comes again gets a number. Returns false after
    /// a failure, which it tells on standard error, so that the rest of the suite can run.
    bool save(const Recording& recording, const std::string& name, std::uint64_t iterations);

private:
    std::vector<std::filesystem::path> patterns_;
    Drawing drawing_;
    std::map<std::string, int> uses_;
};

}  // namespace wick
