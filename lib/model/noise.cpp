#include "model/noise.hpp"

#include <algorithm>
#include <cmath>

#include "model/diff.hpp"
#include "model/scatter.hpp"

namespace wick::model {
namespace {

// The total gets half of the false alarms to itself, so that its verdict is the same however many boxes there are.
constexpr double half_rate = false_alarm_rate / 2;
constexpr double half_rate_in_deviations = 2.807;

// Sums of equal values differ by this much with their order.
bool differ(double a, double b) { return std::abs(a - b) > 1e-9 * std::max(std::abs(a), std::abs(b)); }

// Two-sided, for the log of a likelihood ratio.
double p_value(double log_ratio) { return std::erfc(std::sqrt(std::max(log_ratio, 0.0))); }

double mean_hit_weight(const Data& diff, std::size_t side) {
    double sum = 0;
    double hits = 0;
    for (std::size_t i = 0; i < diff.samples.size(); ++i) {
        if (diff.value(i, side) == 0 || diff.samples[i].hits == 0) continue;
        sum += std::abs(diff.value(i, side));
        hits += static_cast<double>(diff.samples[i].hits);
    }
    return hits > 0 ? sum / hits : 0;
}

// Whether the hits can be taken for numbers of samples.
bool is_counted(const Data& diff, double hit_weight) {
    if (diff.trust || diff.metrics.front().period > 0) return true;
    if (std::ranges::any_of(diff.samples, [](const Sample& sample) { return sample.hits == 0; })) return false;
    return !scatters_beyond_counts(diff, hit_weight);
}

}  // namespace

// What one observation weighs on each side.
struct Noise::Weights {
    double before, after;

    // The log of how much better two rates explain the amounts than one does. Given the observations of both sides
    // together, the later ones are binomial. Half an observation towards equality makes the tail that of the exact
    // test, down to the smallest counts.
    [[nodiscard]] double log_ratio(double sum_before, double sum_after) const {
        const double later = std::max(sum_after, 0.0) / after;
        const double all = later + std::max(sum_before, 0.0) / before;
        const double expected = all * before / (before + after);
        if (!(std::abs(later - expected) > 0.5)) return 0;
        const double seen = later + (later > expected ? -0.5 : 0.5);
        return seen * std::log(seen / expected) + (all - seen) * std::log((all - seen) / (all - expected));
    }
};

struct Noise::Test {
    double p = 1;
    double least_p = 1;  // If all of its observations had fallen on one side.
};

Noise::Noise(const Data& diff) : diff_(diff) {
    for (const std::size_t side : {before_metric, after_metric}) usual_weight_[side] = mean_hit_weight(diff, side);
    const double known = std::max(usual_weight_[0], usual_weight_[1]);
    if (!is_counted(diff, known)) {
        const double weight = weight_by_scatter(diff);
        source_ = weight > 0 ? Source::scatter : Source::none;
        usual_weight_ = {weight, weight};
        return;
    }
    const double period = diff.metrics.front().period;
    std::ranges::replace(usual_weight_, 0.0, known > 0 ? known : period > 0 ? period : 1);
}

Evidence::Side Noise::side_of(std::size_t sample, std::size_t side) const {
    const double value = diff_.value(sample, side);
    const auto hits = static_cast<double>(diff_.samples[sample].hits);
    // Time that was measured is what the samples left over, so it is as noisy as they are.
    return {value,
            source_ == Source::counts && hits > 0 ? value * value / hits : std::abs(value) * usual_weight_[side]};
}

Evidence Noise::of(std::size_t sample) const { return {side_of(sample, before_metric), side_of(sample, after_metric)}; }

// Uneven weights make fewer, heavier observations. If nothing changed they are as uneven on both sides, so pool them.
Noise::Weights Noise::weights_of(const Evidence& sum) const {
    const double before = usual_weight_[before_metric];
    const double after = usual_weight_[after_metric];
    const double observations = std::abs(sum.before.sum) / before + std::abs(sum.after.sum) / after;
    const double variance = sum.before.variance / before / before + sum.after.variance / after / after;
    const double unevenness = observations > 0 && variance > 0 ? variance / observations : 1;
    return {before * unevenness, after * unevenness};
}

Noise::Test Noise::test_of(const Evidence& sum, const Evidence& total) const {
    const Weights weights = weights_of(sum);
    const double all = sum.before.sum / weights.before + sum.after.sum / weights.after;
    double log_ratio = weights.log_ratio(sum.before.sum, sum.after.sum);
    if (diff_.comparison->basis == Basis::share && !differ(total.before.sum, total.after.sum)) {
        // A share is tested against the rest. Both totals are known, so what one part gains the other loses.
        const Evidence rest{{total.before.sum - sum.before.sum, total.before.variance - sum.before.variance},
                            {total.after.sum - sum.after.sum, total.after.variance - sum.after.variance}};
        if (log_ratio > 0) log_ratio += weights_of(rest).log_ratio(rest.before.sum, rest.after.sum);
    }
    const double most = std::max(weights.log_ratio(all * weights.before, 0), weights.log_ratio(0, all * weights.after));
    return {p_value(log_ratio), p_value(std::max(most, log_ratio))};
}

// The highest p that passes. Tests with too few observations to reach it cannot raise a false alarm, so they do not
// count (Tarone), and those that pass leave the count in turn (Holm).
double Noise::threshold(std::vector<Test> tests, double rate) {
    std::erase_if(tests, [&](const Test& test) { return !(test.least_p <= rate); });
    std::ranges::sort(tests, {}, &Test::least_p);
    std::size_t count = 1;
    while (count < tests.size() && tests[count].least_p <= rate / static_cast<double>(count)) ++count;
    const double uncounted = count < tests.size() ? tests[count].least_p : 1;
    tests.resize(std::min(count, tests.size()));

    std::ranges::sort(tests, {}, &Test::p);
    double highest = -1;
    for (const Test& test : tests) {
        if (test.p > rate / static_cast<double>(count--) || test.p >= uncounted) break;
        highest = test.p;
    }
    return highest;
}

std::vector<Verdict> Noise::verdicts(std::span<const Evidence> sums) const {
    const Evidence& total = sums.front();
    std::vector<Test> tests(sums.size(), Test{0, 0});
    double highest = 0;
    if (source_ != Source::none) {
        std::ranges::transform(sums, tests.begin(),
                               [&](const Evidence& sum) { return sum == total ? Test{} : test_of(sum, total); });
        highest = threshold(tests, half_rate);
    }
    const bool total_changed = source_ == Source::none || test_of(total, total).p <= half_rate;

    std::vector<Verdict> verdicts(sums.size(), Verdict::noise);
    for (std::size_t i = 0; i < sums.size(); ++i) {
        const auto& [before, after] = sums[i];
        if ((sums[i] == total ? total_changed : tests[i].p <= highest) && differ(before.sum, after.sum)) {
            verdicts[i] = after.sum > before.sum ? Verdict::grew : Verdict::shrank;
        }
    }
    return verdicts;
}

double Noise::margin() const {
    Evidence total;
    for (std::size_t i = 0; i < diff_.samples.size(); ++i) total += of(i);
    return half_rate_in_deviations * std::sqrt(total.before.variance + total.after.variance);
}

}  // namespace wick::model
