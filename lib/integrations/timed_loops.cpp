#include "timed_loops.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include <wick/profile.hpp>

// It is defined from 1.8.5 on.
namespace benchmark {
class ProfilerManager;
}

namespace wick::integrations {
namespace {

std::optional<Options> loop_options;
thread_local std::optional<Profile> loop_profile;

std::mutex mutex;  // It guards these two.
std::vector<LoopRun> runs;
std::exception_ptr failure;

// An exception would end the process on a benchmark's thread.
template <class Work>
void keeping_failure(Work work) {
    try {
        work();
    } catch (const std::exception&) {
        const std::lock_guard lock(mutex);
        failure = std::current_exception();
    }
}

// The threads meet in the framework's calls, so all have opened before any closes.
void open_loop(const benchmark::State& state) {
    if (state.thread_index() == 0) {
        const std::lock_guard lock(mutex);
        runs.emplace_back();
    }
    Options options = *loop_options;
    // Each of several threads pauses by itself. A single one may hand its work to others.
    options.threads = state.threads() > 1 ? Threads::current : Threads::all;
    options.paused = true;
    options.name = "benchmark";
    loop_profile.emplace(options);
}

void close_loop(const benchmark::State& state) {
    const Recording recording = std::exchange(loop_profile, std::nullopt)->stop();
    if (state.error_occurred()) return;
    const std::lock_guard lock(mutex);
    // The first thread may have given up before its loop.
    if (runs.empty()) return;
    runs.back().threads.push_back(recording);
    runs.back().iterations += state.iterations();
}

// A run that counts allocations is not timed, and a profile would add to its count.
struct UnprofiledMemoryRuns : benchmark::MemoryManager {
    MemoryManager* real = nullptr;
    bool is_counting = false;

    // None is marked `override`, since the last is virtual only before 1.8.
    // NOLINTBEGIN(modernize-use-override)
    void Start() {
        is_counting = true;
        real->Start();
    }
    void Stop(Result& result) {
        real->Stop(result);
        is_counting = false;
    }
    void Stop(Result* result) { Stop(*result); }
    // NOLINTEND(modernize-use-override)
};

// A manager may be registered before `main`.
UnprofiledMemoryRuns& memory_runs() {
    static UnprofiledMemoryRuns one;
    return one;
}

// Set by a `ProfilerManager`'s callback: inside `StartKeepRunning`, or in 1.8.5 before the benchmark's function.
thread_local bool is_profiler_manager_run = false;

// Detects the untimed run that a `ProfilerManager` adds. As a template, it compiles only where `Manager` is defined.
// No member is marked `override`, since those with a `State` are virtual only from 1.10 on.
template <class Manager>
struct ProfilerManagerProxy : Manager {
    Manager* real = nullptr;

    // NOLINTBEGIN(modernize-use-override)
    void AfterSetupStart() {
        discard_profile();
        real->AfterSetupStart();
    }
    void AfterSetupStartWithState(const benchmark::State& state) {
        discard_profile();
        if constexpr (requires { real->AfterSetupStartWithState(state); }) real->AfterSetupStartWithState(state);
    }
    void BeforeTeardownStop() {
        is_profiler_manager_run = false;
        real->BeforeTeardownStop();
    }
    void BeforeTeardownStopWithState(const benchmark::State& state) {
        if constexpr (requires { real->BeforeTeardownStopWithState(state); }) real->BeforeTeardownStopWithState(state);
    }
    // NOLINTEND(modernize-use-override)

    // Runs before the manager starts its own profiler, which must not measure wick.
    static void discard_profile() {
        is_profiler_manager_run = true;
        loop_profile.reset();
    }
};

template <class Manager>
Manager* get_profiler_manager_proxy(Manager* manager) {
    if constexpr (requires { manager->AfterSetupStart(); }) {
        if (manager != nullptr) {
            static ProfilerManagerProxy<Manager> proxy;
            proxy.real = manager;
            return &proxy;
        }
    }
    return manager;
}

using StateFunction = void(benchmark::State*);

// The framework's calls read clocks, which is slow, so the profiled interval lies inside the timed one.
void pause_timing(StateFunction* real_function, benchmark::State* state) {
    if (loop_profile) loop_profile->pause();
    real_function(state);
}

void resume_timing(StateFunction* real_function, benchmark::State* state) {
    real_function(state);
    if (loop_profile) loop_profile->resume();
}

void start_loop(StateFunction* real_function, benchmark::State* state) {
    const bool is_profiled = loop_options && !memory_runs().is_counting && !is_profiler_manager_run;
    if (is_profiled) keeping_failure([&] { open_loop(*state); });
    resume_timing(real_function, state);
    // The flag is cleared here, since a loop that exits with `break` never calls `BeforeTeardownStop`.
    if (std::exchange(is_profiler_manager_run, false) && is_profiled) {
        const std::lock_guard lock(mutex);
        if (!runs.empty()) runs.pop_back();
    }
}

void finish_loop(StateFunction* real_function, benchmark::State* state) {
    pause_timing(real_function, state);
    if (loop_profile) keeping_failure([&] { close_loop(*state); });
}

}  // namespace

// Wraps the `State` member function `symbol` with `handler`. The reference is weak, since no version of the framework
// has all these symbols.
#define WICK_DEFINE_WRAPPER(symbol, handler)               \
    [[gnu::weak]] void __real_##symbol(benchmark::State*); \
    [[gnu::used]] void __wrap_##symbol(benchmark::State* state) { handler(__real_##symbol, state); }

#pragma GCC visibility push(default)
extern "C" {

WICK_DEFINE_WRAPPER(_ZN9benchmark5State16StartKeepRunningEv, start_loop)
WICK_DEFINE_WRAPPER(_ZN9benchmark5State17FinishKeepRunningEv, finish_loop)
WICK_DEFINE_WRAPPER(_ZN9benchmark5State11PauseTimingEv, pause_timing)
WICK_DEFINE_WRAPPER(_ZN9benchmark5State12ResumeTimingEv, resume_timing)
// From 1.10 on, PauseTiming and ResumeTiming are always inlined, and call these.
WICK_DEFINE_WRAPPER(_ZN9benchmark5State15PauseTimingImplEv, pause_timing)
WICK_DEFINE_WRAPPER(_ZN9benchmark5State16ResumeTimingImplEv, resume_timing)

// Only a program that registers a manager needs to wrap these.
[[gnu::weak]] void __real__ZN9benchmark21RegisterMemoryManagerEPNS_13MemoryManagerE(benchmark::MemoryManager*);
[[gnu::weak]] void __real__ZN9benchmark23RegisterProfilerManagerEPNS_15ProfilerManagerE(benchmark::ProfilerManager*);

[[gnu::used]] void __wrap__ZN9benchmark21RegisterMemoryManagerEPNS_13MemoryManagerE(benchmark::MemoryManager* manager) {
    memory_runs().real = manager;
    __real__ZN9benchmark21RegisterMemoryManagerEPNS_13MemoryManagerE(manager != nullptr ? &memory_runs() : nullptr);
}

[[gnu::used]] void __wrap__ZN9benchmark23RegisterProfilerManagerEPNS_15ProfilerManagerE(
    benchmark::ProfilerManager* manager) {
    __real__ZN9benchmark23RegisterProfilerManagerEPNS_15ProfilerManagerE(get_profiler_manager_proxy(manager));
}
}
#pragma GCC visibility pop

void profile_timed_loops(const Options& options) { loop_options = options; }

std::vector<LoopRun> take_loop_runs() {
    // A loop that is left by `break` never finishes.
    loop_profile.reset();
    const std::lock_guard lock(mutex);
    std::vector<LoopRun> taken = std::exchange(runs, {});
    if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
    return taken;
}

}  // namespace wick::integrations
