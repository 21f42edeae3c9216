// The host's threads, from their start to their end. Nothing here allocates, so a new thread takes no malloc arena.
#pragma once

#include <pthread.h>

#include "capture/thread_slot.hpp"
#include "sampler/futex.hpp"
#include "sampler/thread_steps.hpp"

namespace wick::sampler {

// `SlotLock` guards what is not atomic.
struct Slot : capture::ThreadSlot {
    void* (*routine)(void*) = nullptr;  // What the host has asked the thread to run.
    void* argument = nullptr;
    std::size_t stack_size = 0;
    std::atomic<bool> found;  // By a look at /proc, so the thread will not report its own end.
    Slot* next_unused = nullptr;
    stack_t hidden_stack{.ss_flags = SS_DISABLE};  // What the host is told while wick's signal stack is in place.

    std::int64_t own_period = 0;           // What profiles of this thread alone ask for, or 0.
    std::int64_t armed_period = 0;         // 0 while the thread is not sampled, and then `serial` is 0 too.
    std::int64_t answered_at_reset = -1;   // What `timer.answered` was last set to, or -1.
    std::atomic<std::int64_t> start_time;  // When its sampling began. Both are stored before `serial`.
    std::atomic<std::int64_t> start_cpu;
    std::atomic<int> timer_error;           // The errno value of the last timer_create, or 0.
    std::atomic<std::uint64_t> pause_bits;  // Those that are given out.
    Futex tended;                           // The last serial for which the collector has opened perf events.
    std::atomic<bool> waits_for_collector;
    ThreadSteps steps;
};

inline Slot* own_slot() { return static_cast<Slot*>(capture::this_thread_slot); }

template <class Visit>
void for_each_slot(Visit visit) {
    for (auto* slot = capture::shared.slots.load(std::memory_order_acquire); slot != nullptr; slot = slot->next) {
        if (slot->tid.load(std::memory_order_acquire) != 0) visit(static_cast<Slot&>(*slot));
    }
}

// Call it once, before all else here.
void prepare_slots();

// Starts a thread by `create`, so that it has a signal stack and a timer before it runs the host's code.
using CreateThread = int (*)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
int create_host_thread(CreateThread create, pthread_t* thread, const pthread_attr_t* attributes,
                       void* (*routine)(void*), void* argument);

// The calling thread's slot, which is made if need be. Null only without memory.
Slot* adopt_this_thread();

// For a thread that no hook saw start. Returns its slot if it was never sampled before, otherwise null.
Slot* adopt_found_thread(pid_t tid);
// For a thread that no hook saw end.
void release_if_ended(Slot& slot);

// Whether the main thread has left by pthread_exit. /proc goes on listing it.
bool main_thread_has_ended();

// While set, a new thread waits for the collector to open its perf events.
extern std::atomic<bool> new_threads_wait;

void keep_only_own_slot_in_child();

}  // namespace wick::sampler
