// What the cases share. Each case is an ordinary but demanding program that checks its own results.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

// Defines a case. An optional text of traits, which judge.cpp explains, says what its profile has to look like.
#define HOST_CASE(name, ...)                             \
    void name();                                         \
    const Case name##_case(#name, name, "" __VA_ARGS__); \
    void name()

namespace hosts {

struct Case {
    Case(const char* its_name, void (*its_run)(), const char* its_traits);

    const char* name;
    void (*run)();
    const char* traits;
    mutable const Case* next = nullptr;
};

constexpr size_t KiB = 1024;

extern const char* case_name;
extern double duration, deadline;

// They do nothing in a program that does not link wick.
void open_profile();
void close_profile();
// There this only runs `work`.
void in_step(void (*work)());

double now(clockid_t clock = CLOCK_MONOTONIC);

// True until the deadline, and on a busy machine until the process has had enough CPU time to be sampled.
bool running();

void check(bool condition, const char* reason);
void report_ok();

// Keeps a value alive and stops the compiler from folding the code around it.
template <class T>
[[gnu::always_inline]] inline void keep(T& value) {
    asm volatile("" : "+r"(value) : : "memory");
}

void compute(uint64_t n = 50'000);
void compute_for(double seconds);
void compute_until_deadline();

// Computes until this thread has used that much more CPU time. It seldom reads that clock: on a busy machine a read
// can end the thread's turn, and a thread whose turns all end before the next tick is never sampled.
[[gnu::always_inline]] inline void use_cpu(double seconds) {
    for (const double end = now(CLOCK_THREAD_CPUTIME_ID) + seconds; seconds > 0;) {
        compute_for(seconds);
        seconds = end - now(CLOCK_THREAD_CPUTIME_ID);
    }
}

// Frees and allocates blocks that are mostly too large for the per-thread cache.
void churn_heap(int rounds);
void churn_heap_until_deadline();

struct CountOnExit {
    int& count;
    ~CountOnExit() { ++count; }
};

void throw_and_catch();

// Runs `leaf` below `depth` real stack frames and returns the number of frames.
template <class Leaf>
[[gnu::noinline]] int descend(int depth, const Leaf& leaf) {
    if (depth == 0) {
        leaf();
        return 0;
    }
    int below = descend(depth - 1, leaf);
    keep(below);
    return below + 1;
}

// Starts `count` threads that join when the result goes out of scope.
template <class Body>
[[nodiscard]] std::vector<std::jthread> start_threads(int count, Body body) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int i = 0; i < count; ++i) threads.emplace_back(body);
    return threads;
}

void check_status(int status, int expected);
void await_child(pid_t child, int expected);

// Runs `body` in a forked child, and waits for it.
template <class Body>
void in_child(Body body) {
    const pid_t child = fork();
    if (child == 0) {
        body();
        _exit(7);
    }
    await_child(child, 7);
}

// Forks next to a busy thread. Each child runs `body` and leaves through exit().
void fork_repeatedly(void (*body)());

size_t page_size();

// Anonymous memory with an inaccessible page on either side.
class GuardedMemory {
public:
    explicit GuardedMemory(size_t size);
    GuardedMemory(const GuardedMemory&) = delete;
    GuardedMemory& operator=(const GuardedMemory&) = delete;
    ~GuardedMemory();

    void protect(int access);
    [[nodiscard]] char* data() const { return data_; }
    [[nodiscard]] size_t size() const { return size_; }

private:
    char* data_;
    size_t size_;
};

// A library that stays loaded for the life of this object.
class Plugin {
public:
    explicit Plugin(const std::string& path);
    Plugin(const Plugin&) = delete;
    Plugin& operator=(const Plugin&) = delete;
    ~Plugin();

    [[nodiscard]] bool call(const char* function, int argument) const;

private:
    void* handle_;
};

}  // namespace hosts
