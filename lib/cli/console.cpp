#include "console.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>

#include <wick/error.hpp>

namespace wick::cli {
namespace {

std::string_view variable(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace

void report(std::string_view message) { std::cerr << "wick: " + printable(message) + "\n"; }

bool takes_control_codes(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }

Terminal terminal_of(int descriptor) {
    Terminal terminal;
    if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0) {
        terminal.columns = size.ws_col > 0 ? size.ws_col : 80;
        terminal.color = variable("NO_COLOR").empty() && takes_control_codes(descriptor);
    }
    const std::string_view columns = variable("COLUMNS");
    std::from_chars(columns.data(), columns.data() + columns.size(), terminal.columns);
    return terminal;
}

void to_standard_output(const std::function<void()>& write) {
    std::signal(SIGPIPE, SIG_IGN);
    try {
        write();
    } catch (const Error&) {
        pollfd output{STDOUT_FILENO, 0, 0};
        if (poll(&output, 1, 0) != 1 || (output.revents & (POLLERR | POLLHUP)) == 0) throw;
    }
}

void print(std::string_view text) {
    to_standard_output([&] {
        if (!(std::cout << text << std::flush)) {
            throw Error(std::string("cannot write to standard output: ") + std::strerror(errno));
        }
    });
}

}  // namespace wick::cli
