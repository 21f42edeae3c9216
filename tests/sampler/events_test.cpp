#include <sys/mman.h>
#include <sys/resource.h>

#include <cerrno>
#include <numeric>
#include <random>
#include <thread>

#include "os/perf.hpp"
#include "sampler/measuring.hpp"
#include "sampler/workloads.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick;
using namespace wick::test;

namespace {

double faults_so_far() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return static_cast<double>(usage.ru_minflt);
}

[[gnu::always_inline]] inline void fault(std::size_t count) {
    auto* pages =
        static_cast<volatile char*>(mmap(nullptr, count * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (std::size_t page = 0; page < count; ++page) pages[page * 4096] = 1;
    munmap(const_cast<char*>(pages), count * 4096);
}

[[gnu::noinline]] void mostly_faults() { fault(150); }

[[gnu::noinline]] void mostly_computes() {
    fault(15);
    spin(0.0004);
}

struct Cost {
    double faults = 0, seconds = 0;

    void add(void (*work)()) {
        const double faults_before = faults_so_far(), seconds_before = thread_seconds();
        work();
        faults += faults_so_far() - faults_before;
        seconds += thread_seconds() - seconds_before;
    }
};

[[gnu::noinline]] void chase_pointers(const std::vector<std::uint32_t>& next, std::uint32_t& place) {
    for (int step = 0; step < 3000; ++step) place = next[place];
}

bool has_pmu() { return can_count(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS); }

}  // namespace

TEST_CASE("functions that alternate faster than the period get their own ratio") {
    if (!has_perf_events()) SKIP_ALOUD("perf events are denied");
    Profile profile({.rate = 199, .event = "page-faults", .per = "cpu"});
    Cost faulting, computing;
    while (faulting.seconds + computing.seconds < 4) {
        faulting.add(mostly_faults);
        computing.add(mostly_computes);
    }
    const Recording recording = profile.stop();
    INFO(recording.trust_line());
    CHECK(recording.metrics() == std::vector<std::string>{"page-faults", "cpu"});
    const double faults = faulting.faults + computing.faults, time = faulting.seconds + computing.seconds;
    CHECK(recording.total() == Approx(faults).epsilon(0.03));

    for (const auto& [name, cost] : {std::pair{"mostly_faults", faulting}, {"mostly_computes", computing}}) {
        CAPTURE(name);
        const FunctionTotal function = recording.function(std::string("(anonymous namespace)::") + name);
        REQUIRE(function.total_ratio);
        // The errors of the two counts add up in their ratio. Ticks sample time at 199 Hz too.
        const double samples = time * 199;
        const double error = std::sqrt(faults / cost.faults / samples + time / cost.seconds / samples);
        CHECK(std::log(*function.total_ratio) ==
              Approx(std::log(cost.faults / cost.seconds)).margin(deviations * error));
    }
}

TEST_CASE("one event alone gives its flame graph, also for threads that start later") {
    if (!has_perf_events()) SKIP_ALOUD("perf events are denied");
    Profile profile({.rate = 999, .event = "page-faults"});
    Cost cost;
    for (int thread = 0; thread < 4; ++thread) {
        std::jthread([&] {
            for (int round = 0; round < 300; ++round) cost.add(mostly_faults);
        }).join();
    }
    spin(0.3);
    const Recording recording = profile.stop();
    INFO(recording.trust_line());
    CHECK(recording.unit() == "count");
    const auto samples = static_cast<double>(recording.trust()->samples);
    CHECK(under(recording, "mostly_faults") == Approx(cost.faults).epsilon(deviations / std::sqrt(samples)));
    CHECK(under(recording, "spin") < cost.faults / 20);
}

TEST_CASE("pointer chasing has a higher CPI than arithmetic") {
    if (!has_pmu()) SKIP_ALOUD("this machine has no PMU");
    std::vector<std::uint32_t> next(32 << 20);
    std::iota(next.begin(), next.end(), 0);
    std::mt19937 random(1);
    for (std::size_t last = next.size() - 1; last > 0; --last) std::swap(next[last], next[random() % last]);

    Profile profile({.rate = 999, .cpi = true});
    std::uint32_t place = 0;
    for (const double end = thread_seconds() + 2; thread_seconds() < end;) {
        chase_pointers(next, place);
        spin(0.0003);
    }
    const Recording recording = profile.stop();
    const auto stalled = recording.function("(anonymous namespace)::chase_pointers").total_ratio;
    const auto busy = recording.function("wick::test::spin").total_ratio;
    REQUIRE((stalled && busy));
    CHECK(*stalled > 3 * *busy);
}

TEST_CASE("without a PMU, --cpi fails before the program starts, with the cause and the remedy") {
    if (has_pmu() || !has_perf_events()) SKIP_ALOUD("it needs perf events but no PMU");
    const Scratch folder;
    const Outcome outcome = shell(folder, "wick run --cpi -- touch started");
    CHECK(outcome.status == 2);
    CHECK_HAS(outcome.err, "no hardware counter (PMU)");
    CHECK_HAS(outcome.err, "Run on bare metal");
    CHECK(std::filesystem::is_empty(folder.path()));
    CHECK_THROWS_AS(Profile({.cpi = true}), Error);
}

TEST_CASE("counts are scaled for multiplexing, and add up over kinds of core") {
    const os::PerfCount before{1000, 100, 100};
    CHECK(os::PerfCount{1500, 300, 300}.scale_since(before) == 1);
    CHECK(os::PerfCount{1500, 300, 150}.scale_since(before) == 4);
    CHECK(os::PerfCount{1000, 300, 100}.scale_since(before) == 0);
    CHECK(before.scale_since(before) == 1);

    // The thread ran 30 on one kind and 70 on the other, and no event had to wait.
    os::PerfCount both;
    both.add_core_kind({60, 100, 30});
    both.add_core_kind({70, 100, 70});
    CHECK(both.value == 130);
    CHECK(both.scale_since({}) == 1);
}

TEST_CASE("events with the same config but different types are distinct") {
    const os::PerfEvent page_faults = *os::find_perf_event("page-faults");
    const os::PerfEvent cache_references = *os::find_perf_event("cache-references");
    REQUIRE(page_faults.config == cache_references.config);
    CHECK_FALSE(page_faults.is_same_event(cache_references));
    CHECK(page_faults.is_same_event({page_faults.type, page_faults.config, 2 * page_faults.usual_rate}));
}

TEST_CASE("a hardware event is opened on each of three core types") {
    const Scratch directory;
    CHECK_FALSE(os::find_core_pmus(directory.path()).has_pmu);
    for (const auto& [name, type] : {std::pair{"cpu_core", "4\n"}, {"cpu_atom", "10\n"}, {"cpu_lowpower", "11\n"}}) {
        std::filesystem::create_directory(directory / name);
        write_file(directory / name / "type", type);
    }
    const os::CorePmus pmus = os::find_core_pmus(directory.path());
    const auto expand = [&](const char* name) { return os::expand_for_core_types(*os::find_perf_event(name), pmus); };
    CHECK(expand("instructions") == std::vector<os::PerfEvent>{{PERF_TYPE_HARDWARE, 0x4'0000'0001},
                                                               {PERF_TYPE_HARDWARE, 0xa'0000'0001},
                                                               {PERF_TYPE_HARDWARE, 0xb'0000'0001}});
    CHECK(expand("r01c2") == std::vector<os::PerfEvent>{{4, 0x1c2}, {10, 0x1c2}, {11, 0x1c2}});
    CHECK(expand("page-faults").size() == 1);
}

TEST_CASE("ENOENT blames a virtual machine only if there is no PMU") {
    const Scratch directory;
    const auto explain = [&] {
        return os::explain_perf_failure(*os::find_perf_event("stalled-cycles-backend"), ENOENT,
                                        os::find_core_pmus(directory.path()));
    };
    CHECK_HAS(explain(), "virtual machines");
    std::filesystem::create_directory(directory / "cpu");
    write_file(directory / "cpu/type", "4\n");
    CHECK_HAS(explain(), "this processor does not support the event");
}

TEST_CASE("a period that the processor rejects is raised until it is accepted") {
    std::int64_t period = 3;
    CHECK(os::open_with_supported_period(period, [](std::int64_t value) { return value < 128 ? EINVAL : 0; }) == 0);
    CHECK(period == 192);
    period = 3;
    CHECK(os::open_with_supported_period(period, [](std::int64_t) { return EACCES; }) == EACCES);
    CHECK(period == 3);
    CHECK(os::open_with_supported_period(period, [](std::int64_t) { return EINVAL; }) == EINVAL);
}
