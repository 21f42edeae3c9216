// Profiles each run of a Google Benchmark's timed loop. The linker's --wrap routes the loop's calls of `State` here.
#pragma once

#include <cstdint>
#include <vector>

#include <wick/options.hpp>
#include <wick/recording.hpp>

namespace wick::integrations {

// One call of a benchmark's function, on all of its threads.
struct LoopRun {
    std::vector<Recording> threads;
    std::int64_t iterations = 0;
};

// Until this is called, the wrappers only pass the calls on.
void profile_timed_loops(const Options& options);

// The runs since the last call, in their order. Throws `Error` if one of them could not be profiled.
std::vector<LoopRun> take_loop_runs();

}  // namespace wick::integrations
