// Programs that would notice an interrupted call or a changed errno.
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>

#include "host.hpp"

namespace hosts {
namespace {

// The program has no signal handlers, so each call ends only by its 1 ms timeout.
void wait_in_every_way(uint64_t burst) {
    int sockets[2];
    check(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0, "socketpair fails");
    const timeval one_ms{0, 1000};
    setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &one_ms, sizeof one_ms);
    const int epoll = epoll_create1(0);
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);

    while (running()) {
        compute(burst);
        const timespec pause{0, 1'000'000};
        check(nanosleep(&pause, nullptr) == 0, "nanosleep is interrupted");

        compute(burst);
        pollfd request{sockets[0], POLLIN, 0};
        check(poll(&request, 1, 1) == 0, "poll is interrupted");

        compute(burst);
        epoll_event event;
        check(epoll_wait(epoll, &event, 1, 1) == 0, "epoll_wait is interrupted");

        compute(burst);
        timeval timeout = one_ms;
        check(select(0, nullptr, nullptr, nullptr, &timeout) == 0, "select is interrupted");

        compute(burst);
        timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += 1'000'000;
        until.tv_sec += until.tv_nsec / 1'000'000'000;
        until.tv_nsec %= 1'000'000'000;
        check(sem_timedwait(&semaphore, &until) == -1 && errno == ETIMEDOUT, "sem_timedwait is interrupted");

        compute(burst);
        char byte;
        check(recv(sockets[0], &byte, 1, 0) == -1 && errno == EAGAIN, "recv is interrupted");
    }
}

HOST_CASE(eintr_bursts, "brief") { wait_in_every_way(3'000'000); }

HOST_CASE(eintr_neighbours) {
    auto workers = start_threads(2, compute_until_deadline);
    wait_in_every_way(0);
}

// Spends its time in the kernel, in calls that give up when a signal is pending.
HOST_CASE(eintr_kernel) {
    const int zero = open("/dev/zero", O_RDONLY);
    std::vector<char> buffer(KiB * KiB);
    while (running()) {
        check(read(zero, buffer.data(), buffer.size()) == std::ssize(buffer), "read is cut short");
        check(poll(nullptr, 0, 0) == 0, "poll is interrupted");
    }
}

// Fresh threads and varying depths keep the work on new stack pages.
HOST_CASE(errno_kept, "cut_some brief") {
    for (int round = 0; running(); ++round) {
        auto thread = start_threads(1, [round] {
            for (int value : {EDOM, EINTR, 0}) {
                errno = value;
                descend(round % 8 * 500, [] { compute(2'000'000); });
                check(errno == value, "errno changes");
            }
        });
    }
}

}  // namespace
}  // namespace hosts
