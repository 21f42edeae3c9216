#include <benchmark/benchmark.h>

#include "work.hpp"

void BM_work(benchmark::State& state) {
    while (state.KeepRunning()) consumer_work();
}
BENCHMARK(BM_work);
