// A program that walks its own stacks with libunwind, of which wick's handler uses a private copy.
#include <libunwind.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <array>
#include <vector>

#include "host.hpp"

namespace hosts {
namespace {

void walk_own_stack() {
    descend(10, [] {
        unw_context_t context;
        unw_cursor_t cursor;
        unw_getcontext(&context);
        check(unw_init_local(&cursor, &context) == 0, "unw_init_local fails");
        int depth = 0;
        while (unw_step(&cursor) > 0) ++depth;
        std::array<void*, 64> frames{};
        check(depth > 10 && unw_backtrace(frames.data(), frames.size()) > 10, "backtrace is too short");
    });
}

// Without its cache, libunwind is inside its locks at each step.
void walk_until_deadline() {
    unw_set_caching_policy(unw_local_addr_space, UNW_CACHE_NONE);
    while (running()) {
        walk_own_stack();
        unw_flush_cache(unw_local_addr_space, 0, 0);
    }
}

// libunwind checks addresses with a pipe, whose numbers must not be those of the program's files. A pipe that another
// descriptor table holds would have the lowest numbers, or with those taken the first past 1023.
HOST_CASE(own_libunwind, "plain may_leave_sigprof") {
    const int standard_output = dup(STDOUT_FILENO);
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    const int file = memfd_create("data", 0);
    check(pwrite(file, "data", 4, 0) == 4, "pwrite fails");
    std::vector<int> descriptors{dup2(file, STDIN_FILENO), dup2(file, STDOUT_FILENO)};
    for (int count = 0; count < 16; ++count) descriptors.push_back(dup(file));
    if (limit.rlim_max > 1025) descriptors.insert(descriptors.end(), {dup2(file, 1024), dup2(file, 1025)});
    {
        auto threads = start_threads(3, walk_until_deadline);
    }
    for (const int descriptor : descriptors) {
        check(lseek(descriptor, 0, SEEK_CUR) == 0, "a file is closed, read or written to");
    }
    dup2(standard_output, STDOUT_FILENO);
}

// Each child is sampled in code that is new to wick, while a lock of the host's libunwind may have stayed held.
HOST_CASE(own_libunwind_fork, "plain brief seams may_leave_sigprof") {
    auto threads = start_threads(2, walk_until_deadline);
    while (running()) in_child([] { churn_heap(5000); });
}

HOST_CASE(own_libunwind_then_plugin, "plain own_wick") {
    auto threads = start_threads(2, walk_until_deadline);
    const Plugin plugin(HOSTS_WICK_PLUGIN);
    while (running()) check(plugin.call("profile_work", 10'000), "the plugin's profile lacks its work");
}

}  // namespace
}  // namespace hosts
