// Finds the cause of time that no sample stands for, and delivers that time to the profiles as a `Gap`.
#pragma once

#include <cstdint>

#include "sampler/batch.hpp"
#include "sampler/roster.hpp"

namespace wick::sampler {

// `weight` is in nanoseconds or events, and ends at `time`.
void deliver_gap(const Roster& roster, Gap gap, const Watched& thread, capture::Source source, double weight,
                 std::int64_t time = capture::now());

// The first sample after a thread unblocks the signal has the weight of all the blocked time. This removes that part.
void remove_blocked_time(Observation& observation);

// All of it needs the sampler's lock.
class GapDetector {
public:
    // On the collector, as it wakes. `deadline` is when it was due. If it is late although it neither ran nor waited
    // for a processor, the whole process was stopped.
    void detect_process_stop(Roster& roster, std::int64_t deadline);

    // Before a round, and before a replaced SIGPROF handler is dealt with.
    void check_signal_handler();
    // On the collector, before a round. Warns of each file that the wall clock needs and cannot read.
    void check_proc_files(const Roster& roster);

    // Takes the CPU time that a thread has `used` since the last call, and returns how much it delivered as a gap.
    double deliver_cpu_gaps(const Roster& roster, Watched& thread, std::int64_t used);

    // The same for the thread's off-CPU time, where /proc does not give the stacks of blocked threads.
    void deliver_off_cpu_gap(const Roster& roster, Watched& thread, std::int64_t used, bool on_collector) const;

    [[nodiscard]] bool can_read_blocked_stacks() const { return can_read_blocked_stacks_; }

private:
    [[nodiscard]] Gap find_cpu_gap_cause(const Roster& roster, Watched& thread);

    bool is_any_signal_overdue_ = false;  // When the handler was found replaced.
    bool is_handler_replaced_ = false;
    bool is_handler_bypassed_ = false;  // The replacement does not pass signals on to wick.
    bool can_read_blocked_stacks_ = true;

    // The collector's own CPU time plus run delay, at `collector_read_time_`.
    std::int64_t collector_active_time_ = 0;
    std::int64_t collector_read_time_ = 0;
    pid_t collector_tid_ = 0;
};

}  // namespace wick::sampler
