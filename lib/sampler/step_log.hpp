// One profile's exact record of steps: a table for each of its threads that uses any.
// Locks are taken in this order: the sampler's, that of all logs, that of a slot's steps.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "os/unchecked.hpp"
#include "sampler/step_table.hpp"

namespace wick::sampler {

struct Watched;

// Set while this thread holds a lock on steps. It may allocate meanwhile, and the host's allocator may have a step.
class InsideSteps {
public:
    InsideSteps() : was_set_(std::exchange(set, true)) {}
    InsideSteps(const InsideSteps&) = delete;
    InsideSteps& operator=(const InsideSteps&) = delete;
    ~InsideSteps() { set = was_set_; }

    static bool is_set() { return set; }

private:
    [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool set = false;
    bool was_set_;
    [[maybe_unused]] os::UncheckedInHost unchecked_;
};

class StepLog {
public:
    // At a thread's first step or label: gives it a table in each log that covers it.
    static void enlist(Slot& slot) noexcept;

    // These two take no lock, and read no clock in a process that has no steps.
    void pause() { stopwatch_.pause(pause_time()); }
    void resume() { stopwatch_.resume(pause_time()); }

    // The rest needs the sampler's lock.

    // `serial` is that of its one thread, or 0 for all.
    void open(std::uint32_t serial, std::int64_t start);
    // Gives `sink` the runs that have ended. With `cut`, also those that go on, as far as they have come.
    void deliver(Sink& sink, const std::map<std::uint32_t, Watched>& threads, bool cut);
    // An open log must be closed before it is destroyed.
    void close() noexcept;

private:
    [[nodiscard]] std::int64_t pause_time() const {
        return any_steps.load(std::memory_order_relaxed) ? capture::now() : start_;
    }
    void attach(Slot& slot);

    static inline constinit std::atomic<bool> any_steps = false;

    Stopwatch stopwatch_;
    std::int64_t start_ = 0;
    std::uint32_t serial_ = 0;
    std::vector<std::unique_ptr<StepTable>> tables_;
};

}  // namespace wick::sampler
