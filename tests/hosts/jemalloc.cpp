// Programs that link jemalloc, whose locks are held across a fork and whose first call on a thread does much.
#include <dlfcn.h>

#include "host.hpp"

namespace hosts {
namespace {

HOST_CASE(jemalloc_storm, "plain") {
    check(dlsym(RTLD_DEFAULT, "mallctl") != nullptr, "jemalloc is not loaded");
    auto workers = start_threads(2, churn_heap_until_deadline);
    while (running()) auto threads = start_threads(2, [] { churn_heap(3000); });
}

HOST_CASE(jemalloc_fork, "plain seams brief") {
    auto workers = start_threads(1, churn_heap_until_deadline);
    fork_repeatedly([] { churn_heap(3000); });
}

}  // namespace
}  // namespace hosts
