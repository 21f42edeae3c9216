// Programs that load a plugin which uses wick, and unload it again.
#include <link.h>

#include <csignal>
#include <cstdlib>
#include <latch>

#include "host.hpp"

namespace hosts {
namespace {

// Threads that were sampled, a fork and the exit all come after the plugin has gone.
HOST_CASE(unload_wick_plugin, "plain own_wick") {
    auto workers = start_threads(1, churn_heap_until_deadline);
    do {
        auto thread = start_threads(1, [] {
            for (const int rate : {99, 10'000}) {
                check(Plugin(HOSTS_WICK_PLUGIN).call("profile_work", rate), "the plugin's profile lacks its work");
            }
        });
    } while (running());
    in_child([] { compute(); });
    throw_and_catch();
}

// With no hook to tell it, wick must not depend on the host leaving signals alone.
HOST_CASE(signals_beside_wick_plugin, "plain own_wick") {
    const Plugin plugin(HOSTS_WICK_PLUGIN);
    auto thread = start_threads(1, [&] {
        do check(plugin.call("profile_work", 999), "the plugin's profile lacks its work");
        while (running());
    });
    sigset_t all, pending;
    sigfillset(&all);
    while (running()) {
        for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        compute_for(0.02);
        check(sigpending(&pending) == 0 && !sigismember(&pending, SIGPROF), "an unexpected signal arrives");
        pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
    }
}

// The plugin profiles itself while it is loaded and unloaded, and inside a walk of the modules.
HOST_CASE(profile_under_loader_lock, "plain own_wick") {
    setenv("HOSTS_PLUGIN_PROFILES_ITS_LOADING", "1", 1);
    do {
        const Plugin plugin(HOSTS_WICK_PLUGIN);
        const auto visit = [](dl_phdr_info*, size_t, void* loaded) {
            return static_cast<const Plugin*>(loaded)->call("profile_work", 999) ? 1 : 2;
        };
        check(dl_iterate_phdr(visit, const_cast<Plugin*>(&plugin)) == 1, "the plugin's profile lacks its work");
    } while (running());
}

// The child inherits the loader's lock held, and opens the first profile of that wick.
HOST_CASE(first_profile_in_locked_child, "plain own_wick") {
    const Plugin plugin(HOSTS_WICK_PLUGIN);
    static std::latch locked(1), forked(1);
    auto thread = start_threads(1, [] {
        dl_iterate_phdr([](dl_phdr_info*, size_t, void*) { return locked.count_down(), forked.wait(), 1; }, nullptr);
    });
    locked.wait();
    in_child([&] { check(plugin.call("profile_work", 999), "the plugin's profile lacks its work"); });
    forked.count_down();
    compute_until_deadline();
    compute_for(0.1);
}

}  // namespace
}  // namespace hosts
