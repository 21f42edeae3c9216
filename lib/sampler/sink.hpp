// What a profile asks of the sampler, and what it gets.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <wick/clock.hpp>

#include "capture/modules.hpp"

namespace wick::sampler {

// Among a request's metrics, this is time on its clock. All others are perf events.
constexpr std::string_view time_metric = "time";

struct Request {
    int rate = 0;
    Clock clock = Clock::cpu;
    std::vector<std::string> metrics{std::string(time_metric)};
    bool this_thread_only = false;
    bool paused = false;
    bool streamed = false;  // It gets `progress` after every round, and rounds come often.

    [[nodiscard]] std::int64_t period() const { return (1'000'000'000 + rate / 2) / rate; }
};

struct Thread {
    std::uint32_t serial = 0;  // Distinct within a process.
    pid_t tid = 0;
    std::string name;  // Empty until it is known.
};

// Why time has no stack.
enum class Gap : std::uint8_t {
    none,
    ring_full,
    signals_blocked,
    too_brief,
    program_start,
    out_of_reach,
    no_timer,
    handler_replaced,
    found_late,
    process_stopped,
    wait_unreadable,
    throttled,
    queued_without_stack
};
constexpr Gap last_gap = Gap::queued_without_stack;

struct Sample {
    const Thread* thread = nullptr;
    std::span<const capture::Place> places;  // Innermost first.
    std::string_view context;
    std::int64_t time = 0;   // On the monotonic clock.
    std::int64_t value = 0;  // Whole periods in nanoseconds, or events.
    std::uint32_t hits = 0;
    std::uint8_t metric = 0;
    State state = State::running;
    Gap gap = Gap::none;
    bool cut = false;
    bool whole = true;
};

// One run of a step, or the first start and the sums of several. The profile's pauses are left out.
struct StepRun {
    std::string_view context;  // Its last step is the one that ran.
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::int64_t duration = 0;
    std::int64_t self = 0;
    std::uint64_t count = 0;
    // A run that is checkpointed while it is open arrives in parts, which have the same nonzero `sequence_id`.
    std::uint64_t sequence_id = 0;
    bool is_continuation = false;  // An earlier part ended at `start`.
    bool is_open = false;          // The step had not ended at `end`.
};

// Since the last one.
struct Progress {
    std::int64_t time = 0;
    std::int64_t used = 0;  // By the kernel's clocks.
    std::uint64_t dropped = 0;
};

// Its functions are called with the sampler's lock held, and on any thread unless they say otherwise.
class Sink {
public:
    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    virtual void sample(const Sample& sample) = 0;
    virtual void step(const StepRun& run, const Thread& thread) = 0;
    // For threads with no sample as well.
    virtual void thread_changed(const Thread& thread, bool ended) = 0;
    // For the line of trust. The same note may come again.
    virtual void note(std::string_view text) = 0;
    virtual void progress(const Progress& progress) = 0;

    // On the collector, where it may use files. `urgent` if the process may be about to end. False to get no more.
    virtual bool round_ended(bool urgent) = 0;
    // On the collector, whose descriptors are about to go.
    virtual void collector_ending() {}
};

}  // namespace wick::sampler
