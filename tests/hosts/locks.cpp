// Programs that keep the locks of the unwinder, the loader and the allocator busy.
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <x86intrin.h>

#include <array>
#include <climits>
#include <csignal>
#include <deque>

#include "host.hpp"

namespace hosts {
namespace {

// Not inlined, since minimal debug info from Clang gives an inlined function no namespace.
[[gnu::noinline]] void list_modules() {
    int count = 0;
    dl_iterate_phdr([](dl_phdr_info*, size_t, void* total) { return ++*static_cast<int*>(total), 0; }, &count);
    check(count >= 2, "modules are missing");
}

std::string copy_of_plugin() {
    const int original = open(HOSTS_PLUGIN, O_RDONLY), copy = memfd_create("plugin", 0);
    check(sendfile(copy, original, nullptr, INT_MAX) > 0 && close(original) == 0, "the plugin cannot be copied");
    return "/proc/self/fd/" + std::to_string(copy);
}

HOST_CASE(plain) { compute_until_deadline(); }

HOST_CASE(exceptions) {
    auto threads = start_threads(3, [] {
        while (running()) throw_and_catch();
    });
}

// Cancellation unwinds the stack and runs destructors.
HOST_CASE(cancel, "brief") {
    while (running()) {
        int destroyed = 0;
        auto body = [](void* count) -> void* {
            CountOnExit guard{*static_cast<int*>(count)};
            for (;;) {
                compute();
                pthread_testcancel();
            }
        };
        pthread_t thread;
        void* result = nullptr;
        check(pthread_create(&thread, nullptr, body, &destroyed) == 0, "pthread_create fails");
        pthread_cancel(thread);
        pthread_join(thread, &result);
        check(result == PTHREAD_CANCELED && destroyed == 1, "cancellation skips a destructor");
    }
}

// Loads a library, runs code inside it and unloads it, next to threads that compute.
HOST_CASE(dlopen_storm, "seams") {
    auto workers = start_threads(1, compute_until_deadline);
    auto loaders = start_threads(2, [] {
        const std::vector<unsigned char> zeros(64 * KiB);
        while (running()) {
            void* zlib = dlopen("libz.so.1", RTLD_NOW);
            void* optional = dlopen("libsqlite3.so.0", RTLD_LAZY);
            check(zlib != nullptr, "libz.so.1 does not load");
            using Adler = unsigned long (*)(unsigned long, const unsigned char*, unsigned);
            auto adler = reinterpret_cast<Adler>(dlsym(zlib, "adler32"));
            check(adler && adler(1, zeros.data(), 64 * KiB) == 0xf0001, "wrong checksum");
            dlclose(zlib);
            if (optional) dlclose(optional);
        }
    });
}

HOST_CASE(iterate_phdr) {
    auto threads = start_threads(3, [] {
        while (running()) list_modules();
    });
}

HOST_CASE(backtraces) {
    auto threads = start_threads(3, [] {
        while (running()) {
            descend(10, [] {
                void* frames[64];
                check(backtrace(frames, 64) > 10, "backtrace is too short");
            });
        }
    });
}

HOST_CASE(malloc_storm) { auto threads = start_threads(3, churn_heap_until_deadline); }

// Takes all but a few keys, so that each thread allocates room for its values.
HOST_CASE(many_keys, "brief") {
    static std::atomic<std::size_t> destroyed;
    std::vector<pthread_key_t> keys(PTHREAD_KEYS_MAX - 16);
    for (pthread_key_t& key : keys) check(pthread_key_create(&key, [](void*) { ++destroyed; }) == 0, "keys run out");
    std::size_t rounds = 0;
    for (; running(); ++rounds) {
        auto threads = start_threads(3, [&] {
            for (pthread_key_t& key : keys) pthread_setspecific(key, &key);
            churn_heap(3000);
            for (pthread_key_t& key : keys) check(pthread_getspecific(key) == &key, "a key's value changes");
        });
    }
    check(destroyed == rounds * 3 * keys.size(), "a key's destructor is skipped");
}

// Each load makes running threads allocate at their next use of thread-local data, and there are more copies than a
// thread's table has room for.
HOST_CASE(tls_plugins, "seams") {
    std::array<std::string, 24> copies;
    for (std::string& path : copies) path = copy_of_plugin();
    auto workers = start_threads(1, churn_heap_until_deadline);
    auto loaders = start_threads(2, [&] {
        while (running()) {
            std::deque<Plugin> plugins(copies.begin(), copies.end());
            for (const Plugin& plugin : plugins)
                check(plugin.call("count_in_tls", 20'000), "thread-local data changes");
        }
    });
}

// Forks now and then while the loader maps and relocates a library, and every few instructions while it publishes it.
void fork_at_step(int, siginfo_t* step, void*) {
    static int steps;
    dl_find_object found{};
    _dl_find_object(step->si_addr, &found);
    if (reinterpret_cast<std::uintptr_t>(found.dlfo_map_start) != getauxval(AT_BASE)) return;
    const link_map* newest = found.dlfo_link_map;
    while (newest->l_next != nullptr) newest = newest->l_next;
    static const link_map* const earlier = newest;
    const bool publishes = newest != earlier && _dl_find_object(newest->l_ld, &found) == 0;
    if (++steps % (publishes ? 16 : 4000) == 0) in_child([] {});
}

// The children have the loader's tables half written, as when one thread loads a library while another forks.
HOST_CASE(fork_inside_dlopen, "plain brief seams") {
    // The table of thread-local data has room for this many more libraries, and the next makes it grow.
    std::deque<Plugin> plugins;
    while (plugins.size() < 62) plugins.emplace_back(copy_of_plugin());
    const std::string path = copy_of_plugin();
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = fork_at_step;
    sigaction(SIGTRAP, &action, nullptr);
    constexpr std::uint64_t trap_flag = 0x100;
    __writeeflags(__readeflags() | trap_flag);
    plugins.emplace_back(path);
    __writeeflags(__readeflags() & ~trap_flag);
    check(plugins.back().call("count_in_tls", 1000), "thread-local data changes");
    compute_until_deadline();
}

}  // namespace
}  // namespace hosts
