// Each sampled thread has a POSIX timer on its own ticked CPU clock. Such a timer adds no interrupt, never wakes a
// sleeper, is raised only on the way back to user mode, and is gone after exec.
#pragma once

#include "sampler/slot.hpp"

namespace wick::sampler {

// The length of the kernel's tick in nanoseconds.
std::int64_t tick_length();
// Whether even the exact CPU clocks advance only once in a tick.
bool has_coarse_cpu_clocks();

// What profiles of all threads ask for: the shortest of their periods in nanoseconds, or 0.
void set_common_period(std::int64_t period);
std::int64_t common_period();
void forget_common_period_in_child();

// Gives the thread the timer that the common period and its own call for, or none.
void arm(Slot& slot, const SlotLock& lock);
void disarm(Slot& slot, const SlotLock& lock);
// Creates the timer if the last attempt failed.
void retry_timer(Slot& slot, const SlotLock& lock);

// Whether the timer has expired several times over and the handler has not run. A look at the thread's mask cannot
// tell that: libc and the handler itself block all signals for moments, in which the thread may be switched out.
bool signal_is_overdue(const Slot& slot);

int timer_signal();
// Replaces all timers. Afterwards no more of the old signal is raised.
void change_timer_signal(int signal, const SlotLock& lock);

// Changes whenever a thread begins or ceases to be sampled.
extern std::atomic<std::uint32_t> sampled_threads_version;

}  // namespace wick::sampler
