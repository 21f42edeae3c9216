// What /proc and /sys tell of this process. These open files, so they are for wick's own threads.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <wick/clock.hpp>

namespace wick::os {

// A file of up to a page, without its last newline.
std::optional<std::string> read_small_file(const char* path);

// Both give nothing where /proc is not mounted.
std::vector<pid_t> list_threads();
int count_threads();

std::optional<std::string> thread_name(pid_t tid);
bool thread_blocks(pid_t tid, int signal);
// Empty if the thread's `status` file cannot be read.
std::optional<bool> has_blocked_pending_signal(pid_t tid, int signal);

// Whether the calling thread has a seccomp filter, which may kill the process for a system call that it does not list.
bool has_seccomp_filter();

// Whether `find_blocked` can work. gVisor has no such file, and a process that has changed its user may not read it.
bool can_read_syscall_file();

struct SchedulerStatus {
    bool is_runnable = false;  // Running, or on a run queue.
    std::int64_t voluntary_switches = 0;
    std::int64_t involuntary_switches = 0;
};
// Empty if the thread has ended.
std::optional<SchedulerStatus> read_scheduler_status(pid_t tid);

// The nanoseconds that a thread has waited for a processor, less a wait that has not ended.
std::optional<std::int64_t> run_delay(pid_t tid);

struct BlockedThread {
    State state;
    std::uint64_t stack_pointer;
    std::uint64_t instruction_pointer;
    std::uint64_t first_argument;
};
// Nothing for a thread that runs, could run or has ended.
std::optional<BlockedThread> find_blocked(pid_t tid);

// The path of the file that is mapped at `address`, or an empty one.
std::string mapped_file(std::uint64_t address);

}  // namespace wick::os
