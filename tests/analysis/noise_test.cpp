// The false alarms and the power of a diff, on simulated runs with fixed seeds.
#include <cmath>
#include <functional>
#include <random>

#include "model/diff.hpp"
#include "model/noise.hpp"
#include "support/catch.hpp"

using namespace wick;
using namespace wick::model;

namespace {

// How one run is sampled and recorded.
struct Run {
    double samples = 2000;  // Expected, before any slowing.
    double weight = 1e6;
    double slowdown = 1;  // Of the suspect.
    enum { counts, uneven_periods, measured, taken_for_counts } weights = counts;
};

constexpr int leaves = 400;
constexpr int suspect = 9;  // It takes 1.5% of the time.

// A tree three deep, in which the nth leaf has 1/n of the first one's time.
Data simulate(const Run& run, std::mt19937_64& random) {
    const bool is_sampled = run.weights == Run::counts || run.weights == Run::uneven_periods;
    Builder builder({{"cpu", "nanoseconds", is_sampled ? run.weight : 0}});
    const StackId main = builder.stack(empty_stack, builder.named_frame("main"));
    for (int leaf = 0; leaf < leaves; ++leaf) {
        const double expected = run.samples / (leaf + 1) / 6.57 * (leaf == suspect ? run.slowdown : 1);
        const auto hits = std::poisson_distribution<std::uint64_t>(expected)(random);
        if (hits == 0) continue;
        const StackId part = builder.stack(main, builder.named_frame("part" + std::to_string(leaf % 20)));
        const StackId stack = builder.stack(part, builder.named_frame("leaf" + std::to_string(leaf)));
        const double value = static_cast<double>(hits) * run.weight;
        if (run.weights == Run::uneven_periods) {
            for (std::uint64_t hit = 0; hit < hits; ++hit) {
                builder.add({.stack = stack}, run.weight * std::exponential_distribution(1.0)(random));
            }
        } else if (run.weights == Run::counts) {
            builder.add({.stack = stack, .hits = hits}, value);
        } else {
            builder.add({.stack = stack, .hits = run.weights == Run::measured ? 0 : std::uint64_t(value)}, value);
        }
    }
    return std::move(builder).finish();
}

double share_of_trials(int trials, const Run& before, const Run& after, Basis basis,
                       const std::function<bool(const Data&)>& holds) {
    std::mt19937_64 random(7);
    int count = 0;
    for (int trial = 0; trial < trials; ++trial) {
        const Data earlier = simulate(before, random);
        count += holds(compared(earlier, simulate(after, random), basis)) ? 1 : 0;
    }
    return static_cast<double>(count) / trials;
}

void check_false_alarms(const Run& before, const Run& after, Basis basis = Basis::absolute) {
    constexpr int trials = 1000;
    const double rate = share_of_trials(trials, before, after, basis, [](const Data& diff) {
        const std::vector<Change> boxes = box_changes(diff, CallTree(diff));
        return std::ranges::any_of(boxes, [](const Change& box) { return box.verdict != Verdict::noise; });
    });
    CHECK(rate <= false_alarm_rate + 3 * std::sqrt(false_alarm_rate / trials));
}

double power(Run run, double slowdown, Basis basis = Basis::absolute) {
    const Run before = run;
    run.slowdown = slowdown;
    return share_of_trials(200, before, run, basis, [](const Data& diff) {
        const auto name = std::ranges::find(diff.strings, "leaf" + std::to_string(suspect)) - diff.strings.begin();
        return function_changes(diff).at(static_cast<std::size_t>(name)).verdict == Verdict::grew;
    });
}

}  // namespace

TEST_CASE("false alarms: few samples") { check_false_alarms({.samples = 100}, {.samples = 100}); }

TEST_CASE("false alarms: many samples") { check_false_alarms({.samples = 1e6}, {.samples = 1e6}); }

TEST_CASE("false alarms: unlike rates") {
    check_false_alarms({.samples = 200, .weight = 1e7}, {.samples = 20000, .weight = 1e5});
}

TEST_CASE("false alarms: shares of runs of unlike length") {
    check_false_alarms({.samples = 1000}, {.samples = 7000}, Basis::share);
}

TEST_CASE("false alarms: periods that vary") {
    check_false_alarms({.weights = Run::uneven_periods}, {.weights = Run::uneven_periods});
}

TEST_CASE("false alarms: weights that are not counts") {
    check_false_alarms({.weight = 0.37, .weights = Run::measured}, {.weight = 0.37, .weights = Run::measured});
    const Run microseconds{.weight = 1001, .weights = Run::taken_for_counts};
    check_false_alarms(microseconds, microseconds);
}

// The threshold for some 400 boxes is 4.4 standard deviations. Each change below is over 6.7, so that 99% are found.
TEST_CASE("a small function that got slower is found") {
    CHECK(power({.samples = 5000}, 2.6) >= 0.96);
    CHECK(power({.samples = 5000}, 2.6, Basis::share) >= 0.96);
    CHECK(power({.samples = 1e6}, 1.08) >= 0.96);
    CHECK(power({.samples = 10000, .weight = 0.37, .weights = Run::measured}, 2.6) >= 0.96);
}

TEST_CASE("the verdict on one box is that of the exact binomial test") {
    const auto exact_p = [](int before, int after) {
        double tail = 0;
        const int all = before + after;
        for (int k = after; k <= all; ++k) {
            tail += std::exp(std::lgamma(all + 1) - std::lgamma(k + 1) - std::lgamma(all - k + 1) - all * std::log(2));
        }
        return 2 * tail;
    };
    for (const int before : {0, 1, 3, 10, 100, 1000}) {
        int found = before;
        for (Verdict verdict = Verdict::noise; verdict == Verdict::noise;) {
            Builder diff = diff_builder({"samples", "count", 1});
            add_to_diff(diff, {.hits = std::uint64_t(before)}, before_metric, before);
            ++found;
            add_to_diff(diff, {.hits = std::uint64_t(found)}, after_metric, found);
            verdict = function_changes(diff.data()).front().verdict;
        }
        CAPTURE(before, found);
        CHECK(exact_p(before, found) <= 1.1 * false_alarm_rate / 2);
        CHECK(exact_p(before, found - 2) > false_alarm_rate / 2);
    }
}
