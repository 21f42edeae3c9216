#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string_view>

#include <wick/benchmark.hpp>
#include <wick/error.hpp>
#include <wick/terminal.hpp>

#include "timed_loops.hpp"
#include "wrap_check.hpp"

namespace benchmark {
extern bool FLAGS_benchmark_enable_random_interleaving;
}

namespace wick {
namespace {

using integrations::LoopRun;
using Report = benchmark::BenchmarkReporter::Run;

constexpr const char* usage =
    "          [--wick_out=<pattern with %n, such as %n.svg>]...\n"
    "          [--wick_rate=<hz>]\n"
    "          [--wick_clock={cpu|wall}]\n";

// The first thread has these callers and the others do not, which would split a benchmark in two.
constexpr const char* harness =
    R"(^(main$|wick::run_benchmarks$|wick::\(anonymous namespace\)::run$|\[libbenchmark|benchmark::RunSpecified|)"
    R"(benchmark::internal::(BenchmarkRunner|BenchmarkInstance|\(anonymous namespace\))::))";

struct Flags {
    std::vector<std::filesystem::path> patterns;
    Options options = benchmark_options();
    std::vector<char*> others;

    Flags(int argc, char** argv) {
        for (int index = 0; index < argc; ++index) {
            if (!read(argv[index])) others.push_back(argv[index]);
        }
    }

private:
    bool read(std::string_view argument) {
        // The framework prints its own flags, and exits.
        if (argument == "--help") std::atexit([] { std::cout << usage; });
        if (!argument.starts_with("--wick_")) return false;
        const std::string_view flag = argument.substr(0, argument.find('='));
        const std::string_view value = argument.substr(std::min(flag.size() + 1, argument.size()));
        if (flag != "--wick_out" && flag != "--wick_rate" && flag != "--wick_clock") {
            throw Error("unknown flag " + std::string(flag) + ": there are --wick_out, --wick_rate and --wick_clock");
        }
        if (value.empty()) throw Error(std::string(flag) + " needs an = and its value, with no space");
        if (flag == "--wick_out") patterns.emplace_back(value);
        if (flag == "--wick_rate") options.rate = parse_rate(flag, value);
        if (flag == "--wick_clock") options.clock = parse_clock(flag, value);
        return true;
    }
};

void complain(const std::string& message) { std::cerr << "wick: " << printable(message) << '\n'; }

// The framework's name for it changed in 1.8.
bool was_skipped(const auto& report) {
    if constexpr (requires { report.skipped; }) {
        return report.skipped != 0;
    } else {
        return report.error_occurred;
    }
}

// The runs that the report counts, and not those that warmed up or tried out a count.
std::vector<LoopRun> reported_runs(std::vector<LoopRun> runs, const Report& report) {
    const std::int64_t iterations =
        report.run_type == Report::RT_Iteration ? report.iterations : runs.back().iterations;
    std::erase_if(runs, [&](const LoopRun& run) { return run.threads.empty() || run.iterations != iterations; });
    // A run does not know its benchmark's name. Among shuffled ones, only that just before the report is sure.
    const std::int64_t count = benchmark::FLAGS_benchmark_enable_random_interleaving ? 1 : report.repetitions;
    runs.erase(runs.begin(), runs.end() - std::min(count, std::ssize(runs)));
    return runs;
}

// Passes all on to the real reporter, and learns from it which benchmark has just run.
class SavingReporter : public benchmark::BenchmarkReporter {
public:
    SavingReporter(BenchmarkReporter& real, BenchmarkFiles files) : real_(real), files_(std::move(files)) {
        SetOutputStream(&real.GetOutputStream());
        SetErrorStream(&real.GetErrorStream());
    }

    bool has_failed = false;

private:
    // None is marked `override`, since `ReportRunsConfig` is virtual only from 1.8 on, and `List` from 1.10.
    // NOLINTBEGIN(modernize-use-override)
    void ReportRunsConfig(double min_time, bool has_iterations, benchmark::IterationCount iterations) {
        [&](auto& real) {
            if constexpr (requires { real.ReportRunsConfig(min_time, has_iterations, iterations); }) {
                real.ReportRunsConfig(min_time, has_iterations, iterations);
            }
        }(real_);
    }
    void List(const std::vector<benchmark::internal::BenchmarkInstance>& benchmarks) {
        [&](auto& real) {
            if constexpr (requires { real.List(benchmarks); }) real.List(benchmarks);
        }(real_);
    }
    bool ReportContext(const Context& context) { return real_.ReportContext(context); }
    void Finalize() { real_.Finalize(); }
    void ReportRuns(const std::vector<Report>& reports) {
        real_.ReportRuns(reports);
        try {
            if (!reports.empty()) save(reports.front());
        } catch (const std::exception& error) {
            complain(reports.front().run_name.str() + " has no profile: " + error.what());
            has_failed = true;
        }
    }
    // NOLINTEND(modernize-use-override)

    void save(const Report& report) {
        const std::vector<LoopRun> runs = integrations::take_loop_runs();
        if (was_skipped(report)) return;
        // Means and the like come in a second call, unless they are all that is shown.
        if (runs.empty() && report.run_type == Report::RT_Aggregate) return;
        if (runs.empty()) {
            throw Error(
                "its loop was not seen, since --wrap did not apply to it. Link the shared library that defines it with "
                "wick::benchmark, and compile a static Google Benchmark with -fno-lto");
        }

        std::vector<Recording> parts;
        std::uint64_t iterations = 0;
        for (const LoopRun& run : reported_runs(runs, report)) {
            parts.insert(parts.end(), run.threads.begin(), run.threads.end());
            iterations += static_cast<std::uint64_t>(run.iterations);
        }
        if (parts.empty()) throw Error("none of its runs has the reported number of iterations");
        has_failed |= !files_.save(merge(parts).filtered({.hide = {harness}}), report.run_name.str(), iterations);
    }

    BenchmarkReporter& real_;
    BenchmarkFiles files_;
};

int run(int argc, char** argv, const BenchmarkSetup& setup) {
    Flags flags(argc, argv);
    int count = static_cast<int>(flags.others.size());
    flags.others.push_back(nullptr);
    benchmark::Initialize(&count, flags.others.data());
    flags.others.resize(static_cast<std::size_t>(count));
    if (setup.own_arguments && count > 0) {
        const auto is_own = [](std::string_view argument) { return !argument.starts_with("--benchmark_"); };
        flags.others.erase(std::remove_if(flags.others.begin() + 1, flags.others.end(), is_own), flags.others.end());
    }
    if (benchmark::ReportUnrecognizedArguments(static_cast<int>(flags.others.size()), flags.others.data())) return 1;

    // A pointer to a static reporter, or from 1.10 on a `unique_ptr`, which has to outlive `saving`.
    decltype(benchmark::CreateDefaultDisplayReporter()) default_reporter = nullptr;
    std::optional<SavingReporter> saving;
    if (!flags.patterns.empty()) {
        if (setup.display == nullptr) default_reporter = benchmark::CreateDefaultDisplayReporter();
        saving.emplace(setup.display != nullptr ? *setup.display : *default_reporter,
                       BenchmarkFiles("--wick_out", flags.patterns, setup.drawing));
        integrations::check_wrappers();
        integrations::profile_timed_loops(flags.options);
    }
    benchmark::RunSpecifiedBenchmarks(saving ? &*saving : setup.display, setup.file);
    benchmark::Shutdown();
    return saving && saving->has_failed ? 1 : 0;
}

}  // namespace

int run_benchmarks(int argc, char** argv, const BenchmarkSetup& setup) {
    try {
        return run(argc, argv, setup);
    } catch (const Error& error) {
        complain(error.what());
        return 1;
    }
}

}  // namespace wick
