#include <poll.h>

#include <latch>
#include <mutex>
#include <sstream>
#include <thread>

#include "sampler/measuring.hpp"
#include "sampler/waiters.hpp"
#include "sampler/workloads.hpp"
#include "support/catch.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::chrono_literals;
using std::chrono::steady_clock;

namespace {

double in_state(const Recording& recording, const char* thread, State state) {
    return recording.filtered({.threads = {thread}, .states = {state}}).total() / 1e9;
}

template <class Work>
std::jthread named_thread(const char* name, Work work) {
    return std::jthread([=] {
        pthread_setname_np(pthread_self(), name);
        work();
    });
}

template <class Work>
double wall_seconds_of(Work work) {
    const auto start = steady_clock::now();
    work();
    return seconds(steady_clock::now() - start);
}

[[gnu::noinline]] void long_naps() { std::this_thread::sleep_for(7ms); }
[[gnu::noinline]] void short_naps() { std::this_thread::sleep_for(2ms); }
[[gnu::noinline]] void busy_work() { spin(0.003); }

[[gnu::noinline]] void parse_request() { spin(0.0001); }
[[gnu::noinline]] void compute_reply() { spin(0.012); }

cpu_set_t get_current_cpu_set() {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    return cpus;
}

std::vector<std::jthread> start_spinning_threads(std::size_t count, const cpu_set_t& cpus) {
    std::vector<std::jthread> threads(count);
    for (std::jthread& thread : threads) {
        thread = std::jthread([cpus](const std::stop_token& stop) {
            sched_setaffinity(0, sizeof cpus, &cpus);
            while (!stop.stop_requested()) {
            }
        });
    }
    return threads;
}

}  // namespace

TEST_CASE("each thread's wall time is there, in its state, and no sleeper is disturbed") {
    std::array<int, 2> pipe_ends{};
    REQUIRE(pipe(pipe_ends.data()) == 0);
    std::mutex mutex;
    std::unique_lock held(mutex);
    std::atomic<bool> done = false;
    std::atomic<int> interruptions = 0;
    std::latch started(4);
    const auto start = [&](const char* name, auto work) {
        return named_thread(name, [&started, work] {
            started.count_down();
            work();
        });
    };
    const auto locker = start("locker", [&] { const std::lock_guard lock(mutex); });
    const auto reader = start("reader", [&] {
        pollfd request{pipe_ends[0], POLLIN, 0};
        interruptions += poll(&request, 1, -1) != 1;
    });
    const auto sleeper = start("sleeper", [&] {
        while (!done) interruptions += usleep(400'000) != 0;
    });
    const auto worker = start("worker", [&] {
        while (!done) spin(0.01);
    });
    started.wait();

    Profile profile({.clock = Clock::wall});
    const double elapsed = wall_seconds_of([] { std::this_thread::sleep_for(2s); });
    const Recording recording = profile.stop();
    done = true;
    held.unlock();
    close(pipe_ends[1]);

    INFO(recording.trust_line());
    const double margin = margin_of(0.5, elapsed * 99) * elapsed;
    CHECK(in_state(recording, "locker", State::lock) == Approx(elapsed).margin(margin));
    CHECK(in_state(recording, "reader", State::io) == Approx(elapsed).margin(margin));
    CHECK(in_state(recording, "sleeper", State::sleep) == Approx(elapsed).margin(margin));
    CHECK(in_state(recording, "worker", State::running) + in_state(recording, "worker", State::runnable) ==
          Approx(elapsed).margin(margin));
    CHECK(recording.filtered({.threads = {"worker"}, .off_cpu = true}).total() / 1e9 ==
          Approx(in_state(recording, "worker", State::runnable)));
    CHECK(seconds(recording.trust()->used) == Approx(5 * elapsed).epsilon(0.05));
    CHECK(recording.total() / 1e9 == Approx(5 * elapsed).epsilon(0.05));
    CHECK(interruptions == 0);
}

TEST_CASE("waits that are shorter than the period get their true shares") {
    const int rate = GENERATE(99, 999);
    Profile profile({.rate = rate, .clock = Clock::wall, .threads = Threads::current});
    std::array<double, 3> truth{};
    double on_processor = 0;
    while (truth[0] + truth[1] + truth[2] < 3) {
        truth[0] += wall_seconds_of(long_naps);
        truth[1] += wall_seconds_of(short_naps);
        const double before = thread_seconds();
        truth[2] += wall_seconds_of(busy_work);
        on_processor += thread_seconds() - before;
    }
    const Recording recording = profile.stop();
    INFO(recording.trust_line());
    const double total = truth[0] + truth[1] + truth[2];
    const auto check_share = [&](const Recording& part, const char* name, double measured) {
        CAPTURE(rate, name);
        const double share = measured / total;
        CHECK(under(part, name) / 1e9 / total == Approx(share).margin(margin_of(share, total * 99)));
    };
    check_share(recording, "long_naps", truth[0]);
    check_share(recording, "short_naps", truth[1]);
    check_share(recording, "busy_work", truth[2]);
    check_share(recording.filtered({.states = {State::running}}), "busy_work", on_processor);
    CHECK(recording.total() / 1e9 == Approx(total).epsilon(0.03));
}

TEST_CASE("threads that wait for a processor are shown so") {
    const cpu_set_t one_core = get_current_cpu_set();
    std::atomic<double> waited = 0;
    Profile profile({.clock = Clock::wall});
    {
        std::vector<std::jthread> threads(4);
        for (std::jthread& thread : threads) {
            thread = named_thread("crowded", [&] {
                sched_setaffinity(0, sizeof one_core, &one_core);
                waited += wall_seconds_of([] { spin(0.5); }) - 0.5;
            });
        }
    }
    const Recording recording = profile.stop();
    const double total = 2 + waited, margin = margin_of(0.25, total * 99) * total;
    CHECK(in_state(recording, "crowded", State::running) == Approx(2).margin(margin));
    CHECK(in_state(recording, "crowded", State::runnable) == Approx(waited).margin(margin));
}

TEST_CASE("run-queue delay belongs to the blocking call after a wake-up, and to the running code after a preemption") {
    const int rate = GENERATE(99, 999);
    const bool is_preempted = GENERATE(false, true);
    const cpu_set_t one_core = get_current_cpu_set();
    const std::vector<std::jthread> competitors = start_spinning_threads(3, one_core);
    double wait_seconds = 0, work_seconds = 0;
    Profile profile({.rate = rate, .clock = Clock::wall});
    named_thread("worker", [&] {
        sched_setaffinity(0, sizeof one_core, &one_core);
        for (int request = 0; wait_seconds + work_seconds < 2; ++request) {
            wait_seconds += wall_seconds_of(short_naps);
            work_seconds += wall_seconds_of(is_preempted && request % 10 == 0 ? compute_reply : parse_request);
        }
    }).join();
    const Recording recording = profile.stop().filtered({.threads = {"worker"}});
    CAPTURE(rate, is_preempted, wait_seconds, work_seconds, recording.trust_line());
    const double total = wait_seconds + work_seconds, margin = margin_of(work_seconds / total, total * 99) * total;
    CHECK(under(recording, "parse_request|compute_reply") / 1e9 == Approx(work_seconds).margin(margin));
    CHECK(under(recording, "short_naps") / 1e9 == Approx(wait_seconds).margin(margin_of(0.5, total * 99) * total));
}

TEST_CASE("threads that end soon after their wait for a processor keep that time") {
    const cpu_set_t one_core = get_current_cpu_set();
    const std::vector<std::jthread> competitors = start_spinning_threads(6, one_core);
    std::atomic<double> queued_seconds = 0;
    Profile profile({.clock = Clock::wall});
    while (queued_seconds < 3) {
        std::vector<std::jthread> threads(4);
        for (std::jthread& thread : threads) {
            thread = named_thread("brief", [&] {
                const double cpu_start = thread_seconds();
                const double elapsed = wall_seconds_of([&] {
                    sched_setaffinity(0, sizeof one_core, &one_core);
                    spin(0.008);
                });
                queued_seconds += elapsed - (thread_seconds() - cpu_start);
            });
        }
    }
    const Recording recording = profile.stop();
    INFO(recording.trust_line());
    CHECK(in_state(recording, "brief", State::runnable) ==
          Approx(queued_seconds.load()).epsilon(deviations / std::sqrt(queued_seconds * 99)));
}

TEST_CASE("a wait for a processor from before a profile is not in it") {
    const cpu_set_t one_core = get_current_cpu_set();
    // The outer profile's rounds span the start and the end of the inner ones.
    const Profile outer({.clock = Clock::wall});
    const std::vector<std::jthread> threads = start_spinning_threads(12, one_core);
    for (int round = 0; round < 5; ++round) {
        Profile inner({.rate = 1000, .clock = Clock::wall});
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        const Trust trust = inner.stop().trust().value_or(Trust{});
        // A running thread's samples may be a tick ahead of it.
        CHECK(seconds(trust.sampled) < seconds(trust.used) + 12 / tick_rate());
    }
}

TEST_CASE("blocked threads have whole stacks, however they keep their frames") {
    using Build = std::pair<std::string, void (*)(const Wait&)>;
    const auto [build, outer] = GENERATE(Build{"unoptimised", unoptimised::outer}, Build{"optimised", optimised::outer},
                                         Build{"with_frame_pointers", with_frame_pointers::outer});
    const Wait wait = GENERATE(Wait([] { usleep(150'000); }), Wait([] { poll(nullptr, 0, 150); }), Wait([] {
                                   std::timed_mutex mutex;
                                   const std::lock_guard held(mutex);
                                   std::jthread([&] { std::ignore = mutex.try_lock_for(150ms); }).join();
                               }));
    Profile profile({.clock = Clock::wall, .threads = Threads::current});
    outer(wait);
    const Recording blocked = profile.stop().filtered({.focus = {"::inner$"}, .states = {State::sleep, State::lock}});
    std::ostringstream folded;
    blocked.write(folded, Format::folded);
    INFO(folded.str());
    REQUIRE(blocked.total() > 0.05e9);
    std::istringstream lines(folded.str());
    const std::string prefix = "wick::test::" + build + "::";
    const std::string chain = prefix + "outer;" + prefix + "middle;" + prefix + "inner;";
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('#')) continue;
        CHECK(line.starts_with("_start;"));
        CHECK_HAS(line, chain);
        CHECK(line.find("decoy") == std::string::npos);
    }
}

TEST_CASE("a thousand idle threads are all there") {
    constexpr int count = 1000;
    std::latch started(count), released(1);
    std::vector<std::jthread> threads(count);
    for (std::jthread& thread : threads) {
        thread = named_thread("idle", [&] {
            started.count_down();
            released.wait();
        });
    }
    started.wait();
    Profile profile({.clock = Clock::wall});
    std::this_thread::sleep_for(1s);
    const Recording recording = profile.stop();
    released.count_down();
    const double each = seconds(recording.trust()->used) / (count + 1);
    CHECK(each >= 1);
    CHECK(in_state(recording, "idle", State::lock) == Approx(count * each).epsilon(0.05));
    CHECK(recording.filtered({.threads = {"idle"}}).threads().size() == count);
}
