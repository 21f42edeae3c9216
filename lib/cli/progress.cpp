#include "progress.hpp"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <iostream>
#include <mutex>

#include "console.hpp"

namespace wick::cli {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

void show(const std::stop_token& stop, const std::string& activity, steady_clock::time_point start) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    bool is_shown = false;
    for (auto due = std::max(start + 1s, steady_clock::now() + 50ms);
         !sleeper.wait_until(lock, stop, due, [&] { return stop.stop_requested(); });
         due = steady_clock::now() + 250ms) {
        const auto seconds = (steady_clock::now() - start) / 1s;
        // With wrapping off, a long line stays on the one row that can be wiped.
        const std::string line = "\r\x1b[?7lwick: " + std::to_string(seconds) + " s, " + activity + "\x1b[K\x1b[?7h";
        is_shown |= write(STDERR_FILENO, line.data(), line.size()) > 0;
    }
    if (is_shown) std::cerr << "\r\x1b[K";
}

}  // namespace

Progress::Progress(const std::string& activity) {
    static const steady_clock::time_point start = steady_clock::now();
    if (takes_control_codes(STDERR_FILENO)) thread_ = std::jthread(show, printable(activity), start);
}

}  // namespace wick::cli
