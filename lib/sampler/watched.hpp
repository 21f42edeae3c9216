// What the collector knows of a thread for as long as it is sampled.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "sampler/account.hpp"
#include "sampler/counters.hpp"
#include "sampler/sink.hpp"
#include "sampler/tick_aliasing.hpp"
#include "sampler/waits.hpp"

namespace wick::sampler {

// A thread's state in the `GapDetector`. Times are in nanoseconds.
struct UnsampledTime {
    std::int64_t cpu = 0;  // Since the last sample or gap.
    std::int64_t cpu_before_discovery = 0;
    std::int64_t delivered_blocked_cpu = 0;  // Since the thread blocked the signal.
    std::int64_t undelivered_blocked_cpu = 0;
    int timer_error = 0;

    std::int64_t off_cpu_time = 0;  // Up to `measured_at`, and not yet delivered.
    std::int64_t measured_at = 0;
    std::optional<std::int64_t> run_delay;
};

struct Watched {
    Thread info;
    Slot* slot = nullptr;  // Null once the thread has ended, or is sampled no more.
    std::int64_t start_time = 0;
    std::int64_t start_cpu = 0;
    std::int64_t end_time = never;
    bool reported_end = false;  // By a record of its own, which gave `final_cpu`.
    std::int64_t final_cpu = 0;
    int rounds_gone = 0;

    std::int64_t grain = 0;         // Of its tick timer.
    std::int64_t measured_cpu = 0;  // Its clock at the last reading.
    UnsampledTime unsampled;
    bool blocks_signal = false;
    bool has_own_account = false;
    Account account;

    bool sampled_this_round = false;
    double cpu_weight_this_round = 0;
    bool name_is_stale = false;
    std::int64_t named_at = 0;

    TickAliasingDetector aliasing_detector;
    bool is_aliased = false;

    unsigned plan_version = 0;
    CounterPlans plans;
    std::array<std::unique_ptr<Counter>, capture::source_count> counters;
    std::unique_ptr<Waits> waits;
};

}  // namespace wick::sampler
