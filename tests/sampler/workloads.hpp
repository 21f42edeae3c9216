// Work whose true shares are known. Each splits its time between the functions `part_a`, `part_b` and `part_c`, and
// measures them by the threads' own CPU clocks.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace wick::test {

// CPU seconds of each part.
using Truth = std::array<double, 3>;

struct Workload {
    std::string_view name;
    Truth (*run)(double cpu_seconds, int rate);
    // Its samples are independent only a tick apart: ticks sample the kernel, and a timer drifts through a period.
    bool is_coarse = false;
};

std::span<const Workload> workloads();

// Wakes a quarter of a tick after each tick, and computes for `seconds` in all in part_a and part_b.
Truth run_in_step_with_tick(double seconds, double tick_rate);

double thread_seconds();
double process_seconds();

// Computes for this much of the calling thread's CPU time.
void spin(double seconds);

}  // namespace wick::test
