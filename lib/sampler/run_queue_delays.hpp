// The kernel gives no stack for a thread on a run queue. After a wake-up, the thread is still in the call that blocked,
// and after a preemption it is where it ran. So each delay takes the stack of the last sample of that kind before it.
#pragma once

#include <optional>
#include <vector>

#include "sampler/batch.hpp"

namespace wick::sampler {

// One thread's delays with one of the two causes.
class RunQueueDelays {
public:
    void add_delay(std::int64_t end_time, std::int64_t duration);

    // Offers a sample of this round, in time order, as the source of a stack.
    void add_stack_source(const Observation& observation) { sources_.push_back(observation); }

    // Ends a round: appends a runnable observation to `batch` for each delay. Without any stack, the delays stay.
    void resolve_stacks(Batch& batch);

    // Removes the delays that have no stack, and returns their sum.
    std::int64_t take_unresolved_duration();

private:
    struct Delay {
        std::int64_t end_time;
        std::int64_t duration;
    };

    std::vector<Delay> delays_;
    std::vector<Observation> sources_;
    std::optional<Observation> last_source_;  // Of an earlier round.
    std::vector<std::uint64_t> last_source_words_;
};

}  // namespace wick::sampler
