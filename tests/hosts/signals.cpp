// Programs that block, collect, reset and handle signals.
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include "host.hpp"

namespace hosts {
namespace {

void set_handler(int signal, void (*handler)(int), int flags = SA_RESTART) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = flags;
    check(sigaction(signal, &action, nullptr) == 0, "sigaction fails");
}

// Every thread blocks every signal, and one collects them with sigwait.
HOST_CASE(sigwait_all, "leaves_sigprof") {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    auto workers = start_threads(1, compute_until_deadline);
    while (running()) {
        compute_for(0.01);
        kill(getpid(), SIGRTMIN);
        int received = 0;
        check(sigwait(&all, &received) == 0 && received == SIGRTMIN, "an unexpected signal arrives");
    }
}

// Counts its own CPU-time ticks.
HOST_CASE(own_sigprof, "leaves_sigprof") {
    static std::atomic<int> ticks;
    set_handler(SIGPROF, [](int) { ++ticks; });
    const itimerval every_20_ms{{0, 20'000}, {0, 20'000}}, off{};
    const double start = now(CLOCK_PROCESS_CPUTIME_ID);
    setitimer(ITIMER_PROF, &every_20_ms, nullptr);
    compute_until_deadline();
    setitimer(ITIMER_PROF, &off, nullptr);
    const double expected = (now(CLOCK_PROCESS_CPUTIME_ID) - start) / 0.02;
    check(ticks > expected / 2 - 3, "too few ticks");
    check(ticks < expected * 3 / 2 + 3, "too many ticks");
}

// Starts from a known state, as shells and service managers do.
HOST_CASE(reset_signals, "plain leaves_sigprof") {
    for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
    compute_until_deadline();
}

// A handler computes on a signal stack that is sized for one signal.
HOST_CASE(alt_stack, "plain small_signal_stack") {
    static std::atomic<long> handled;
    const size_t needed = static_cast<size_t>(sysconf(_SC_MINSIGSTKSZ)) + 2 * KiB;
    GuardedMemory memory((needed + page_size() - 1) / page_size() * page_size());
    stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
    check(sigaltstack(&stack, nullptr) == 0, "sigaltstack fails");
    set_handler(SIGUSR1, [](int) { compute(1'000'000), ++handled; }, SA_ONSTACK);

    long raised = 0;
    for (; running(); ++raised) {
        raise(SIGUSR1);
        compute(1'000'000);
    }
    const stack_t disabled{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    sigaltstack(&disabled, &stack);
    check(handled == raised, "signal is lost");
    check(stack.ss_sp == memory.data(), "signal stack is replaced");
}

// The kernel accepts this size, but the frame of a signal need not fit it. The program expects none.
HOST_CASE(tiny_signal_stack, "plain may_have_small_stack") {
    const GuardedMemory memory(page_size());
    stack_t stack{.ss_sp = memory.data(), .ss_size = 2 * KiB};
    const bool accepted = sigaltstack(&stack, nullptr) == 0;
    compute_until_deadline();
    const stack_t disabled{.ss_flags = SS_DISABLE};
    check(sigaltstack(&disabled, &stack) == 0 && (!accepted || stack.ss_sp == memory.data()),
          "signal stack is replaced");
}

HOST_CASE(signalfd_all, "leaves_sigprof") {
    compute_for(duration / 4);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    const int signals = signalfd(-1, &all, SFD_NONBLOCK);
    auto workers = start_threads(1, compute_until_deadline);
    while (running()) {
        compute_for(0.01);
        kill(getpid(), SIGUSR2);
        signalfd_siginfo info;
        check(read(signals, &info, sizeof info) == sizeof info && info.ssi_signo == SIGUSR2, "a signal is lost");
        check(read(signals, &info, sizeof info) == -1 && errno == EAGAIN, "an unexpected signal arrives");
    }
}

// The system call blocks even the signals that libc keeps for itself, so nothing can sample that thread.
HOST_CASE(raw_block, "blocks may_leave_sigprof") {
    auto workers = start_threads(1, [] {
        const uint64_t all = ~uint64_t{0};
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, nullptr, sizeof all);
        use_cpu(std::max(duration / 2, 0.1));
    });
    use_cpu(std::max(duration / 2, 0.1));
}

// Notices writes to a page by their faults, as a garbage collector does.
HOST_CASE(segv_barrier, "plain") {
    static GuardedMemory page(page_size());
    static std::atomic<long> faults;
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t* info, void*) {
        check(info->si_addr == page.data(), "a fault is not the program's");
        page.protect(PROT_READ | PROT_WRITE);
        compute(20'000);
        ++faults;
    };
    check(sigaction(SIGSEGV, &action, nullptr) == 0, "sigaction fails");
    long writes = 0;
    for (; running(); ++writes) {
        page.protect(PROT_NONE);
        *static_cast<volatile char*>(page.data()) = 1;
    }
    check(faults == writes, "a fault is lost");
}

// Recovers from stack overflows on a signal stack of its own, as an interpreter does.
HOST_CASE(stack_overflow, "plain cut_some broken_stacks") {
    static sigjmp_buf recovery;
    set_handler(SIGSEGV, [](int) { compute(), siglongjmp(recovery, 1); }, SA_ONSTACK);
    auto thread = start_threads(1, [] {
        const GuardedMemory memory(256 * KiB);
        const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()}, none{.ss_flags = SS_DISABLE};
        check(sigaltstack(&stack, nullptr) == 0, "sigaltstack fails");
        while (running()) {
            if (sigsetjmp(recovery, 1) != 0) continue;
            descend(1 << 30, [] {});
            check(false, "the stack has no end");
        }
        sigaltstack(&none, nullptr);
    });
}

// Asks about its signals, and gets the answers of a process that has changed nothing.
HOST_CASE(signal_state, "plain") {
    const auto ask = [] {
        while (running()) {
            compute(1'000'000);
            struct sigaction action;
            check(sigaction(SIGPROF, nullptr, &action) == 0 && action.sa_handler == SIG_DFL, "SIGPROF has a handler");
            stack_t stack;
            check(sigaltstack(nullptr, &stack) == 0 && stack.ss_flags == SS_DISABLE, "there is a signal stack");
            sigset_t set;
            check(pthread_sigmask(SIG_BLOCK, nullptr, &set) == 0 && !sigismember(&set, SIGPROF), "SIGPROF is blocked");
            itimerval timer;
            check(getitimer(ITIMER_PROF, &timer) == 0 && !timerisset(&timer.it_value), "the profiling timer is set");
        }
    };
    auto threads = start_threads(1, ask);
    ask();
}

// Limits a child's CPU time by the default action of SIGPROF.
HOST_CASE(sigprof_limit, "plain") {
    const pid_t child = fork();
    if (child == 0) {
        const itimerval limit{{}, {0, 20'000}};
        setitimer(ITIMER_PROF, &limit, nullptr);
        use_cpu(1);
        _exit(0);
    }
    compute_until_deadline();
    int status = 0;
    check(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGPROF, "the child outlives its limit");
}

// A crash reporter's static object frees its signal stack, and other destructors follow.
HOST_CASE(freed_signal_stack, "plain") {
    atexit([] { compute(100'000'000); });
    static const GuardedMemory memory(KiB * KiB);
    const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
    check(sigaltstack(&stack, nullptr) == 0, "sigaltstack fails");
    compute_until_deadline();
    report_ok();
    exit(0);
}

// Ends as many programs do on Ctrl-C.
HOST_CASE(exit_from_handler, "plain") {
    set_handler(SIGINT, [](int) { report_ok(), exit(0); }, SA_ONSTACK);
    compute_until_deadline();
    raise(SIGINT);
}

pthread_t early_thread;
std::atomic<bool> early_thread_blocks, early_thread_may_end;

void* collect_signals_early(void*) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    early_thread_blocks = true;
    for (const timespec at_once{}; !early_thread_may_end; compute(1'000'000)) {
        check(sigtimedwait(&all, nullptr, &at_once) == -1, "an unexpected signal arrives");
    }
    return nullptr;
}

// It stands for a library whose constructor runs before wick's.
[[gnu::used, gnu::section(".preinit_array")]] void (*const start_early)(int, char**) = [](int argc, char** argv) {
    if (argc < 2 || argv[1] != std::string_view("early_sigwait")) return;
    check(pthread_create(&early_thread, nullptr, collect_signals_early, nullptr) == 0, "pthread_create fails");
    while (!early_thread_blocks) usleep(100);
};

HOST_CASE(early_sigwait, "plain leaves_sigprof") {
    compute_until_deadline();
    close_profile();
    early_thread_may_end = true;
    pthread_join(early_thread, nullptr);
}

}  // namespace
}  // namespace hosts
