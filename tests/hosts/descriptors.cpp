// Programs that close, count on or run out of file descriptors.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <array>
#include <string_view>

#include "host.hpp"

namespace hosts {
namespace {

// Closes every inherited descriptor, then owns the freed numbers.
HOST_CASE(close_fds, "cut_some") {
    compute_for(duration / 4);
    closefrom(3);
    constexpr std::string_view text = "these bytes belong to the program";
    std::array<int, 16> files;
    for (int& file : files) {
        file = memfd_create("data", 0);
        check(pwrite(file, text.data(), text.size(), 0) == std::ssize(text), "pwrite fails");
    }
    for (int round = 0; running(); ++round) descend(round % 32 * 300, [] { compute(1'000'000); });
    for (int file : files) {
        char content[64];
        const ssize_t length = pread(file, content, sizeof content, 0);
        check(length >= 0, "file is closed or replaced");
        check(std::string_view(content, static_cast<size_t>(length)) == text, "file content changes");
        check(lseek(file, 0, SEEK_CUR) == 0, "file position moves");
    }
}

// open() returns the lowest free number, which is how a program redirects its input.
HOST_CASE(lowest_fd, "brief") {
    while (running()) {
        close(STDIN_FILENO);
        {
            auto workers = start_threads(1, [] { compute_for(0.02); });
        }
        check(open("/dev/null", O_RDONLY) == STDIN_FILENO, "descriptor 0 is taken");
    }
}

// Needs 24 of its 32 descriptors while 40 threads run, and ends with none to spare.
HOST_CASE(few_fds, "plain brief") {
    const rlimit limit{32, 32};
    check(setrlimit(RLIMIT_NOFILE, &limit) == 0, "setrlimit fails");
    auto workers = start_threads(40, compute_until_deadline);
    compute_for(duration / 2);
    int opened = 0;
    while (open("/dev/null", O_RDONLY) >= 0) ++opened;
    check(opened >= 24, "descriptors run out early");
}

// Closing any descriptor of a file drops the process's locks on it, and this file is one that a profiler reads.
HOST_CASE(record_locks, "plain") {
    const int file = open("/proc/self/exe", O_RDONLY);
    struct flock lock{.l_type = F_RDLCK};
    check(fcntl(file, F_SETLK, &lock) == 0, "the file cannot be locked");
    compute_until_deadline();
    close_profile();
    in_child([&] {
        lock = {.l_type = F_WRLCK};
        check(fcntl(file, F_GETLK, &lock) == 0 && lock.l_type == F_RDLCK, "the lock is lost");
    });
}

}  // namespace
}  // namespace hosts
