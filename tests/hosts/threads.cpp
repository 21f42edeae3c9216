// Programs that start and end threads in every way.
#include <aio.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <threads.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <latch>

#include "host.hpp"

namespace hosts {
namespace {

HOST_CASE(thread_churn, "brief") {
    while (running()) auto threads = start_threads(4, [] { churn_heap(300); });
}

HOST_CASE(many_threads, "brief plain") {
    constexpr int count = 1000;
    std::latch started(count);
    auto threads = start_threads(count, [&] {
        started.arrive_and_wait();
        do compute();
        while (running());
    });
}

// The destructor of a key runs after wick has seen its thread end. Signals that piled up then would fill the queue.
HOST_CASE(many_threads_end_slowly, "brief plain") {
    constexpr int count = 1500;
    constexpr rlimit queue{12'000, 12'000};
    setrlimit(RLIMIT_SIGPENDING, &queue);
    static pthread_key_t key;
    check(pthread_key_create(&key, [](void*) { compute(); }) == 0, "pthread_key_create fails");
    std::latch started(count);
    auto threads = start_threads(count, [&] {
        pthread_setspecific(key, &key);
        started.arrive_and_wait();
    });
    compute_until_deadline();
}

HOST_CASE(exit_from_thread) {
    for (int i = 0; i < 2; ++i) {
        std::thread([] {
            for (;;) churn_heap(2000);
        }).detach();
    }
    std::thread([] {
        compute_until_deadline();
        report_ok();
        exit(0);
    }).detach();
    for (;;) compute();
}

// The process ends when its last worker returns.
HOST_CASE(main_exits_first, "plain") {
    static std::atomic<int> remaining = 2;
    for (int i = 0; i < 2; ++i) {
        std::thread([] {
            compute_until_deadline();
            if (--remaining == 0) report_ok();
        }).detach();
    }
    pthread_exit(nullptr);
}

// The kernel answers EINVAL when the process has a second thread. Other refusals are policy.
HOST_CASE(single_threaded, "plain") {
    compute_for(duration / 2);
    check(unshare(CLONE_NEWUSER) == 0 || errno != EINVAL, "process has an extra thread");
    compute_until_deadline();
}

// libc starts these threads itself, past any hook.
HOST_CASE(libc_threads, "plain brief may_leave_sigprof may_block") {
    static std::atomic<int> expiries;
    sigevent event{.sigev_notify = SIGEV_THREAD};
    event.sigev_notify_function = [](sigval) { compute(), ++expiries; };
    timer_t timer;
    const itimerspec every_5_ms{{0, 5'000'000}, {0, 5'000'000}};
    check(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0, "timer_create fails");
    timer_settime(timer, 0, &every_5_ms, nullptr);
    thrd_t worker;
    const auto work = [](void*) { return compute_until_deadline(), 5; };
    check(thrd_create(&worker, work, nullptr) == thrd_success, "thrd_create fails");

    std::vector<char> buffer(KiB * KiB);
    aiocb request{.aio_fildes = open("/dev/zero", O_RDONLY), .aio_buf = buffer.data(), .aio_nbytes = buffer.size()};
    request.aio_sigevent.sigev_notify = SIGEV_NONE;
    for (const aiocb* waited = &request; running() || expiries == 0; compute(1'000'000)) {
        check(aio_read(&request) == 0 && aio_suspend(&waited, 1, nullptr) == 0, "aio is interrupted");
        check(aio_return(&request) == std::ssize(buffer), "aio is cut short");
    }
    int result = 0;
    check(thrd_join(worker, &result) == thrd_success && result == 5, "thread has the wrong result");
    timer_delete(timer);
}

// glibc carries each change of user to all threads by the signal that it shares with wick.
HOST_CASE(change_user, "may_hide_waits") {
    const uid_t own = geteuid(), other = own == 0 ? 65534 : own;
    auto workers = start_threads(2, compute_until_deadline);
    while (running()) {
        // In a user namespace the other user may not exist.
        check(seteuid(other) == 0 || errno == EINVAL, "seteuid fails");
        compute(200'000);
        check(seteuid(own) == 0 && setgid(getgid()) == 0, "the user cannot be changed back");
    }
}

// Capabilities belong to one thread, and glibc aborts if a change of user succeeds on some threads alone.
HOST_CASE(drop_capabilities, "plain may_hide_waits") {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> full{};
    check(syscall(SYS_capget, &header, full.data()) == 0, "capget fails");
    auto none = full;
    none[0].effective = 0;
    const gid_t own = getgid(), other = own + 1;
    const bool may_change = setegid(other) == 0 && setegid(own) == 0;
    do {
        compute_for(duration / 4);
        check(syscall(SYS_capset, &header, none.data()) == 0 && setgid(other) == -1, "the group can still be changed");
        check(syscall(SYS_capset, &header, full.data()) == 0, "capset fails");
        check(!may_change || (setegid(other) == 0 && setegid(own) == 0), "the group cannot be changed any more");
    } while (running());
}

// A cancellation that is pending while a profile ends waits for the program's own next cancellation point.
HOST_CASE(cancel_pending) {
    compute_until_deadline();
    static bool closed;
    const auto body = [](void*) -> void* {
        pthread_cancel(pthread_self());
        close_profile();
        closed = true;
        pthread_testcancel();
        return nullptr;
    };
    pthread_t thread;
    void* result = nullptr;
    check(pthread_create(&thread, nullptr, body, nullptr) == 0 && pthread_join(thread, &result) == 0, "no thread");
    check(closed && result == PTHREAD_CANCELED, "the thread is cancelled at another point");
}

}  // namespace
}  // namespace hosts
