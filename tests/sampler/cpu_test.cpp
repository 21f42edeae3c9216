#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <algorithm>
#include <latch>
#include <thread>

#include "sampler/measuring.hpp"
#include "sampler/workloads.hpp"
#include "support/catch.hpp"

using namespace std::literals;
using namespace wick;
using namespace wick::test;

namespace {

// Samples at most `independent_rate` apart are taken as independent.
void check_workload(const Workload& workload, int rate, double length, double independent_rate) {
    CAPTURE(workload.name, rate);
    Profile profile({.rate = rate});
    const Truth truth = workload.run(length, rate);
    const Recording recording = profile.stop();
    INFO(recording.trust_line());

    const double used = seconds(recording.trust()->used), parts = truth[0] + truth[1] + truth[2];
    const std::array names{"part_a", "part_b", "part_c"};
    for (std::size_t part = 0; part < names.size(); ++part) {
        CAPTURE(names[part]);
        const double share = truth[part] / parts;
        CHECK(under(recording, names[part]) / under(recording, "part_[abc]") ==
              Approx(share).margin(margin_of(share, parts * independent_rate)));
    }
    CHECK(used >= parts);
    CHECK(recording.total() / 1e9 == Approx(used).epsilon(0.02));
    CHECK(recording.trust()->incomplete <= recording.trust()->samples / 100);
}

void deny_perf_events_to_this_thread() {
    std::array<sock_filter, 4> code{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog program{code.size(), code.data()};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

}  // namespace

TEST_CASE("each workload gets its true shares at 99 Hz") {
    for (const Workload& workload : workloads()) check_workload(workload, 99, 3, 99);
}

TEST_CASE("each workload gets its true shares above the tick rate") {
    if (!has_perf_events()) SKIP_ALOUD("perf events are denied");
    for (const Workload& workload : workloads()) {
        check_workload(workload, 2000, workload.is_coarse ? 3 : 1.5, workload.is_coarse ? tick_rate() : 2000);
    }
}

// A fifth of the ticks then find user code in the kernel, being sampled.
TEST_CASE("at the highest rate, the delivery of samples does not count as the kernel's work") {
    if (!has_perf_events()) SKIP_ALOUD("perf events are denied");
    check_workload(*std::ranges::find(workloads(), "system calls"sv, &Workload::name), 10'000, 10, tick_rate());
}

TEST_CASE("every rate is delivered") {
    const int rate = GENERATE(1, 10, 99, 170, 249, 260, 1000, 4000, 10'000);
    if (rate > tick_rate() && !has_perf_events()) SKIP_ALOUD("perf events are denied");
    Profile profile({.rate = rate});
    const double start = thread_seconds();
    spin(rate < 200 ? 2.5 : 1);
    const double used = thread_seconds() - start;
    const Recording recording = profile.stop();
    INFO(recording.trust_line());
    // The timer fires once in each period, so only the periods at the two ends are in doubt.
    CHECK(static_cast<double>(recording.trust()->samples) == Approx(used * rate).margin(used * rate * 0.05 + 2));
    CHECK(seconds(recording.trust()->used) == Approx(used).epsilon(0.01));
}

TEST_CASE("where perf events are denied, ticks get the right weights and the line of trust says so") {
    std::jthread([] {
        deny_perf_events_to_this_thread();
        check_workload(workloads().front(), 5000, 2, tick_rate());
        Profile profile({.rate = 5000});
        spin(1);
        const Recording recording = profile.stop();
        CHECK_HAS(recording.trust_line(), "Hz tick, since perf events are denied");
        CHECK(recording.trust()->achieved_rate() < tick_rate() * 1.5);
        CHECK(under(recording, "spin") == Approx(1e9).epsilon(0.05));
    }).join();
}

TEST_CASE("the total is the process's CPU time, and the collector's is left out") {
    const double process_before = process_seconds(), thread_before = thread_seconds();
    Profile profile({.rate = 999, .clock = Clock::cpu});
    spin(1);
    const double process = process_seconds() - process_before, thread = thread_seconds() - thread_before;
    const Recording recording = profile.stop();
    CHECK(recording.total() / 1e9 == Approx(thread).epsilon(0.02));
    CHECK(seconds(recording.trust()->used) < process);
    CHECK(under(recording, "Collector") == 0);
}

TEST_CASE("threads keep their names, whenever they start and whenever they are named") {
    std::latch opened(1), worked(2), closed(1);
    const auto work = [&](const char* name, bool outlives) {
        opened.wait();
        spin(0.3);
        pthread_setname_np(pthread_self(), name);
        if (!outlives) return;
        worked.count_down();
        closed.wait();
    };
    const std::jthread early(work, "early", true);
    Profile profile;
    const std::jthread late(work, "late", true);
    opened.count_down();
    std::jthread(work, "ended", false).join();
    worked.wait();
    const Recording recording = profile.stop();
    closed.count_down();

    for (const char* name : {"early", "late", "ended"}) {
        CAPTURE(name);
        CHECK(recording.filtered({.threads = {name}}).total() ==
              Approx(0.3e9).margin(deviations * std::sqrt(30) * 1e7));
        CHECK(std::ranges::count(recording.threads(), name, &ThreadTotal::name) == 1);
    }
}

TEST_CASE("a thread that wakes in step with the tick gets its true shares") {
    if (!has_perf_events()) SKIP_ALOUD("perf events are denied");
    if (prctl(PR_GET_SECCOMP) != 0) SKIP_ALOUD("under a seccomp filter, the default rate opens no perf event");
    Profile profile({.threads = Threads::current});
    // The collector detects the aliasing in its first rounds.
    run_in_step_with_tick(0.8, tick_rate());
    std::ignore = profile.take();

    const Truth truth = run_in_step_with_tick(1, tick_rate());
    const Recording recording = profile.stop();
    INFO(recording.trust_line());
    const double total = truth[0] + truth[1], share = truth[0] / total;
    const double margin = margin_of(share, total * 99);
    CHECK(under(recording, "part_a") / 1e9 / total == Approx(share).margin(margin));
    CHECK(under(recording, "part_b") / 1e9 / total == Approx(1 - share).margin(margin));
}
