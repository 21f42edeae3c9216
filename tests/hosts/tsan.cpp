// Programs that are built with ThreadSanitizer, while wick is not.
#include "host.hpp"

namespace hosts {
namespace {

// The sanitizer fails a program in which it has seen a race. Each thread takes over the steps' memory of an earlier
// one, and the profile ends while they are at it.
HOST_CASE(tsan_busy, "plain sanitized") {
    std::atomic<bool> done = false;
    const auto goes_on = [&] { return !done.load(std::memory_order_relaxed); };
    auto workers = start_threads(1, [&] {
        while (goes_on()) in_step([] { compute(); });
    });
    auto starters = start_threads(2, [&] {
        while (goes_on()) auto threads = start_threads(1, [] { in_step([] { throw_and_catch(), churn_heap(300); }); });
    });
    compute_until_deadline();
    close_profile();
    compute_for(0.05);
    done.store(true, std::memory_order_relaxed);
}

}  // namespace
}  // namespace hosts
