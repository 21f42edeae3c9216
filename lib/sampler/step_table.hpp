// The runs of one thread's steps, as one profile sees them. The thread fills it, and each round empties it, so a step
// takes no room in the ring and none is ever dropped.
#pragma once

#include <tsl/robin_map.h>

#include <atomic>
#include <deque>
#include <string>
#include <vector>

#include "sampler/sink.hpp"
#include "sampler/slot.hpp"

namespace wick::sampler {

// A profile's own time, which starts at 0 and stands still in its pauses. Any thread may use it.
class Stopwatch {
public:
    struct Reading {
        std::int64_t elapsed;
        bool running;
    };

    [[nodiscard]] Reading read(std::int64_t time) const {
        const std::int64_t word = word_.load(std::memory_order_relaxed);
        return {word < 0 ? ~word : std::max<std::int64_t>(0, time - word), word >= 0};
    }
    void start(std::int64_t time) { word_ = word_ < 0 ? ~std::int64_t{0} : time; }
    void pause(std::int64_t time) { word_.store(~read(time).elapsed, std::memory_order_relaxed); }
    void resume(std::int64_t time) {
        word_.store(std::max<std::int64_t>(0, time - read(time).elapsed), std::memory_order_relaxed);
    }

private:
    // While it runs, the time at which it would have read 0. In a pause, the complement of its reading.
    std::atomic<std::int64_t> word_ = 0;
};

// The lock of its slot's steps guards all of it.
class StepTable {
public:
    struct Harvest {
        std::vector<StepRun> runs;
        std::deque<std::string> contexts;  // The runs point into these.
        bool has_overflowed = false;
        bool has_lost_contexts = false;
    };

    StepTable(Slot& of, const Stopwatch& stopwatch, std::int64_t start)
        : slot(of), serial(of.serial), tid(of.tid), stopwatch_(stopwatch), start_(start) {}

    // Call it before the thread's entries change.
    void learn_open_steps() {
        if (!knows_open_steps_) read_open_steps();
    }
    void begin_step(std::uint64_t ticket, std::int64_t time);
    void end_step(std::uint64_t ticket, std::string_view context, std::int64_t time);

    // Books the open steps as runs up to now, and times them anew from here.
    void cut(std::int64_t time);
    void harvest(Harvest& into);

    Slot& slot;
    const std::uint32_t serial;
    const pid_t tid;
    StepTable* next = nullptr;
    bool has_overflowed = false;

private:
    struct OpenStep {
        std::uint64_t ticket = 0;
        std::int64_t start = 0;
        std::int64_t elapsed = 0;  // The stopwatch at its start.
        std::int64_t inner = 0;    // The time of the steps inside it that have ended.
        bool began_running = false;
        bool is_continuation = false;  // `cut` has recorded an earlier part.
    };

    struct Hash {
        std::size_t operator()(std::string_view bytes) const;
    };
    static constexpr std::size_t no_run = SIZE_MAX;

    void read_open_steps();
    StepRun& run_for(std::string_view context, std::int64_t start);
    StepRun& new_run(std::string_view context, std::int64_t start, bool is_partial);
    void book(std::size_t depth, std::string_view context, std::int64_t time, bool is_open);

    const Stopwatch& stopwatch_;
    std::int64_t start_;
    bool knows_open_steps_ = false;
    std::vector<OpenStep> open_;
    Harvest booked_;
    tsl::robin_map<std::string_view, std::size_t, Hash> last_runs_;
};

}  // namespace wick::sampler
