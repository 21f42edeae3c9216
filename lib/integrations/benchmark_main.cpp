#include <benchmark/benchmark.h>

#include <wick/benchmark.hpp>

// The framework's own main calls this since 1.9.3. Its function is a better match than the template, where it has one.
template <class... Arguments>
static void MaybeReenterWithoutASLR(Arguments...) {}

int main(int argc, char** argv) {
    using namespace benchmark;
    MaybeReenterWithoutASLR(argc, argv);
    return wick::run_benchmarks(argc, argv);
}
