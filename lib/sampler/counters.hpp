// One thread's perf events. Their descriptors are the collector's, so only it may open, read or close them.
//
// Perf events send a real-time signal, which queues. If the queue is full, the kernel sends SIGIO instead, and that
// kills the process. So a sampling event has a signal limit, at which the kernel disables it, and the collector
// replaces it before then. A second event only counts: unlike the first, it is never disabled or throttled.
#pragma once

#include <array>
#include <climits>
#include <map>
#include <utility>

#include "os/perf.hpp"
#include "sampler/account.hpp"
#include "sampler/sink.hpp"
#include "sampler/slot.hpp"

namespace wick::sampler {

// What the profiles ask of one source.
struct CounterPlan {
    os::PerfEvent event;
    int rate = 0;  // 0 if none wants it.
};
using CounterPlans = std::array<CounterPlan, capture::source_count>;

// The kernel's limits, which all counters of the process share.
struct CounterLimits {
    // Reads `max_rate` again, at most once in 100 ms.
    void refresh_max_rate();

    int max_rate = INT_MAX;
    std::int64_t max_rate_read_time = 0;
    std::int64_t event_counter_count = 0;
    std::int64_t reserved_signal_count = 0;  // The sum of the signal limits.
};

class Counter {
public:
    Counter(Slot& slot, const Thread& thread, capture::Source source, CounterLimits& limits);
    Counter(const Counter&) = delete;
    Counter& operator=(const Counter&) = delete;
    ~Counter();

    // Returns 0 or an errno value.
    int open(const CounterPlan& plan, Random& random);

    // Adds the events since the last call to `account`, or to the unsampled events.
    void measure();
    // Whether signals are queueing up, because the thread blocks them.
    bool check_signal_backlog();
    // Stops sampling until the next `adapt`.
    void suspend();
    // Replaces the sampling event if it is suspended, nears its signal limit or has a period that no longer gives the
    // rate. `cpu` is the thread's CPU time. Returns 0 or an errno value.
    int adapt(const CounterPlan& plan, std::int64_t cpu, Random& random);

    // The events since the last call that no sample stands for, by cause.
    std::map<Gap, double> take_unsampled_events() { return std::exchange(unsampled_events_, {}); }

    [[nodiscard]] const os::PerfEvent& event() const { return event_; }
    [[nodiscard]] double period() const { return static_cast<double>(period_); }
    // What a sample's weight is multiplied by: above 1 while the counters are multiplexed.
    [[nodiscard]] double scale() const { return sample_scale_; }
    // The same for the total count, and 0 if the event got no hardware counter.
    [[nodiscard]] double count_scale() const { return count_scale_; }
    // Events for each CPU second, once the thread has run long enough to tell.
    [[nodiscard]] double measured_rate() const { return measured_rate_; }

    Account account;

private:
    [[nodiscard]] bool is_clock() const { return source_ == capture::fine_clock; }
    [[nodiscard]] std::int64_t get_overflow_count() const;
    [[nodiscard]] bool is_near_signal_limit() const;
    [[nodiscard]] std::int64_t get_signal_share() const;
    double measure_total();
    double measure_sampled();
    int replace_sampler(std::int64_t period);
    void publish_sampler();
    void schedule_wakeup();

    Slot& slot_;
    std::uint32_t serial_;
    pid_t tid_;
    capture::Source source_;
    CounterLimits& limits_;
    os::PerfEvent event_;
    int rate_ = 0;

    os::PerfCounter total_counter_;  // Not open for the clock, since the thread's CPU clock gives its total.
    os::PerfCount total_count_;
    double count_scale_ = 1;
    double event_count_ = 0;
    double recent_event_count_ = 0;  // Decays exponentially with CPU time.
    double measured_rate_ = 0;

    os::PerfCounter sampler_;
    os::PerfCount sampler_count_;
    double sample_scale_ = 1;
    std::int64_t period_ = 0;
    std::int64_t requested_period_ = 0;  // Less than `period_` if the processor rejected it.
    std::int64_t signal_limit_ = 0;
    double missed_event_count_ = 0;  // Counted in total but not by `sampler_`, and not yet reported.
    std::map<Gap, double> unsampled_events_;

    std::int64_t queued_signal_count_ = 0;  // An estimate.
    std::uint32_t handled_signal_count_ = 0;
    bool is_suspended_ = false;

    int settled_rate_ = 0;
    std::int64_t first_cpu_ = -1;
};

}  // namespace wick::sampler
