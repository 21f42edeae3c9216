// Programs for lives_test.cpp, which looks at what is left of their profiles.
#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "host.hpp"

namespace hosts {
namespace {

[[gnu::noinline]] void parent_work() { use_cpu(duration); }
[[gnu::noinline]] void forked_work() { use_cpu(2 * duration); }
[[gnu::noinline]] void started_work() { use_cpu(3 * duration); }

HOST_CASE(work) { parent_work(); }

HOST_CASE(started) { started_work(); }

// It waits for both children, and prints the ids of all three processes.
HOST_CASE(family) {
    const pid_t forked = fork();
    if (forked == 0) {
        forked_work();
        exit(0);
    }
    const std::string seconds = std::to_string(duration);
    const pid_t started = fork();
    if (started == 0) {
        unsetenv("HOSTS_PROFILE"), unsetenv("HOSTS_UNTIL_EXIT");
        execl("/proc/self/exe", "relative", "started", seconds.c_str(), nullptr);
        _exit(127);
    }
    parent_work();
    dprintf(STDERR_FILENO, "%d %d %d\n", getpid(), forked, started);
    await_child(forked, 0);
    await_child(started, 0);
}

// Its children end after it has gone, so theirs would be the last save. One leaves the Profile's scope, and one exits.
HOST_CASE(early_parent) {
    const pid_t parent = getpid();
    const auto outlive_parent = [parent] {
        while (getppid() == parent) usleep(1000);
    };
    const std::string seconds = std::to_string(duration);
    if (fork() == 0) return outlive_parent(), forked_work();
    if (fork() == 0) outlive_parent(), forked_work(), exit(0);
    if (fork() == 0) {
        outlive_parent();
        unsetenv("HOSTS_PROFILE"), unsetenv("HOSTS_UNTIL_EXIT");
        execl("/proc/self/exe", "relative", "started", seconds.c_str(), nullptr);
        _exit(127);
    }
    parent_work();
}

HOST_CASE(ends_by__exit) { parent_work(), _exit(3); }
HOST_CASE(ends_by_abort) { parent_work(), abort(); }
HOST_CASE(ends_by_sigkill) { parent_work(), raise(SIGKILL); }

HOST_CASE(ends_by_crash) {
    parent_work();
    const GuardedMemory memory(page_size());
    static_cast<volatile char*>(memory.data())[-1] = 1;
}

// A terminal signals the whole job.
HOST_CASE(ends_by_ctrl_c) {
    parent_work();
    kill(0, SIGINT);
    sleep(60);
}

// A service manager signals the process that it has started.
HOST_CASE(ends_by_sigterm) {
    parent_work();
    const pid_t launcher = getppid();
    if (fork() == 0) kill(launcher, SIGTERM), _exit(0);
    sleep(60);
}

HOST_CASE(ends_on_another_thread) {
    parent_work();
    auto thread = start_threads(1, [] { exit(3); });
}

// As in a daemon, a data file gets the number of standard error. Then the save fails.
HOST_CASE(reuses_standard_error) {
    close(STDERR_FILENO);
    check(open("data", O_WRONLY | O_CREAT, 0600) == STDERR_FILENO, "descriptor 2 is taken");
    parent_work();
    check(rename("out", "moved") == 0, "rename fails");
}

HOST_CASE(removes_folder) {
    parent_work();
    check(rename("out", "moved") == 0, "rename fails");
}

}  // namespace
}  // namespace hosts
