// Divides the time that a thread was not running into blocked time and run-queue delay, and that delay by its cause.
// The kernel sums the delay and counts the context switches of each kind, but does not say which switch cost what.
#pragma once

#include <cstdint>
#include <optional>

namespace wick::sampler {

// A thread's cumulative counters at one moment. Times are in nanoseconds.
struct SchedulerReading {
    std::int64_t time = 0;
    std::int64_t cpu_time = 0;
    std::optional<std::int64_t> run_delay;  // Without a wait that has not ended. Unknown once the thread has ended.
    std::int64_t voluntary_switches = 0;
    std::int64_t involuntary_switches = 0;
    bool is_runnable = true;  // Running, or on a run queue.
};

// The three times add up to the elapsed time less the CPU time.
struct OffCpuSplit {
    std::int64_t blocked = 0;  // Negative where an earlier interval has counted run-queue delay as blocked time.
    std::int64_t wakeup_delay = 0;
    std::int64_t preemption_delay = 0;  // With the time that a hypervisor has taken from the running thread.
    std::int64_t wakeup_count = 0;
    bool has_unobserved_wait = false;  // The thread has blocked and woken between the two readings.
};

class OffCpuSplitter {
public:
    explicit OffCpuSplitter(const SchedulerReading& first) : last_(first) {}

    // Splits the interval from the last reading to `reading`.
    OffCpuSplit split_interval(const SchedulerReading& reading);

    // Leaves `duration` out of the current interval.
    void skip_time(std::int64_t duration) { last_.time += duration; }

    [[nodiscard]] const SchedulerReading& get_last_reading() const { return last_; }

private:
    // The recent mean delay of one kind of context switch.
    struct MeanDelay {
        double total = 100'000;
        double count = 1;

        [[nodiscard]] double get_mean() const { return total / count; }
        void add_delay(double delay, double switch_count);
    };

    double estimate_wakeup_share(double wakeup_count, double preemption_count);

    SchedulerReading last_;
    std::int64_t delay_counted_early_ = 0;  // Of a wait that has not ended, so the kernel is yet to add it.
    double last_wakeup_share_ = 0;
    MeanDelay wakeups_, preemptions_;
};

}  // namespace wick::sampler
