// Programs and systems that hinder the sampler. The program must survive, and what was missed must name its cause.
#include <cmath>
#include <cstddef>
#include <sstream>
#include <string>
#include <vector>

#include <wick/wick.hpp>

#include "sampler/measuring.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick;
using namespace wick::test;

namespace {

struct RunResult {
    Recording recording;
    std::vector<double> printed_values;

    [[nodiscard]] double get_total(const std::string& frame) const { return recording.function(frame).total; }
    [[nodiscard]] double get_seconds(const std::string& frame) const { return get_total(frame) / 1e9; }
    [[nodiscard]] double get_sample_count() const { return static_cast<double>(recording.trust()->samples); }
};

RunResult run_profiled(const std::string& arguments, const std::string& prefix = "") {
    const Scratch directory;
    const Outcome outcome = shell(directory, prefix + " wick run -o out.pb.gz " + arguments);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    RunResult result{read(directory / "out.pb.gz").recording, {}};
    std::istringstream output(outcome.out);
    for (double value = 0; output >> value;) result.printed_values.push_back(value);
    return result;
}

// A command prefix that runs the rest in a mount namespace, after `mount MOUNT_ARGUMENTS`.
std::string make_mount_prefix(const std::string& mount_arguments) {
    return "unshare -Urm sh -c 'mount " + mount_arguments + " && exec \"$@\"' sh ";
}

bool can_run(const std::string& command) { return shell(Scratch(), command).status == 0; }

const std::string too_brief = "[too brief for the timer]";

// Three sampling periods at the default rate, in seconds.
constexpr double rounding_margin = 3.0 / 99;

}  // namespace

TEST_CASE("blocked event signals do not overflow the signal queue, and sampling resumes afterwards") {
    if (!has_perf_events()) SKIP_ALOUD("perf events are denied");
    const RunResult result =
        run_profiled("--event page-faults --rate 999 -- restricted_host blocked_burst", "ulimit -i 1024;");
    INFO(result.recording.trust_line());
    const double blocked_count = result.printed_values.at(0), unblocked_count = result.printed_values.at(1);
    CHECK(result.recording.total() == Approx(blocked_count + unblocked_count).epsilon(0.03));
    CHECK(result.get_total("[signals blocked]") == Approx(blocked_count).epsilon(0.05));
    const double sampled_count = under(result.recording, "fault_while_unblocked");
    CHECK(sampled_count > unblocked_count / 2);
    CHECK(sampled_count + result.get_total("[sampling throttled]") == Approx(unblocked_count).epsilon(0.05));
}

TEST_CASE("a burst of events after a quiet phase causes no signal storm") {
    if (!has_perf_events()) SKIP_ALOUD("perf events are denied");
    const RunResult result = run_profiled("--event page-faults -- restricted_host burst");
    INFO(result.recording.trust_line());
    // Without a bound, each of the thousands of faults in the first collection cycle is a sample.
    CHECK(result.get_sample_count() < 600);
    CHECK(under(result.recording, "fault_while_unblocked") == Approx(result.printed_values.at(0)).epsilon(0.1));
}

TEST_CASE("a thread that blocked all signals gets its high sampling rate back") {
    if (!has_perf_events()) SKIP_ALOUD("perf events are denied");
    // With few cores, the 1,600 signals of the blocked phase would overflow this queue.
    const RunResult result =
        run_profiled("--rate 4000 -- restricted_host blocked_spin", "ulimit -i $((700 + 400 * $(nproc --all)));");
    INFO(result.recording.trust_line());
    // The first 0.1 s gives 400 samples, and the last 0.3 s gives 1,200, or 300 at most from the tick.
    CHECK(result.get_sample_count() > 1100);
    CHECK(result.get_seconds("[signals blocked]") == Approx(0.4).margin(0.05));
    CHECK(under(result.recording, "spin_after_unblocking") / 1e9 == Approx(0.3).margin(rounding_margin));
}

TEST_CASE("the sampling rate stays below the kernel's throttling limit") {
    const std::string prefix =
        "echo 1000 > limit; " + make_mount_prefix("--bind limit /proc/sys/kernel/perf_event_max_sample_rate");
    if (!has_perf_events() || !can_run(prefix + "true")) SKIP_ALOUD("it needs perf events and a mount namespace");
    const RunResult result = run_profiled("--rate 5000 -- restricted_host spin", prefix);
    CHECK_HAS(result.recording.trust_line(), "kernel.perf_event_max_sample_rate");
    CHECK(result.get_sample_count() < 0.5 * 1000);
    CHECK(under(result.recording, "spin") / 1e9 == Approx(0.5).margin(rounding_margin));
}

TEST_CASE("CPU time without a timer is labelled as such") {
    const RunResult result = run_profiled("-- restricted_host spin", "ulimit -i 0;");
    CHECK_HAS(result.recording.trust_line(), "ulimit -i");
    CHECK(result.get_seconds("[no timer]") == Approx(0.5).margin(rounding_margin));
    CHECK(result.get_seconds(too_brief) == 0);
}

TEST_CASE("CPU time after wick's signal handler was replaced is labelled as such") {
    const RunResult result = run_profiled("-- restricted_host ignored_signals");
    CHECK(result.get_seconds("[signal handler replaced]") == Approx(0.5).margin(rounding_margin));
}

TEST_CASE("CPU time before a thread's discovery is labelled as such") {
    const RunResult result = run_profiled("-- restricted_host unhooked_threads");
    INFO(result.recording.trust_line());
    CHECK(result.get_seconds("[thread found late]") > 0);
    CHECK(result.get_seconds("[thread found late]") + under(result.recording, "spin") / 1e9 ==
          Approx(0.8).margin(4 * rounding_margin));
}

TEST_CASE("wall time in a stopped process is labelled as such") {
    const RunResult result = run_profiled("--clock wall -- restricted_host stop");
    INFO(result.recording.trust_line());
    CHECK(result.get_seconds("[process stopped]") == Approx(result.printed_values.at(0)).margin(0.1));
    CHECK(result.get_seconds(too_brief) < 0.15);
}

TEST_CASE("missing syscall and schedstat files each give a warning, and waits are labelled as unreadable") {
    const std::string prefix = make_mount_prefix("-t tmpfs none /proc");
    if (!can_run(prefix + "true")) SKIP_ALOUD("it needs a mount namespace");
    const RunResult result = run_profiled("--clock wall -- " + prefix + "restricted_host sleep");
    CHECK_HAS(result.recording.trust_line(), "syscall is unreadable");
    CHECK_HAS(result.recording.trust_line(), "schedstat is unreadable");
    CHECK(result.get_seconds("[wait not readable]") == Approx(result.printed_values.at(0)).margin(0.1));
}

TEST_CASE("an implausible clock resolution gives a warning about coarse CPU clocks") {
    const std::string prefix = "restricted_host no_clock_resolution ";
    if (!can_run(prefix + "true")) SKIP_ALOUD("seccomp filters are not available");
    const RunResult result = run_profiled("-- restricted_host spin", prefix);
    CHECK_HAS(result.recording.trust_line(), "CPU clocks advance in steps of 10 ms");
    CHECK(under(result.recording, "spin") / 1e9 == Approx(0.5).margin(rounding_margin));
}
