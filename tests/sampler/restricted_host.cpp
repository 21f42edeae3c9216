// restricted_host CASE [COMMAND...] is the program that unsampled_test.cpp profiles. Each case hinders the sampler in
// one way, and prints what it has measured.
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string_view>
#include <thread>
#include <vector>

#include "sampler/workloads.hpp"

namespace {

using wick::test::spin;

// Returns the number of page faults, by the kernel's count.
[[gnu::always_inline]] inline long touch_pages(int mapping_count) {
    constexpr std::size_t page_size = 4096, mapping_size = 250 * page_size;
    rusage before{}, after{};
    getrusage(RUSAGE_THREAD, &before);
    for (int index = 0; index < mapping_count; ++index) {
        void* mapping = mmap(nullptr, mapping_size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (std::size_t offset = 0; offset < mapping_size; offset += page_size) {
            static_cast<volatile char*>(mapping)[offset] = 1;
        }
        munmap(mapping, mapping_size);
    }
    getrusage(RUSAGE_THREAD, &after);
    return after.ru_minflt - before.ru_minflt;
}

[[gnu::noinline]] long fault_while_blocked() { return touch_pages(40); }
[[gnu::noinline]] long fault_while_unblocked() { return touch_pages(320); }

// Unlike libc's functions, the system call also blocks the reserved signal.
void set_raw_signal_mask(std::uint64_t mask) { syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask); }

template <class Work>
double measure_wall_seconds(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void run_burst() {
    spin(1);
    std::printf("%ld\n", fault_while_unblocked());
}

void run_blocked_burst() {
    std::atomic<long> blocked_count = 0;
    const auto fault_with_signals_blocked = [&] {
        spin(0.1);
        set_raw_signal_mask(~std::uint64_t{0});
        blocked_count += fault_while_blocked();
        usleep(200'000);
        set_raw_signal_mask(0);
    };
    {
        std::vector<std::jthread> threads(5);
        for (std::jthread& thread : threads) thread = std::jthread(fault_with_signals_blocked);
        fault_with_signals_blocked();
    }
    usleep(200'000);
    const long unblocked_count = fault_while_unblocked();
    std::printf("%ld %ld\n", blocked_count.load(), unblocked_count);
}

[[gnu::noinline]] void spin_after_unblocking() {
    spin(0.3);
    asm volatile("");  // Prevents a tail call.
}

void run_blocked_spin() {
    spin(0.1);
    set_raw_signal_mask(~std::uint64_t{0});
    spin(0.4);
    set_raw_signal_mask(0);
    usleep(100'000);
    spin_after_unblocking();
}

void run_with_signals_ignored() {
    const std::array<std::uint64_t, 4> ignore_action{1};
    for (const int signal : {SIGPROF, 33}) syscall(SYS_rt_sigaction, signal, &ignore_action, nullptr, 8);
    spin(0.5);
}

void run_unhooked_threads() {
    const auto create_thread =
        reinterpret_cast<decltype(&pthread_create)>(dlsym(dlopen(LIBC_SO, RTLD_NOW), "pthread_create"));
    const auto work = [](void*) -> void* {
        spin(0.2);
        return nullptr;
    };
    usleep(50'000);
    for (int index = 0; index < 4; ++index) {
        pthread_t thread{};
        if (create_thread(&thread, nullptr, work, nullptr) == 0) pthread_join(thread, nullptr);
    }
}

void run_with_stop() {
    spin(0.1);
    const pid_t parent = getpid(), child = fork();
    while (child == 0) {
        usleep(600'000);
        if (kill(parent, SIGCONT) != 0) _exit(0);
    }
    std::printf("%f\n", measure_wall_seconds([] { raise(SIGSTOP); }));
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    spin(0.1);
}

// The call succeeds and leaves its result as it is, so the resolution reads as 0.
void exec_without_clock_resolution(char** command) {
    std::array<sock_filter, 4> filter{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_getres, 0, 1),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog program{filter.size(), filter.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0) {
        execvp(command[0], command);
    }
    _exit(1);
}

}  // namespace

int main(int argument_count, char** arguments) {
    const std::string_view name = argument_count > 1 ? arguments[1] : "";
    if (name == "spin") spin(0.5);
    if (name == "sleep") std::printf("%f\n", measure_wall_seconds([] { usleep(600'000); }));
    if (name == "burst") run_burst();
    if (name == "blocked_burst") run_blocked_burst();
    if (name == "blocked_spin") run_blocked_spin();
    if (name == "ignored_signals") run_with_signals_ignored();
    if (name == "unhooked_threads") run_unhooked_threads();
    if (name == "stop") run_with_stop();
    if (name == "no_clock_resolution") exec_without_clock_resolution(arguments + 2);
}
