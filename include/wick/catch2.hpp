#pragma once

// Profiles for Catch2 2 and 3. Include it after Catch2's headers. With WICK_BENCHMARK_OUTPUT=PATTERN it saves a profile
// of each benchmark in the files that include it, and with WICK_TEST_OUTPUT=PATTERN one of each test case.

#if defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED)
#define WICK_CATCH_VERSION 2
#elif defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#define WICK_CATCH_VERSION 3
#elif __has_include(<catch2/catch_version_macros.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#define WICK_CATCH_VERSION 3
#else
#error "include Catch2's header before <wick/catch2.hpp>"
#endif

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <wick/background.hpp>
#include <wick/benchmark_files.hpp>
#include <wick/profile.hpp>

/// For wick's own use.
namespace wick::catch2 {

/// The files that an environment variable asks for, if it is set. Throws `Error` for a bad pattern.
inline std::optional<BenchmarkFiles> files_by(const char* variable) {
    const std::optional<std::string> pattern = setting(variable);
    return pattern ? std::optional(BenchmarkFiles(variable, {*pattern})) : std::nullopt;
}

/// The profile of the benchmark that is running, if it has one.
inline Profile* running = nullptr;

/// Catch2's usual clock, under a name for which wick can define how a measurement starts and ends.
struct Clock : std::chrono::steady_clock {};

}  // namespace wick::catch2

// Version 2 declares listeners only in the file with its main, or where CATCH_CONFIG_EXTERNAL_INTERFACES is defined.
#if WICK_CATCH_VERSION == 3 || defined(CATCH_CONFIG_EXTERNAL_INTERFACES)
namespace wick::catch2 {

#if WICK_CATCH_VERSION == 3
using Listener = Catch::EventListenerBase;
#else
using Listener = Catch::TestEventListenerBase;
#endif

/// Profiles each test case, with all its sections.
class TestProfiler : public Listener {
public:
    using Listener::Listener;

    /// Opens the profile.
    void testCaseStarting(const Catch::TestCaseInfo& test) override {
        Listener::testCaseStarting(test);
        options_.name = test.name;
        if (files_) profile_.emplace(options_);
    }

    /// Saves it.
    void testCaseEnded(const Catch::TestCaseStats& stats) override {
        if (profile_ && !has_crashed_) files_->save(std::exchange(profile_, std::nullopt)->stop(), options_.name, 0);
        Listener::testCaseEnded(stats);
    }

#ifdef INTERNAL_CATCH_BENCHMARK
    /// Says why a benchmark that was asked for gets no profile.
    void benchmarkStarting(const Catch::BenchmarkInfo& benchmark) override {
        if (running != nullptr || !setting("WICK_BENCHMARK_OUTPUT")) return;
        notify(benchmark.name + " has no profile: include <wick/catch2.hpp> in its file, after Catch2's headers");
    }
#endif

    /// Catch2 ends a test that has crashed from inside its signal handler, where nothing can be saved.
    auto assertionEnded(const Catch::AssertionStats& stats)
        -> decltype(std::declval<Listener&>().assertionEnded(stats)) override {
        if (stats.assertionResult.getResultType() == Catch::ResultWas::FatalErrorCondition) has_crashed_ = true;
        return Listener::assertionEnded(stats);
    }

private:
    std::optional<BenchmarkFiles> files_ = files_by("WICK_TEST_OUTPUT");
    Options options_ = files_ ? benchmark_options() : Options();
    std::optional<Profile> profile_;
    bool has_crashed_ = false;
};

/// One for the program, however many files include this header.
#if WICK_CATCH_VERSION == 3
inline const Catch::ListenerRegistrar<TestProfiler> registrar("wick");
#else
inline const Catch::ListenerRegistrar<TestProfiler> registrar;
#endif

}  // namespace wick::catch2
#endif

#ifdef INTERNAL_CATCH_BENCHMARK
/// The profile runs exactly while Catch2 measures.
template <>
struct Catch::Benchmark::Detail::ChronometerModel<wick::catch2::Clock> final : ChronometerConcept {
    void start() override {
        usual.start();
        wick::catch2::running->resume();
    }
    void finish() override {
        wick::catch2::running->pause();
        usual.finish();
    }
    [[nodiscard]] auto elapsed() const { return usual.elapsed(); }

    ChronometerModel<std::chrono::steady_clock> usual;
};

namespace wick::catch2 {

/// Stands in for Catch2's class of this name in its macros.
class Benchmark {
public:
    /// Takes the name that the macro was given.
    explicit Benchmark(std::string name) : name_(std::move(name)) {}

    Benchmark(const Benchmark&) = delete;             ///< It cannot be copied.
    Benchmark& operator=(const Benchmark&) = delete;  ///< It cannot be copied.
    ~Benchmark() { running = nullptr; }               ///< Also after an exception.

    /// The macros declare it in an `if`.
    explicit operator bool() const { return true; }

    /// Runs the benchmark.
    template <class Body>
    Benchmark& operator=(Body body) {
        std::optional<BenchmarkFiles>& files = files_of_benchmarks();
        if (!files || is_skipped()) {
            Catch::Benchmark::Benchmark(std::move(name_)) = std::move(body);
            return *this;
        }
        Options options = benchmark_options();
        options.name = Catch::getResultCapture().getCurrentTestName() + "/" + name_;
        options.paused = true;
        Profile profile(options);
        running = &profile;
        std::uint64_t iterations = 0;
        bool is_unfinished = false;
        Catch::Benchmark::Benchmark(std::move(name_), [&](Catch::Benchmark::Chronometer meter) {
            iterations += static_cast<std::uint64_t>(meter.runs());
            is_unfinished = true;
            if constexpr (std::is_invocable_v<Body&, Catch::Benchmark::Chronometer>) {
                body(meter);
            } else {
                meter.measure(body);
            }
            is_unfinished = false;
        }).template run<Clock>();
        // Version 2 goes on after a body that throws.
        if (is_unfinished) return *this;
        // Catch2 reaches the body by two long paths, which would split it in two.
        Filter harness;
        harness.hide = {"^(main$|Catch::|\\[libCatch2|wick::catch2::|std::generate_n$)"};
        files->save(profile.stop().filtered(harness), options.name, iterations);
        return *this;
    }

private:
    static std::optional<BenchmarkFiles>& files_of_benchmarks() {
        static std::optional<BenchmarkFiles> files = files_by("WICK_BENCHMARK_OUTPUT");
        return files;
    }

    // Catch2 has --skip-benchmarks from 3.0.1 on.
    static bool is_skipped() {
#if WICK_CATCH_VERSION == 3
        return Catch::getCurrentContext().getConfig()->skipBenchmarks();
#else
        return false;
#endif
    }

    std::string name_;
};

}  // namespace wick::catch2

#undef INTERNAL_CATCH_BENCHMARK
#undef INTERNAL_CATCH_BENCHMARK_ADVANCED
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared here.
#define INTERNAL_CATCH_BENCHMARK(variable, name, index) \
    if (::wick::catch2::Benchmark variable{name}) variable = [&](int index)
#define INTERNAL_CATCH_BENCHMARK_ADVANCED(variable, name) \
    if (::wick::catch2::Benchmark variable{name}) variable = [&]
// NOLINTEND(bugprone-macro-parentheses)
#endif
