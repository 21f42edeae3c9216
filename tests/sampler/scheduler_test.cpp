// The arithmetic on the scheduler's counters, with readings that a real machine gives only by chance.
#include "sampler/off_cpu_splitter.hpp"
#include "sampler/random.hpp"
#include "sampler/tick_aliasing.hpp"
#include "support/catch.hpp"

using namespace wick::sampler;

namespace {

constexpr std::int64_t millisecond = 1'000'000;

// Each field is an increase. Times are in milliseconds.
struct Interval {
    std::int64_t elapsed = 0, cpu = 0, run_delay = 0, voluntary = 0, involuntary = 0;
    bool is_runnable = true;
};

OffCpuSplit add_interval(OffCpuSplitter& splitter, const Interval& interval) {
    const SchedulerReading last = splitter.get_last_reading();
    return splitter.split_interval(
        {last.time + interval.elapsed * millisecond, last.cpu_time + interval.cpu * millisecond,
         *last.run_delay + interval.run_delay * millisecond, last.voluntary_switches + interval.voluntary,
         last.involuntary_switches + interval.involuntary, interval.is_runnable});
}

void check_split(const OffCpuSplit& split, std::int64_t blocked, std::int64_t wakeup, std::int64_t preemption) {
    CHECK(split.blocked == blocked * millisecond);
    CHECK(split.wakeup_delay == wakeup * millisecond);
    CHECK(split.preemption_delay == preemption * millisecond);
}

}  // namespace

TEST_CASE("steal time of a running thread is not blocked time") {
    OffCpuSplitter splitter({.run_delay = 1, .is_runnable = false});
    check_split(add_interval(splitter, {.elapsed = 10, .cpu = 4}), 6, 0, 0);
    check_split(add_interval(splitter, {.elapsed = 100, .cpu = 10}), 0, 0, 90);
    check_split(add_interval(splitter, {.elapsed = 10, .cpu = 3, .voluntary = 1, .is_runnable = false}), 7, 0, 0);
}

TEST_CASE("a run-queue delay that spans several readings is counted once") {
    OffCpuSplitter splitter({.run_delay = 1});
    check_split(add_interval(splitter, {.elapsed = 10, .cpu = 4, .involuntary = 1}), 0, 0, 6);
    check_split(add_interval(splitter, {.elapsed = 10}), 0, 0, 10);
    check_split(
        add_interval(splitter, {.elapsed = 10, .cpu = 1, .run_delay = 18, .voluntary = 1, .is_runnable = false}), 7, 0,
        2);
}

TEST_CASE("intervals with one kind of context switch train the split of mixed intervals") {
    OffCpuSplitter splitter({.run_delay = 1});
    for (int round = 0; round < 100; ++round) {
        check_split(add_interval(splitter, {.elapsed = 10, .cpu = 2, .run_delay = 2, .voluntary = 2}), 6, 2, 0);
        check_split(add_interval(splitter, {.elapsed = 10, .cpu = 1, .run_delay = 9, .involuntary = 1}), 0, 0, 9);
    }
    const OffCpuSplit mixed =
        add_interval(splitter, {.elapsed = 20, .cpu = 2, .run_delay = 12, .voluntary = 3, .involuntary = 1});
    CHECK(static_cast<double>(mixed.wakeup_delay) == Approx(3 * millisecond).epsilon(0.01));
    CHECK(mixed.wakeup_delay + mixed.preemption_delay == 12 * millisecond);
}

TEST_CASE("tick counts are taken for aliasing only beyond chance") {
    TickAliasingDetector random_phase, never_hit, always_hit;
    Random random(1);
    double hit_count = 0;
    int false_detection_count = 0, never_hit_count = 0, always_hit_count = 0;
    // Each burst of work lasts a fifth of a tick.
    for (int burst = 0; burst < 20'000; ++burst) {
        hit_count += random.fraction() < 0.2 ? 1 : 0;
        false_detection_count += random_phase.detect_aliasing(burst * 0.2, hit_count) ? 1 : 0;
        if (burst >= 200) continue;
        never_hit_count += never_hit.detect_aliasing(burst * 0.2, 0) ? 1 : 0;
        always_hit_count += always_hit.detect_aliasing(burst * 0.2, burst) ? 1 : 0;
    }
    CHECK(false_detection_count == 0);
    CHECK(never_hit_count > 0);
    CHECK(always_hit_count > 0);
}

TEST_CASE("a rate that would fire on every tick cannot drift") {
    constexpr std::int64_t second = 1000 * millisecond;
    CHECK_FALSE(can_drift(second / 99, second / 100));
    CHECK_FALSE(can_drift(second / 999, second / 1000));
    CHECK(can_drift(second / 99, second / 250));
    CHECK(can_drift(second / 99, second / 1000));
}
