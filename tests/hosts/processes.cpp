// Programs that fork, exec, spawn and daemonize.
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "host.hpp"

namespace hosts {
namespace {

HOST_CASE(fork_exit, "plain seams brief") {
    fork_repeatedly([] { compute(); });
}

// Starts a shell in four ways, next to a busy thread.
HOST_CASE(spawn, "plain brief may_leave_sigprof") {
    auto workers = start_threads(1, compute_until_deadline);
    char shell[] = "/bin/sh", flag[] = "-c", script[] = "exit 3";
    char* arguments[] = {shell, flag, script, nullptr};
    while (running()) {
        pid_t child = fork();
        if (child == 0) {
            execv(shell, arguments);
            _exit(127);
        }
        await_child(child, 3);

        check(posix_spawn(&child, shell, nullptr, nullptr, arguments, environ) == 0, "posix_spawn fails");
        await_child(child, 3);

        check_status(system(script), 3);

        FILE* output = popen("echo hello", "r");
        check(output != nullptr, "popen fails");
        char text[64] = {};
        const size_t length = fread(text, 1, sizeof text, output);
        check_status(pclose(output), 0);
        check(std::string_view(text, length) == "hello\n", "child prints the wrong text");
    }
}

// Replaces the busy process with a new image of itself that runs for the remaining time.
void exec_again(char** environment) {
    std::thread([] {
        for (;;) compute();
    }).detach();
    compute_for(0.02);
    const std::string remaining = std::to_string(std::max(deadline - now(), 0.0));
    execle("/proc/self/exe", "hosts", case_name, remaining.c_str(), nullptr, environment);
    check(false, "exec fails");
}

HOST_CASE(exec_self, "brief") {
    if (duration > 0) exec_again(environ);
    // An exec ends a Profile unsaved, so the last image gives its own something to show.
    use_cpu(0.1);
}

// Ends inside a directory that no longer exists.
HOST_CASE(chdir_exit) {
    char path[] = P_tmpdir "/hosts.XXXXXX";
    check(mkdtemp(path) && chdir(path) == 0, "chdir fails");
    compute_until_deadline();
    check(rmdir(path) == 0, "directory is not empty");
}

// Forks while other threads are inside the loader, pthread_create and malloc.
HOST_CASE(fork_any_moment, "plain brief seams") {
    auto loaders = start_threads(1, [] {
        while (running()) check(Plugin(HOSTS_PLUGIN).call("count_in_tls", 1000), "thread-local data changes");
    });
    auto starters = start_threads(1, [] {
        while (running()) auto threads = start_threads(2, [] { churn_heap(300); });
    });
    auto forkers = start_threads(2, [] {
        while (running()) in_child([] { compute(2'000'000); });
    });
}

// Parent and children open profiles of their own, and another thread is at some point of one at each fork.
HOST_CASE(fork_among_profiles, "plain seams brief own_wick") {
    const Plugin plugin(HOSTS_WICK_PLUGIN);
    auto profilers = start_threads(2, [&] {
        while (running()) check(plugin.call("open_and_close", 999), "a profile fails");
    });
    while (running()) in_child([&] { check(plugin.call("open_and_close", 999), "a profile fails in the child"); });
}

// A fork starts over if a signal comes before it has copied the page tables, which here takes many periods.
HOST_CASE(fork_large, "plain") {
    const GuardedMemory memory(256 * KiB * KiB);
    madvise(memory.data(), memory.size(), MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < memory.size(); offset += page_size()) memory.data()[offset] = 1;
    do in_child([&] { check(memory.data()[0] == 1, "the child's memory differs"); });
    while (running());
}

// The child borrows the parent's memory, resets its signals as a shell would, and then execs or gives up.
HOST_CASE(vfork_exec, "plain brief") {
    auto workers = start_threads(1, compute_until_deadline);
    const auto start = [](const char* program) {
        const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions)
        if (child != 0) return child;
        for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
        compute();
        execl(program, program, nullptr);
        _exit(127);
    };
    while (running()) {
        await_child(start("/bin/true"), 0);
        await_child(start("/no/such/program"), 127);
    }
}

// What `env` prints when it is started with `environment`.
std::string environment_seen(const char* const* environment, bool by_spawn) {
    const int output = memfd_create("output", MFD_CLOEXEC);
    const std::array<const char*, 2> arguments{"/usr/bin/env", nullptr};
    const auto strings = [](const char* const* list) { return const_cast<char* const*>(list); };
    pid_t child = 0;
    if (by_spawn) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn(&child, arguments[0], &actions, nullptr, strings(arguments.data()), strings(environment));
        posix_spawn_file_actions_destroy(&actions);
    } else if (child = fork(); child == 0) {
        dup2(output, STDOUT_FILENO);
        execve(arguments[0], strings(arguments.data()), strings(environment));
        _exit(127);
    }
    await_child(child, 0);
    std::string text(static_cast<size_t>(lseek(output, 0, SEEK_END)), '\0');
    check(pread(output, text.data(), text.size(), 0) == std::ssize(text) && close(output) == 0, "pread fails");
    return text;
}

HOST_CASE(exec_environments, "plain brief") {
    auto workers = start_threads(1, compute_until_deadline);
    const std::string large = "LARGE=" + std::string(100 * KiB, 'x');
    const std::vector<std::vector<const char*>> environments{
        {},
        {"NO_VALUE", "=no name", "", "TWICE=1", "TWICE=2", large.c_str()},
        {"LD_PRELOAD=", "ASAN_OPTIONS=", "LAST=1"},
        {"LD_PRELOAD=libz.so.1", "ASAN_OPTIONS=detect_leaks=0"},
        {"LD_PRELOAD=libz.so.1", "LD_PRELOAD=libm.so.6"},
        {"ASAN_OPTIONS=verify_asan_link_order=0"},
        std::vector<const char*>(20'000, "MANY=1")};
    do {
        for (const bool by_spawn : {false, true}) {
            check(environment_seen(nullptr, by_spawn).empty(), "a null environment is not empty");
            for (std::vector<const char*> environment : environments) {
                std::string given;
                for (const char* entry : environment) given.append(entry).append("\n");
                environment.push_back(nullptr);
                check(environment_seen(environment.data(), by_spawn) == given, "the child sees another environment");
            }
        }
    } while (running());
}

// The first process waits for the daemon's word, and then for the end of the pipe.
HOST_CASE(daemonize, "plain may_outlive") {
    std::array<int, 2> ends{};
    check(pipe(ends.data()) == 0, "pipe fails");
    const pid_t child = fork();
    if (child == 0) {
        check(daemon(0, 0) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0, "daemon fails");
        closefrom(3);
        compute_until_deadline();
        check(write(STDOUT_FILENO, "!", 1) == 1, "write fails");
        exit(0);
    }
    await_child(child, 0);
    close(ends[1]);
    compute_until_deadline();
    char word = 0;
    check(read(ends[0], &word, 1) == 1, "the daemon dies");
    check(read(ends[0], &word, 1) == 0, "the daemon does not end");
}

// This fork runs no fork handlers, so the child has wick's state as it happened to be.
HOST_CASE(bare_fork, "plain brief") {
    while (running()) {
        compute(1'000'000);
        const pid_t child = _Fork();
        if (child == 0) {
            pthread_t thread;
            const auto body = [](void*) -> void* { return compute(1'000'000), nullptr; };
            check(pthread_create(&thread, nullptr, body, nullptr) == 0, "pthread_create fails");
            pthread_join(thread, nullptr);
            _exit(7);
        }
        await_child(child, 7);
    }
}

}  // namespace
}  // namespace hosts
