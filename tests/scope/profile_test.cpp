#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <sstream>

#include <wick/wick.hpp>

#include "sampler/measuring.hpp"
#include "sampler/workloads.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/error.hpp"

using namespace wick;
using namespace wick::test;

namespace {

std::size_t count_in(const std::string& path) {
    return static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator(path), {}));
}

[[gnu::noinline]] void open_and_work(const std::filesystem::path& path) {
    const Profile profile{path};
    spin(0.2);
}

// Returns where the plugin's function was.
void* run_plugin(const char* path) {
    void* plugin = dlopen(path, RTLD_NOW);
    REQUIRE(plugin != nullptr);
    void* work = dlsym(plugin, "work");
    reinterpret_cast<void (*)(void (*)(double))>(work)(spin);
    dlclose(plugin);
    return work;
}

}  // namespace

TEST_CASE("a scope saves its picture, titled by where it was opened") {
    const Scratch folder;
    open_and_work(folder / "%n.svg");
    REQUIRE(count_in(folder.path()) == 1);
    const std::filesystem::path saved = *std::filesystem::directory_iterator(folder.path());
    CHECK_HAS(saved.filename().string(), "open_and_work");
    const std::string picture = read_file(saved);
    CHECK_HAS(picture, "open_and_work (profile_test.cpp:");
    CHECK_HAS(picture, "wick::test::spin");
    CHECK_HAS(picture, "99 Hz asked");
}

TEST_CASE("a bad path or option is reported at the start") {
    CHECK_HAS(error_of([] { Profile("/no/such/folder/a.svg"); }), "/no/such/folder/a.svg: No such file or directory");
    CHECK_HAS(error_of([] { Profile("a.png"); }), ".svg");
    CHECK_HAS(error_of([] { Profile({.rate = 0}); }), "rate must be a whole number from 1 to 10,000 Hz, not '0'");
    CHECK_HAS(error_of([] { Profile({.rate = 10'001}); }), "from 1 to 10,000");
    CHECK_HAS(error_of([] { Profile({.event = "cycle"}); }), "event must be cpu, cycles, instructions");
    CHECK_HAS(error_of([] { Profile({.clock = Clock::wall, .cpi = true}); }), "clock cpu");
    CHECK_HAS(error_of([] { profile_until_exit("/no/such/folder/a.svg"); }), "cannot write");
}

TEST_CASE("a run that is too short to sample gives valid files that say so") {
    const Recording recording = Profile({.rate = 1}).stop();
    CHECK_HAS(recording.trust_line(), "too short to sample");
    for (const Format format : {Format::svg, Format::speedscope, Format::pprof}) {
        std::stringstream text;
        recording.write(text, format);
        CHECK_HAS(format == Format::pprof ? read(text).recording.trust_line() : text.str(), "too short to sample");
    }
}

TEST_CASE("an unloaded library keeps its names, although another has taken its address") {
    Profile profile({.rate = 249});
    void* first = run_plugin(FIRST_PLUGIN);
    void* second = run_plugin(SECOND_PLUGIN);
    const Recording recording = profile.stop();
    const double both = under(recording, "(first|other)_plugin_work");
    CHECK(both == Approx(0.8e9).epsilon(0.1));
    CHECK(under(recording, "first_plugin_work") / both == Approx(0.5).margin(margin_of(0.5, 0.8 * 249)));
    if (first != second) SKIP_ALOUD("the loader chose another address");
}

TEST_CASE("a deep stack is marked where it is cut") {
    const std::function<void(int)> descend = [&](int depth) { depth == 0 ? spin(0.2) : descend(depth - 1); };
    Profile profile;
    descend(2000);
    const Recording recording = profile.stop();
    CHECK(recording.trust()->cut > 0);
    const Recording cut = recording.filtered({.focus = {"[frames cut]"}});
    CHECK(under(cut, "^main$") == cut.total());
    CHECK(under(cut, "spin") > cut.total() / 2);
}

TEST_CASE("with no profile open there is no thread and no timer") {
    const std::size_t threads = count_in("/proc/self/task"), descriptors = count_in("/proc/self/fd");
    {
        const Profile profile({.rate = 2000});
        CHECK(count_in("/proc/self/task") == threads + 1);
        CHECK(count_in("/proc/self/fd") == descriptors);
    }
    // The kernel lists a thread for a moment after it was joined.
    for (int wait = 0; wait < 5000 && count_in("/proc/self/task") > threads; ++wait) usleep(1000);
    CHECK(count_in("/proc/self/task") == threads);
    if (!std::filesystem::exists("/proc/self/timers")) SKIP_ALOUD("the kernel does not list timers");
    CHECK(read_file("/proc/self/timers").empty());
}

TEST_CASE("the dump at exit works by a call and by the environment") {
    const Scratch folder;
    const Outcome outcome = shell(folder, "WICK_OUTPUT=%n.pb.gz WICK_RATE=199 WICK_CLOCK=wall sample_until_exit");
    CHECK(outcome.status == 0);
    CHECK(outcome.err.empty());
    CHECK_HAS(read_file(folder / "primes.svg"), "count_by_division");
    const Recording recording = read(folder / "sample_until_exit.pb.gz").recording;
    CHECK(recording.trust()->rate == 199);
    CHECK(recording.trust()->clock == Clock::wall);
    CHECK(under(recording, "count_by_division") > 0);

    const Outcome bad = shell(folder, "WICK_OUTPUT=a.svg WICK_RATE=fast sample_until_exit");
    CHECK(bad.status == 0);
    CHECK_HAS(bad.err, "WICK_RATE must be a whole number from 1 to 10,000 Hz, not 'fast'; the program runs unprofiled");
}

TEST_CASE("in a forked child, pause and resume on the parent's profile do not affect the child's") {
    const bool is_child_paused = GENERATE(false, true);
    // Both profiles get the first pause bit of their process.
    Profile parent_profile({.paused = true});
    const pid_t child = fork();
    if (child == 0) {
        Profile child_profile({.paused = true});
        if (is_child_paused) {
            parent_profile.resume();
        } else {
            child_profile.resume();
            parent_profile.pause();
        }
        spin(0.2);
        // The exit status is the sampled time, in units of 10 ms.
        _exit(static_cast<int>(std::lround(child_profile.stop().total() / 1e7)));
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE(WIFEXITED(status));
    CHECK(WEXITSTATUS(status) == Approx(is_child_paused ? 0 : 20).margin(3));
}

TEST_CASE("a profile that ends before its first collection cycle reports blocked signals", "[timing]") {
    Profile profile;
    spin(0.1);
    const std::uint64_t all_signals = ~std::uint64_t{0};
    std::uint64_t previous_mask = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all_signals, &previous_mask, sizeof previous_mask);
    spin(0.3);
    const Recording recording = profile.stop();
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &previous_mask, nullptr, sizeof previous_mask);
    CHECK(recording.function("[signals blocked]").total == Approx(0.3e9).margin(0.04e9));
}
