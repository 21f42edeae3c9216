// What a thread's slot holds for its steps and labels, beside the bytes that its samples carry.
#pragma once

#include <atomic>

#include "capture/thread_slot.hpp"
#include "sampler/futex.hpp"
#include "sampler/step_clock.hpp"

namespace wick::sampler {

class StepTable;

using StepMode = detail::StepStack::Mode;

// The thread may end at any moment, and `unused` has to stay.
inline void change_mode(detail::StepStack& stack, StepMode from, StepMode to) {
    stack.mode.compare_exchange_strong(from, to);
}

struct ThreadSteps {
    // It is held for some nanoseconds at a time, twice for each step, and a mutex costs twice as much.
    void lock() {
        const timespec moment{0, 20'000};
        while (held.exchange(true, std::memory_order_acquire)) capture::system_call(SYS_nanosleep, &moment, nullptr);
    }
    void unlock() { held.store(false, std::memory_order_release); }

    void forget_in_child() {
        tables = nullptr;
        held = false;
    }

    std::atomic<bool> held;
    bool has_ended_entries = false;  // The lock guards the rest.
    StepTable* tables = nullptr;     // One for each profile of the thread.
    StepClock clock;
};

}  // namespace wick::sampler
