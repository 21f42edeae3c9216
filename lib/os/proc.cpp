#include "os/proc.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "os/descriptor.hpp"

namespace wick::os {
namespace {

std::optional<std::string> read_thread_file(pid_t tid, const char* name) {
    return read_small_file(("/proc/self/task/" + std::to_string(tid) + "/" + name).c_str());
}

std::optional<std::string> read_line(const Descriptor& file, std::string& unread) {
    for (std::array<char, 4096> piece; unread.find('\n') == unread.npos;) {
        const ssize_t size = read(file.get(), piece.data(), piece.size());
        if (size <= 0) return {};
        unread.append(piece.data(), static_cast<std::size_t>(size));
    }
    std::string line = unread.substr(0, unread.find('\n'));
    unread.erase(0, line.size() + 1);
    return line;
}

// The number after `label` in a thread's `status` file, or 0.
std::uint64_t parse_status_field(const std::string& status, std::string_view label, int base) {
    const std::size_t index = status.find(label);
    return index != std::string::npos ? std::strtoull(&status[index + label.size()], nullptr, base) : 0;
}

// Whether the signal mask after `label` contains `signal`.
bool has_signal(const std::string& status, std::string_view label, int signal) {
    return ((parse_status_field(status, label, 16) >> (signal - 1)) & 1) != 0;
}

State state_in_call(long number, std::uint64_t first, std::uint64_t second) {
    constexpr long futex_waitv = 449, futex_wait = 455;
    switch (number) {
        case SYS_futex:
        case futex_waitv:
        case futex_wait:
        case SYS_wait4:
        case SYS_waitid:
        case SYS_vfork:
        case SYS_clone:
        case SYS_clone3:
        case SYS_flock:
        case SYS_fcntl:
        case SYS_semop:
        case SYS_semtimedop:
            return State::lock;
        case SYS_nanosleep:
        case SYS_clock_nanosleep:
        case SYS_restart_syscall:
        case SYS_pause:
        case SYS_rt_sigsuspend:
        case SYS_rt_sigtimedwait:
            return State::sleep;
        case SYS_select:
        case SYS_pselect6:
            return static_cast<int>(first) == 0 ? State::sleep : State::io;
        case SYS_poll:
        case SYS_ppoll:
            return static_cast<int>(second) == 0 ? State::sleep : State::io;
        default:
            return State::io;
    }
}

}  // namespace

std::optional<std::string> read_small_file(const char* path) {
    const Unchecked unchecked;
    const Descriptor file(open(path, O_RDONLY | O_CLOEXEC));
    // A thread's `status` file grows with the number of groups and processors.
    std::array<char, 16384> text;
    const ssize_t size = file ? read(file.get(), text.data(), text.size()) : -1;
    if (size <= 0) return {};
    return std::string(text.data(), size - (text[size - 1] == '\n' ? 1 : 0));
}

std::vector<pid_t> list_threads() {
    const Unchecked unchecked;
    std::vector<pid_t> threads;
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc/self/task"), closedir);
    while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
        if (const pid_t tid = std::atoi(entry->d_name); tid > 0) threads.push_back(tid);
    }
    return threads;
}

int count_threads() {
    struct stat folder{};
    return stat("/proc/self/task", &folder) == 0 ? static_cast<int>(folder.st_nlink) - 2 : 0;
}

std::optional<std::string> thread_name(pid_t tid) { return read_thread_file(tid, "comm"); }

bool thread_blocks(pid_t tid, int signal) {
    return has_signal(read_thread_file(tid, "status").value_or(""), "\nSigBlk:", signal);
}

std::optional<bool> has_blocked_pending_signal(pid_t tid, int signal) {
    const std::optional<std::string> status = read_thread_file(tid, "status");
    if (!status) return {};
    return has_signal(*status, "\nSigBlk:", signal) && has_signal(*status, "\nSigPnd:", signal);
}

bool has_seccomp_filter() {
    const std::optional<std::string> status = read_thread_file(gettid(), "status");
    return !status || parse_status_field(*status, "\nSeccomp:", 10) != 0;
}

bool can_read_syscall_file() { return read_thread_file(gettid(), "syscall").has_value(); }

std::optional<SchedulerStatus> read_scheduler_status(pid_t tid) {
    const std::optional<std::string> status = read_thread_file(tid, "status");
    if (!status) return {};
    return SchedulerStatus{status->find("\nState:\tR") != std::string::npos,
                           static_cast<std::int64_t>(parse_status_field(*status, "\nvoluntary_ctxt_switches:", 10)),
                           static_cast<std::int64_t>(parse_status_field(*status, "\nnonvoluntary_ctxt_switches:", 10))};
}

std::optional<std::int64_t> run_delay(pid_t tid) {
    std::int64_t delay = 0;
    if (std::sscanf(read_thread_file(tid, "schedstat").value_or("").c_str(), "%*u %" SCNd64, &delay) != 1) return {};
    return delay;
}

// The file holds "running", or the call's number, its six arguments unless that is -1, and the two pointers.
std::optional<BlockedThread> find_blocked(pid_t tid) {
    const std::string text = read_thread_file(tid, "syscall").value_or("");
    char* rest = nullptr;
    const long number = std::strtol(text.c_str(), &rest, 10);
    std::array<std::uint64_t, 8> values{};
    std::size_t count = 0;
    while (*rest == ' ' && count < values.size()) values[count++] = std::strtoull(rest, &rest, 16);
    if (count < 2 || values[count - 2] == 0) return {};
    return BlockedThread{state_in_call(number, values[0], values[1]), values[count - 2], values[count - 1], values[0]};
}

std::string mapped_file(std::uint64_t address) {
    const Unchecked unchecked;
    // Not by stdio: the host's `exit` would rewind that stream by its number, which there means another file.
    const Descriptor maps(open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC));
    std::string unread;
    while (const std::optional<std::string> line = read_line(maps, unread)) {
        std::uint64_t start = 0, end = 0;
        if (std::sscanf(line->c_str(), "%" SCNx64 "-%" SCNx64, &start, &end) != 2 || address >= end) continue;
        std::string_view path = *line;
        if (address < start || path.find('/') == std::string_view::npos) break;
        path.remove_prefix(path.find('/'));
        if (constexpr std::string_view mark = " (deleted)"; path.ends_with(mark)) path.remove_suffix(mark.size());
        return std::string(path);
    }
    return {};
}

}  // namespace wick::os
