#include <benchmark/benchmark.h>

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <new>

#include <wick/benchmark.hpp>

#include "timed_work.hpp"

// It is defined from 1.8.5 on.
namespace benchmark {
class ProfilerManager;
}

namespace {

std::atomic<std::int64_t> allocations;

struct AllocationCounter : benchmark::MemoryManager {
    // None is marked `override`, since the last is virtual only before 1.8.
    // NOLINTBEGIN(modernize-use-override)
    void Start() { allocations = 0; }
    void Stop(Result& result) { result.num_allocs = allocations; }
    void Stop(Result* result) { Stop(*result); }
    // NOLINTEND(modernize-use-override)
};

bool is_profiler_running = false;

template <class Manager>
struct MockProfiler : Manager {
    void AfterSetupStart() override { is_profiler_running = true; }
    void BeforeTeardownStop() override {
        is_profiler_running = false;
        std::cerr << "profiler stopped\n";
    }
};

template <class Manager = benchmark::ProfilerManager>
void register_mock_profiler() {
    if constexpr (requires { sizeof(Manager); }) {
        static MockProfiler<Manager> profiler;
        RegisterProfilerManager(&profiler);
    } else {
        std::cerr << "ProfilerManager is undefined\n";
    }
}

// Older versions limit the profiler's run to 16 iterations. With 16 here, the count cannot tell the runs apart.
void BM_profiler(benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) (is_profiler_running ? other_work : timed_work)(0.005);
}
BENCHMARK(BM_profiler)->Iterations(16);

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
    ++allocations;
    return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size) {
    if (void* memory = operator new(size, std::nothrow)) return memory;
    throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

int main(int argc, char** argv) {
    benchmark::AddCustomContext("shop", "north");
    AllocationCounter counter;
    benchmark::RegisterMemoryManager(&counter);
    if (std::getenv("MOCK_PROFILER") != nullptr) register_mock_profiler();
    benchmark::JSONReporter json;
    return wick::run_benchmarks(argc, argv,
                                {.display = &json, .drawing = {.subtitle = "North"}, .own_arguments = true});
}
