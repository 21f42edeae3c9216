#include "sampler/off_cpu_splitter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wick::sampler {

void OffCpuSplitter::MeanDelay::add_delay(double delay, double switch_count) {
    // The mean follows a change of load within about 20 intervals.
    const double retention = switch_count > 0 ? 0.95 : 1;
    total = std::max(1.0, total * retention + delay);
    count = count * retention + switch_count;
}

// An interval with one kind of switch is exact and trains the mean of that kind. The means divide the mixed intervals.
double OffCpuSplitter::estimate_wakeup_share(double wakeup_count, double preemption_count) {
    const double wakeup_delay = wakeup_count * wakeups_.get_mean();
    const double total_delay = wakeup_delay + preemption_count * preemptions_.get_mean();
    // With no new switch, any delay follows the last one.
    if (total_delay > 0) last_wakeup_share_ = wakeup_delay / total_delay;
    return last_wakeup_share_;
}

OffCpuSplit OffCpuSplitter::split_interval(const SchedulerReading& reading) {
    const SchedulerReading previous = std::exchange(last_, reading);
    const bool has_run = reading.cpu_time != previous.cpu_time;
    const std::int64_t off_cpu = reading.time - previous.time - (reading.cpu_time - previous.cpu_time);
    const std::int64_t block_count = reading.voluntary_switches - previous.voluntary_switches;
    const std::int64_t preemption_count = reading.involuntary_switches - previous.involuntary_switches;
    const std::int64_t unobserved_count = std::max<std::int64_t>(0, block_count - (reading.is_runnable ? 0 : 1));

    OffCpuSplit split{.has_unobserved_wait = unobserved_count > 0};
    split.wakeup_count = unobserved_count + (has_run && !previous.is_runnable ? 1 : 0);

    const bool has_run_delay = reading.run_delay && previous.run_delay;
    const std::int64_t kernel_delay = has_run_delay ? *reading.run_delay - *previous.run_delay : 0;
    const std::int64_t ended_delay = std::max<std::int64_t>(0, kernel_delay - delay_counted_early_);
    std::int64_t delay = ended_delay;
    if (previous.is_runnable && reading.is_runnable && block_count == 0) {
        // It has never blocked. This also covers steal time, which is in none of the kernel's counters for a thread.
        delay = std::max<std::int64_t>(0, off_cpu);
        delay_counted_early_ = has_run ? std::max<std::int64_t>(0, delay - ended_delay) : delay_counted_early_ + delay;
    } else {
        // An earlier part of the delay was reported as blocked time, with the right stack.
        // A new thread's first reading also lacks the delay before its start.
        if (!previous.is_runnable || previous.run_delay == 0)
            delay = std::min(delay, std::max<std::int64_t>(0, off_cpu));
        delay_counted_early_ = 0;
    }

    const auto wakeups = static_cast<double>(split.wakeup_count), preemptions = static_cast<double>(preemption_count);
    const double wakeup_share = estimate_wakeup_share(wakeups, preemptions);
    // What exceeds the kernel's delay, in an interval in which the thread has run, came after the wake-up's delay.
    const std::int64_t divided_delay = has_run && has_run_delay ? std::min(delay, ended_delay) : delay;
    split.wakeup_delay = std::llround(wakeup_share * static_cast<double>(divided_delay));
    split.preemption_delay = delay - split.wakeup_delay;
    split.blocked = off_cpu - delay;
    wakeups_.add_delay(static_cast<double>(split.wakeup_delay), wakeups);
    preemptions_.add_delay(static_cast<double>(split.preemption_delay), preemptions);
    // The thread was on a processor at some point since its wake-up, so a wait that is still going on is a new one.
    if (has_run && !split.has_unobserved_wait) last_wakeup_share_ = 0;
    return split;
}

}  // namespace wick::sampler
