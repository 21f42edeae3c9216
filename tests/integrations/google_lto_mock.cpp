// Defines a function of Google Benchmark in the program's own LTO unit, as a static LTO build of the library does.
#include <benchmark/benchmark.h>

void benchmark::State::FinishKeepRunning() {}
