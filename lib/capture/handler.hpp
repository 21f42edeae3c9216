// The signal handler, and what it shares with the rest of wick.
//
// Code in this folder runs at any instruction of the host. It may not allocate, take a lock that the host can hold,
// use dynamic TLS or call what a sanitizer intercepts. tests/capture lists the outside symbols that it may use.
#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>

#include "capture/record.hpp"
#include "capture/ring.hpp"
#include "capture/thread_slot.hpp"
#include "capture/walk.hpp"

namespace wick::capture {

using Handler = void (*)(int, siginfo_t*, void*);

// glibc keeps this signal for setuid, so it lets no program block it, wait for it or change its handler.
constexpr int reserved_signal = 33;

// The kernel's form. glibc's sigaction refuses the reserved signal, and sanitizers would defer the handler.
struct Action {
    Handler handler = nullptr;
    std::uint64_t flags = 0;
    void (*restorer)() = nullptr;
    std::uint64_t mask = 0;
};

struct Shared {
    Ring ring;
    std::atomic<std::uint64_t> paused;  // A bit for each paused profile of all threads.
    int (*clock)(clockid_t, timespec*) = nullptr;
    std::atomic<std::uint32_t> doorbell;  // A futex. Not 0 when the collector has work.
    std::atomic<bool> counters_are_due;   // An event sends signals much faster than its rate.
    std::atomic<ThreadSlot*> slots;       // A list that only grows, at its front.
    std::atomic<unsigned> threads_found;  // Counts the slots that were given to threads from outside.
    std::atomic<Handler> next_handler;    // Gets the reserved signals that are not wick's.
};
extern constinit Shared shared;

void handle_signal(int signal, siginfo_t* info, void* context);

// CLOCK_MONOTONIC in nanoseconds.
std::int64_t now();

void wake_collector();

// Adds a record, and wakes the collector if the ring is filling up. False if it is full.
bool push_record(std::initializer_list<Ring::Words> parts);

// The slot of a thread, or null.
ThreadSlot* find_slot(pid_t tid);

}  // namespace wick::capture
