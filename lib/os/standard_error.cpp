#include "os/standard_error.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tuple>

#include "os/own_thread.hpp"

namespace wick::os {
namespace {

// A pipe that nobody reads must not hold up the program.
constexpr int write_timeout_ms = 250;

struct stat initial_standard_error;

// A daemon closes standard error, and the next file or socket that it opens gets the number.
bool is_still_standard_error() {
    struct stat current{};
    // dup2 clears FD_CLOEXEC, so a descriptor that has it is no redirection.
    if (fstat(STDERR_FILENO, &current) != 0 || (fcntl(STDERR_FILENO, F_GETFD) & FD_CLOEXEC) != 0) return false;
    if (current.st_dev == initial_standard_error.st_dev && current.st_ino == initial_standard_error.st_ino) return true;
    // A redirection to a log file.
    return S_ISREG(current.st_mode) && (fcntl(STDERR_FILENO, F_GETFL) & O_APPEND) != 0;
}

}  // namespace

void record_standard_error() { fstat(STDERR_FILENO, &initial_standard_error); }

void write_standard_error(std::string_view text) {
    run_aside_with_host_descriptors([text] {
        pollfd writable{STDERR_FILENO, POLLOUT, 0};
        if (poll(&writable, 1, write_timeout_ms) != 1 || !is_still_standard_error()) return;
        std::ignore = write(STDERR_FILENO, text.data(), text.size());
    });
}

}  // namespace wick::os
