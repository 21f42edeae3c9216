// What a thread shares with its handler and with the collector. Slots are reused and never unmapped, and each lies
// at the top of a signal stack of its own.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

#include <wick/step_stack.hpp>

#include "capture/rule_cache.hpp"

namespace wick::capture {

// What raised a sample. The perf events follow the tick timer, and the first of them is the fine clock.
using Source = std::uint8_t;
constexpr Source tick_timer = 0;
constexpr Source fine_clock = 1;
constexpr Source first_event = 2;
constexpr Source source_count = 10;

struct ThreadSlot {
    static constexpr std::size_t signal_stack_size = 256 << 10;

    struct Timer {
        std::atomic<int> id = -1;  // Stored after the period.
        std::atomic<std::int64_t> period;
        std::atomic<std::int64_t> answered;  // How far the handler has followed the thread's ticked clock.
    };

    // A perf event that signals this thread. A hybrid processor needs a descriptor for each core type.
    struct Counter {
        std::array<std::atomic<int>, 3> descriptors{-1, -1, -1};  // In the collector's table.
        std::atomic<std::int64_t> period;
        std::atomic<std::uint32_t> signal_count;         // Of the signals that the handler has received.
        std::atomic<std::uint32_t> wakeup_signal_count;  // At this count, the handler wakes the collector.
    };

    // The handler alone writes these, while their source is running.
    struct Private {
        volatile bool busy = false;
        std::int64_t rest_until = 0;
        std::int64_t last_fine_time = 0;
        std::uint64_t last_fine_place = 0;
        RecentRules recent_rules;
        std::array<std::int64_t, source_count> owed{};  // The weight of samples that were skipped during a rest.
    };

    std::atomic<pid_t> tid;                // 0 while the slot has no thread.
    std::atomic<std::uint32_t> serial;     // Tells apart the threads that have had this slot, or this id.
    std::atomic<std::uint64_t> stack_low;  // Both 0 if unknown.
    std::atomic<std::uint64_t> stack_high;
    std::atomic<std::uint64_t> paused;  // A bit for each paused profile of this thread alone.
    Timer timer;
    Private handler;
    std::array<Counter, source_count> counters;
    std::atomic<std::int64_t> kernel_time_seen;  // By the tick timer, while the fine clock covers user time.
    std::atomic<std::uint64_t> dropped;
    std::array<std::atomic<std::int64_t>, source_count> dropped_weight;
    ThreadSlot* next = nullptr;
    detail::StepStack context{.slot = this};

    [[nodiscard]] stack_t signal_stack() {
        return {.ss_sp = reinterpret_cast<char*>(this) - signal_stack_size, .ss_size = signal_stack_size};
    }
};

// Null until the thread has started under wick's hook, used wick or had a sample.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadSlot* this_thread_slot;

// The kernel's clocks of one thread. The first two advance a whole tick at a time, for the thread that the tick hits.
enum class ThreadClock : std::uint8_t { ticked = 0, ticked_in_user_mode = 1, exact = 2 };

// Nanoseconds, or a negative number if the thread has ended.
std::int64_t read_thread_clock(pid_t tid, ThreadClock clock = ThreadClock::exact);

// The part of a thread's ticks that found it in the kernel.
std::int64_t ticked_kernel_time(pid_t tid);

constexpr clockid_t thread_clock_id(pid_t tid, ThreadClock clock) {
    return static_cast<clockid_t>((~static_cast<unsigned>(tid) << 3) | 4U | static_cast<unsigned>(clock));
}

constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t nanoseconds(const timespec& time) { return time.tv_sec * second + time.tv_nsec; }
constexpr timespec as_timespec(std::int64_t time) { return {time / second, time % second}; }

}  // namespace wick::capture
