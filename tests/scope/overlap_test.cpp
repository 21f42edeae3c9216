// Profiles that nest, overlap and pause.
#include <latch>
#include <random>
#include <thread>

#include <wick/wick.hpp>

#include "sampler/measuring.hpp"
#include "sampler/workloads.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick;
using namespace wick::test;

namespace {

// Each gives the CPU seconds that it took.
[[gnu::always_inline]] inline double measured_spin(double seconds) {
    const double start = thread_seconds();
    spin(seconds);
    return thread_seconds() - start;
}
[[gnu::noinline]] double early_work(double seconds) { return measured_spin(seconds); }
[[gnu::noinline]] double middle_work(double seconds) { return measured_spin(seconds); }
[[gnu::noinline]] double late_work(double seconds) { return measured_spin(seconds); }

void check_time(const Recording& recording, const std::string& function, double truth) {
    CAPTURE(function, recording.trust_line());
    const double samples = truth * std::min<double>(recording.trust()->rate, tick_rate());
    CHECK(under(recording, function) / 1e9 == Approx(truth).epsilon(deviations / std::sqrt(samples)));
}

}  // namespace

TEST_CASE("an inner profile has its own stretch and rate, and leaves the outer one running", "[timing]") {
    Profile outer({.rate = 199});
    const double early = early_work(0.4);
    Profile inner({.rate = 999});
    const double middle = middle_work(0.4);
    const Recording inside = inner.stop();
    const double late = late_work(0.4);
    const Recording whole = outer.stop();

    check_time(inside, "middle_work", middle);
    CHECK(under(inside, "(early|late)_work") == 0);
    check_time(whole, "early_work", early);
    check_time(whole, "middle_work", middle);
    check_time(whole, "late_work", late);
    CHECK(whole.trust()->achieved_rate() < 199 * 1.1);
}

TEST_CASE("profiles overlap on threads, each with its own options", "[timing]") {
    std::latch opened(2), both_worked(2);
    Recording waiters;
    double middle = 0;
    Profile everyone({.rate = 249});
    std::jthread waiter([&] {
        Profile own({.rate = 499, .clock = Clock::wall, .threads = Threads::current});
        opened.arrive_and_wait();
        middle = middle_work(0.4);
        both_worked.arrive_and_wait();
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
        waiters = own.stop();
    });
    opened.arrive_and_wait();
    Profile own({.rate = 1999, .threads = Threads::current});
    const double early = early_work(0.4);
    both_worked.arrive_and_wait();
    // The first to open is the first to stop.
    const Recording all = everyone.stop();
    const double late = late_work(0.4);
    const Recording mine = own.stop();
    waiter.join();

    check_time(all, "early_work", early);
    check_time(all, "middle_work", middle);
    CHECK(under(all, "late_work") == 0);
    CHECK(all.filtered({.off_cpu = true}).empty());

    check_time(mine, "early_work", early);
    check_time(mine, "late_work", late);
    CHECK(under(mine, "middle_work") == 0);

    check_time(waiters.filtered({.states = {State::running}}), "middle_work", middle);
    CHECK(under(waiters, "(early|late)_work") == 0);
    CHECK(under(waiters, "sleep_for") > 0.2e9);
}

TEST_CASE("ten thousand calls of 100 microseconds between pauses add up to their true shares", "[timing]") {
    const auto [rate, threads] = GENERATE(std::pair{199, Threads::all}, std::pair{1999, Threads::current});
    CAPTURE(rate);
    Profile unpaused({.rate = 199});
    Profile profile({.rate = rate, .threads = threads, .paused = true});
    // Ticks come at fixed intervals. A cycle of fixed length can resonate with them, and be hit in a few phases only.
    std::mt19937 random(1);
    std::uniform_real_distribution<double> early_seconds(10e-6, 110e-6);
    double early = 0, middle = 0, late = 0;
    for (int call = 0; call < 10'000; ++call) {
        early += early_work(early_seconds(random));
        profile.resume();
        middle += middle_work(25e-6);
        late += late_work(75e-6);
        profile.pause();
    }
    const Recording recording = profile.stop();
    const double share = middle / (middle + late), samples = (middle + late) * std::min<double>(rate, tick_rate());
    CHECK(under(recording, "early_work") == 0);
    CHECK(under(recording, "middle_work") / recording.total() == Approx(share).margin(margin_of(share, samples)));
    check_time(recording, "(middle|late)_work", middle + late);
    CHECK(seconds(recording.trust()->used) == Approx(middle + late).epsilon(deviations / std::sqrt(samples)));
    check_time(unpaused.stop(), "early_work", early);
}

TEST_CASE("a profile that ends in a pause takes no time from the next to pause") {
    const Threads threads = GENERATE(Threads::all, Threads::current);
    Profile outer({.rate = 199, .threads = threads});
    double middle = 0;
    {
        Profile inner({.threads = threads, .paused = true});
        inner.stop();
        middle = middle_work(0.4);
    }
    outer.pause();
    check_time(outer.stop(), "middle_work", middle);
}

TEST_CASE("a block of 5 ms gets samples at a high rate", "[timing]") {
    if (!has_perf_events()) SKIP_ALOUD("perf events are denied");
    Profile profile({.rate = 9999, .threads = Threads::current});
    early_work(0.005);
    const Recording recording = profile.stop();
    CAPTURE(recording.trust_line());
    CHECK(recording.trust()->samples >= 20);
    CHECK(under(recording, "early_work") > recording.total() / 2);
}

TEST_CASE("the callable form passes on a result, a reference or an exception") {
    const Scratch folder;
    const auto work = [] { return std::make_unique<double>(early_work(0.1)); };
    CHECK(*profile(folder / "result.folded", work) >= 0.1);
    CHECK_HAS(read_file(folder / "result.folded"), "early_work");

    int number = 0;
    CHECK(&profile(folder / "reference.folded", [&]() -> int& { return number; }) == &number);

    const auto fail = [] { throw std::range_error(std::to_string(late_work(0.1))); };
    CHECK_THROWS_AS(profile(folder / "thrown.folded", fail), std::range_error);
    CHECK_HAS(read_file(folder / "thrown.folded"), "late_work");
}
