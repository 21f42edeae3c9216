// Threads of wick's own, which the host cannot notice: they take none of its signals and none of its descriptors,
// their time is in no profile, and the process ends when the host's last thread does.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <functional>

namespace wick::os {

// Looks up what the rest needs from the loader, whose lock a thread may later be unable to get. Call it at load time.
void prepare_own_threads();

// Starts `body` with every signal blocked. Allocates nothing itself. Returns 0 or an errno value, which is
// ENOTRECOVERABLE where a fork has left the loader unfit to start a thread.
int start_own_thread(pthread_t& thread, void (*body)(void*), void* argument);

// Waits for such a thread. Unlike pthread_join, it cannot be cancelled.
void join_own_thread(pthread_t thread);

// True on one of these threads, and inside `start_own_thread`: wick's hooks then let a call pass.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local bool acting_for_wick;

bool is_own_thread(pid_t tid);
int own_thread_count();

// The CPU time of the process in nanoseconds, less that of all these threads, past and present.
std::int64_t host_cpu_time();

// In the child of a fork, where none of them exists.
void forget_own_threads();

// Gives the calling thread a descriptor table of its own, in which 0 to 2 discard what is written and all others are
// free. Returns false where the kernel refuses.
bool leave_host_descriptors();

// Runs `work` on such a thread, waits for it, and throws what it threw. All of wick's file access goes through here.
void run_aside(const std::function<void()>& work);

// Runs `work(0)` here and the others up to `count` on such threads, waits for them, and throws what one threw. Work
// in the background, for which no thread of the host's waits, all runs here.
void run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& work);

// The processors that the calling thread may run on.
std::size_t processor_count();

// Runs `work` on such a thread, but with the host's descriptors, to use one that the user has named. Returns false,
// with nothing done, if the calling thread has left them.
bool run_aside_with_host_descriptors(const std::function<void()>& work);

}  // namespace wick::os
