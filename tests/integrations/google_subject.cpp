// Benchmarks whose timed work is known: a millisecond for each iteration, unless the name says otherwise.
#include <benchmark/benchmark.h>

#include <thread>

#include "timed_work.hpp"

namespace {

void run_loop(benchmark::State& state, void (*work)(double), double seconds) {
    set_up(0.05);
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        set_up(0.00037 * (1 + state.thread_index()));
        state.ResumeTiming();
        work(seconds);
    }
    set_up(0.02);
}

void BM_plain(benchmark::State& state) { run_loop(state, timed_work, 0.001); }
BENCHMARK(BM_plain)->MinTime(0.3)->MinWarmUpTime(0.05);

template <class T>
void BM_sort(benchmark::State& state) {
    run_loop(state, timed_work, 0.001 * static_cast<double>(state.range(0)) / 8);
}
BENCHMARK(BM_sort<int>)->Arg(8)->Arg(16)->Threads(2)->MinTime(0.2);

BENCHMARK_CAPTURE(run_loop, timed, timed_work, 0.001)->Iterations(100);
BENCHMARK_CAPTURE(run_loop, other, other_work, 0.001)->Iterations(100);

void BM_pool(benchmark::State& state) {
    while (state.KeepRunning()) std::thread(timed_work, 0.1).join();
}
BENCHMARK(BM_pool)->Iterations(2);

void BM_fails(benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
        other_work(0.05);
        state.SkipWithError("it gave up");
        break;
    }
}
BENCHMARK(BM_fails);
BENCHMARK(BM_plain)->Name("BM_fails_not")->Iterations(100);

}  // namespace
