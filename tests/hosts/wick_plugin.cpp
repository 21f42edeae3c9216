// A plugin that profiles itself. A host that does not link wick gets it through here, too late for its hooks.
#include <cstdlib>
#include <ctime>
#include <sstream>

#include <wick/profile.hpp>

namespace {

// This thread's time as the kernel's ticks count it. On a crowded machine, a thread that keeps reading its exact clock
// is switched out between ticks, and can run for long with no sample.
constexpr clockid_t ticked_clock = -4;

void spin(long milliseconds) {
    const auto used = [] {
        timespec time{};
        clock_gettime(ticked_clock, &time);
        return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
    };
    for (const long end = used() + milliseconds; used() < end;) {
        for (int turn = 0; turn < 100'000; ++turn) asm volatile("");
    }
}

}  // namespace

extern "C" bool profile_work(int rate) {
    wick::Profile profile({.rate = rate});
    spin(50);
    return profile.stop().function("profile_work").total > 0;
}

extern "C" bool open_and_close(int rate) {
    wick::Profile profile({.rate = rate});
    spin(2);
    return profile.stop().trust().has_value();
}

// Both run with the loader's lock held.
[[gnu::constructor, gnu::destructor]] static void profile_loading() {
    if (std::getenv("HOSTS_PLUGIN_PROFILES_ITS_LOADING") == nullptr) return;
    wick::Profile profile({.rate = 999});
    spin(20);
    for (const wick::Format format : {wick::Format::svg, wick::Format::html, wick::Format::pprof}) {
        std::ostringstream out;
        profile.stop().write(out, format);
    }
}
