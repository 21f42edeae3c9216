// Waiting that is safe in a signal handler, cannot be cancelled and leaves errno alone.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>

#include <atomic>
#include <cerrno>
#include <climits>

#include "capture/handler.hpp"

namespace wick::sampler {

using Futex = std::atomic<std::uint32_t>;
constexpr std::int64_t never = INT64_MAX;

// Sleeps while `word` holds `value`, and may wake early. False once `deadline`, on the monotonic clock, has passed.
inline bool wait_on(Futex& word, std::uint32_t value, std::int64_t deadline = never) {
    const timespec until = capture::as_timespec(deadline);
    return capture::system_call(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, value,
                                deadline == never ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY) != -ETIMEDOUT;
}

inline void wake(Futex& word, int threads = INT_MAX) {
    capture::system_call(SYS_futex, &word, FUTEX_WAKE_PRIVATE, threads);
}

constexpr std::uint64_t signal_bit(int signal) { return std::uint64_t{1} << (signal - 1); }

// Holds the one lock on slots, timers and signal actions. It blocks every signal meanwhile, so that a hook may take it
// inside a handler. Under it there are only system calls that do not wait.
class SlotLock {
public:
    SlotLock() {
        const std::uint64_t all = ~std::uint64_t{0};
        capture::system_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &blocked_, sizeof all);
        if (std::uint32_t expected = free; state.compare_exchange_strong(expected, held)) return;
        while (state.exchange(contended) != free) wait_on(state, contended);
    }
    SlotLock(const SlotLock&) = delete;
    SlotLock& operator=(const SlotLock&) = delete;
    ~SlotLock() {
        if (state.exchange(free) == contended) wake(state, 1);
        capture::system_call(SYS_rt_sigprocmask, SIG_SETMASK, &blocked_, nullptr, sizeof blocked_);
    }

    // Whether the thread had blocked `signal` itself.
    [[nodiscard]] bool thread_blocks(int signal) const { return (blocked_ & signal_bit(signal)) != 0; }

    static void release_in_child() { state = free; }

private:
    static constexpr std::uint32_t free = 0, held = 1, contended = 2;
    static inline Futex state = free;

    std::uint64_t blocked_ = 0;
};

}  // namespace wick::sampler
