// What the tests of accuracy share.
#pragma once

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <string>

#include <wick/wick.hpp>

namespace wick::test {

// A correct profiler strays this many standard deviations once in 150,000 checks.
constexpr double deviations = 4.5;

// For a share that was estimated from this many independent samples.
inline double margin_of(double share, double samples) {
    return deviations * std::sqrt(share * (1 - share) / samples) + 1 / samples;
}

inline double seconds(std::chrono::nanoseconds time) { return std::chrono::duration<double>(time).count(); }

// The amount under functions that match `pattern`.
inline double under(const Recording& recording, const std::string& pattern) {
    return recording.filtered({.focus = {pattern}}).total();
}

inline double tick_rate() {
    timespec tick{};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return 1e9 / static_cast<double>(tick.tv_nsec);
}

// Asks the kernel itself, so that a fault in wick cannot make a test skip.
inline bool can_count(std::uint32_t type, std::uint64_t config) {
    perf_event_attr attributes{.type = type, .size = sizeof attributes, .config = config};
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    const auto event = static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0));
    return event >= 0 && close(event) == 0;
}

inline bool has_perf_events() { return can_count(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK); }

}  // namespace wick::test
