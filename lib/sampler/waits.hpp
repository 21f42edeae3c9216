// The time that a thread spends off the processor. The collector looks at it from outside and sends it no signal.
#pragma once

#include <optional>
#include <vector>

#include "sampler/account.hpp"
#include "sampler/batch.hpp"
#include "sampler/off_cpu_splitter.hpp"
#include "sampler/run_queue_delays.hpp"

namespace wick::sampler {

class Waits {
public:
    // A thread that `is_new` has started during wall-clock sampling, and counts from its start. Others count from now.
    // `last_poll` is the time of the poll before the thread's first, or 0.
    Waits(Watched& thread, bool is_new, std::int64_t last_poll);

    // One poll. If the thread is blocked, that stands for the time since the last. `ends_round` forces a reading.
    void look(std::int64_t period, bool ends_round, capture::Memory::Copies& copies, Batch& batch);
    // Takes the thread's last reading, from its own record.
    void end_thread(const capture::ThreadEndRecord& record, std::int64_t period, Batch& batch);
    // Hands over a wait that has lasted for several polls, as one observation.
    void flush(Batch& batch);
    // Removes up to `duration` of the off-CPU time since the last poll, and returns how much.
    std::int64_t skip_stopped_time(std::int64_t duration);

    // Each round makes these calls in this order: the first for each of the thread's observations.
    void add_stack_source(const Observation& observation);
    void resolve_delay_stacks(Batch& batch);
    // Returns the run-queue delay for which the thread has had no stack so far.
    std::int64_t take_delay_without_stack();

    [[nodiscard]] std::int64_t looked_at() const { return looked_at_; }
    // How long it has been seen in its present wait.
    [[nodiscard]] std::int64_t still_for() const { return still_for_; }

    Account blocked;

private:
    bool walk_if_blocked(capture::Memory::Copies& copies);
    std::size_t append_current_wait(Batch& batch);
    [[nodiscard]] std::optional<SchedulerReading> read_scheduler() const;
    OffCpuSplit record_reading(const SchedulerReading& reading);
    void compute_transition_weights(const SchedulerReading& reading, std::int64_t gap, std::int64_t period,
                                    Observation* ended_wait);

    Watched& thread_;
    OffCpuSplitter splitter_;
    RunQueueDelays wakeup_delays_, preemption_delays_;
    Observation current_;
    std::vector<std::uint64_t> words_;
    bool is_blocked_ = false;
    std::int64_t still_for_ = 0;
    std::int64_t looked_at_, seen_cpu_;
};

}  // namespace wick::sampler
