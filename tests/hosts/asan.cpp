// Programs that are built with AddressSanitizer, while wick is not.
#include <sys/mman.h>

#include <cstdlib>
#include <fstream>

#include "host.hpp"

namespace hosts {
namespace {

HOST_CASE(asan_busy, "plain sanitized") {
    auto workers = start_threads(1, churn_heap_until_deadline);
    while (running()) auto threads = start_threads(2, [] { throw_and_catch(), churn_heap(300); });
    // The sanitizer calls a hook on each new thread before that thread's own code runs.
    std::ifstream timers("/proc/self/timers");
    int count = 0;
    for (std::string word; timers >> word;) count += word == "ID:" ? 1 : 0;
    check(count < 8, "threads leave timers behind");
}

// The child abandons wick's state. The sanitizer warns of the collector that the child lacks, as of any other thread.
HOST_CASE(asan_finds_no_leak_in_child, "plain sanitized") {
    compute_until_deadline();
    const pid_t child = fork();
    if (child == 0) {
        dup2(memfd_create("warning", 0), STDERR_FILENO);
        compute_for(0.02);
        exit(0);
    }
    await_child(child, 0);
}

// The sanitizer still does its own job. Its symbolizer is a process that nobody waits for.
HOST_CASE(asan_reports, "plain sanitized may_outlive") {
    const int report = memfd_create("report", 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(report, STDERR_FILENO);
        compute_for(0.02);
        char* block = static_cast<char*>(std::malloc(8));
        keep(block);
        _exit(block[8] == 0 ? 2 : 3);
    }
    compute_until_deadline();
    await_child(child, 1);
    std::string text(KiB, '\0');
    check(pread(report, text.data(), text.size(), 0) > 0 && text.find("heap-buffer-overflow") != text.npos,
          "the overflow goes unreported");
}

}  // namespace
}  // namespace hosts
