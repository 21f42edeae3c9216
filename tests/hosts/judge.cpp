// hosts_judge SECONDS PROGRAM CASE [TRAIT...] runs a case unprofiled, under `wick run` and inside a Profile, at 99 Hz,
// at 10,000 Hz and on the wall clock. Each run has to pass the case's own checks and leave a plausible profile. It
// prints a line for each: "pass" or "FAIL", the case, the mode, the samples, those incomplete, and any fault.
//
// By default a profile has samples, whole stacks, the program's own functions and nothing to confess. Traits change
// that:
//   plain               The case cannot run under a sanitizer's runtime.
//   brief               Its threads or processes may end or sleep before a tick finds them.
//   broken_stacks       Some stacks cannot be followed.
//   seams               A few cannot: in a library's start-up code, halfway through a jump, or new during a fork.
//   cut, cut_some       Stacks are too deep to keep whole, or may be.
//   leaves_sigprof      The line of trust says that wick left SIGPROF to it. With `may_` before it, it may.
//   small_signal_stack  The line of trust says what its handlers count as. With `may_have_small_stack`, it may.
//   blocks              Time is shown as unsampled, since signals were blocked. With `may_block`, it may be.
//   may_hide_waits      It changes its user, after which /proc may not show where its threads are blocked.
//   may_outlive         A process may still run when the first has ended.
//   own_wick            It loads wick itself. To `wick run`, that copy's threads are the program's, and block signals.
//   sanitized           A sanitizer's runtime sets signal stacks and masks of its own.
//   opens_late          It calls `open_profile` itself.
//   by_variable         It has no Profile, so WICK_OUTPUT stands in.
#include <array>
#include <cmath>
#include <cstdio>
#include <set>
#include <sstream>

#include <wick/error.hpp>
#include <wick/read.hpp>

#include "support/command.hpp"

namespace {

using namespace wick;

enum class Way { unprofiled, run, profile };

struct Mode {
    const char* name;
    Way way;
    const char* variables;
};

constexpr std::array modes{Mode{"unprofiled", Way::unprofiled, ""},
                           Mode{"run/99", Way::run, "WICK_RATE=99"},
                           Mode{"run/10000", Way::run, "WICK_RATE=10000"},
                           Mode{"run/wall", Way::run, "WICK_CLOCK=wall"},
                           Mode{"profile/99", Way::profile, "WICK_RATE=99"},
                           Mode{"profile/10000", Way::profile, "WICK_RATE=10000"},
                           Mode{"profile/wall", Way::profile, "WICK_CLOCK=wall"}};

struct Host {
    std::string seconds, program, name;
    std::set<std::string, std::less<>> traits;

    [[nodiscard]] bool is(std::string_view trait) const { return traits.contains(trait); }
};

void require(bool condition, const std::string& fault) {
    if (!condition) throw Error(fault);
}

std::string command_for(const Host& host, const Mode& mode) {
    // A hung host may have blocked every other signal.
    const std::string start = std::string(mode.variables) + " timeout --signal=KILL 120 ";
    const std::string arguments = " " + host.name + " " + host.seconds;
    if (mode.way == Way::unprofiled) return start + host.program + arguments;
    if (mode.way == Way::run) return start + "wick run -o out.pb.gz -- " + host.program + arguments;
    const std::string variable = host.is("by_variable") ? "WICK_OUTPUT" : "HOSTS_PROFILE";
    return variable + "=out.pb.gz " + start + host.program + "_profiled" + arguments;
}

void judge_behaviour(const Host& host, const Mode& mode, const test::Outcome& outcome) {
    require(outcome.status == 0, "status " + std::to_string(outcome.status) + ": " + outcome.err);
    require(outcome.out == "ok " + host.name + "\n", "it prints " + outcome.out);
    std::istringstream errors(outcome.err);
    for (std::string line; std::getline(errors, line);) {
        require(mode.way == Way::run && line.starts_with("wick: "), "it complains: " + line);
    }
}

void judge_confessions(const Host& host, const Recording& recording) {
    std::vector<std::string> notes = recording.trust()->notes;
    const auto says = [&](std::string_view part) {
        return std::erase_if(notes, [&](const std::string& note) { return note.find(part) != note.npos; }) > 0;
    };
    const auto expect = [&](bool found, std::string_view trait, bool allowed) {
        require(found == host.is(trait) || (found && allowed), (found ? "unexpected " : "no ") + std::string(trait));
    };
    const bool has_runtime = host.is("own_wick") || host.is("sanitized");
    expect(says("left SIGPROF"), "leaves_sigprof", has_runtime || host.is("may_leave_sigprof"));
    expect(says("small signal stack"), "small_signal_stack", host.is("sanitized") || host.is("may_have_small_stack"));
    expect(recording.function("[signals blocked]").total > 0, "blocks", has_runtime || host.is("may_block"));
    expect(says("syscall is unreadable"), "hides_waits", host.is("may_hide_waits"));
    expect(says("left processes running"), "outlived", host.is("may_outlive"));
    expect(recording.trust()->cut > 0, "cut", host.is("cut_some"));
    // These depend on the machine and on the length of the run.
    says("Hz tick"), says("perf_event_max_sample_rate"), says("timeline is merged");
    require(notes.empty(), "an unexpected note");
}

void judge_profile(const Host& host, const Recording& recording) {
    const Trust& trust = *recording.trust();
    require(trust.used.count() > 0, "no time is accounted for");
    judge_confessions(host, recording);
    if (host.is("brief") && trust.samples == 0 && recording.function("[unsampled]").total > 0) return;
    require(trust.samples > 0, "no samples");

    const auto sampled = static_cast<double>(trust.sampled.count()), used = static_cast<double>(trust.used.count());
    require(sampled < 1.25 * used, "more time is sampled than was used");
    const double confessed = recording.function("[unsampled]").total;
    require(sampled + confessed > 0.75 * used, "time is missing");
    if (!host.is("brief") && !host.is("blocks") && !host.is("own_wick") && !host.is("sanitized")) {
        require(sampled > 0.5 * used, "most time is unsampled");
    }
    require(host.is("own_wick") || recording.filtered({.focus = {"wick::sampler::Collector::work"}}).total() == 0,
            "the collector is sampled");
    if (host.is("broken_stacks")) return;
    const double expected = static_cast<double>(trust.samples) * (host.is("seams") ? 0.1 : 0.01);
    require(static_cast<double>(trust.incomplete) <= 2 + expected + 4 * std::sqrt(expected), "stacks are incomplete");
    if (host.is("brief")) return;
    double own = 0;
    for (const FunctionTotal& function : recording.functions()) {
        if (function.name.starts_with("hosts::")) own += function.total;
    }
    require(own > 0, "the program's functions are missing");
}

bool passes(const Host& host, const Mode& mode) {
    const test::Scratch folder;
    Recording recording;
    std::string fault;
    try {
        judge_behaviour(host, mode, test::shell(folder, command_for(host, mode)));
        const auto files = std::distance(std::filesystem::directory_iterator(folder.path()), {});
        require(files == (mode.way == Way::unprofiled ? 0 : 1), "it leaves " + std::to_string(files) + " files");
        if (mode.way != Way::unprofiled) {
            recording = read(folder / "out.pb.gz").recording;
            require(recording.trust().has_value(), "no line of trust");
            judge_profile(host, recording);
        }
    } catch (const Error& error) {
        fault = error.what() + (" (" + recording.trust_line() + ")");
    }
    const Trust trust = recording.trust().value_or(Trust{});
    std::printf("%s %s %s %lu %lu %s\n", fault.empty() ? "pass" : "FAIL", host.name.c_str(), mode.name, trust.samples,
                trust.incomplete, fault.c_str());
    std::fflush(stdout);
    return fault.empty();
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 4) return std::fputs("usage: hosts_judge SECONDS PROGRAM CASE [TRAIT...]\n", stderr), 2;
    Host host{argv[1], argv[2], argv[3], {argv + 4, argv + argc}};
    bool passed = true;
    for (const Mode& mode : modes) passed &= passes(host, mode);
    return passed ? 0 : 1;
}
