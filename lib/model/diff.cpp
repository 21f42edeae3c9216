#include "model/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <wick/error.hpp>

#include "model/merge.hpp"
#include "model/moved_lambdas.hpp"
#include "model/noise.hpp"
#include "model/rewrite.hpp"
#include "model/sums.hpp"
#include "model/text.hpp"

namespace wick::model {
namespace {

// What the earlier values are multiplied by.
double scale_of(const Data& before, const Data& after, Basis basis) {
    if (basis == Basis::per_iteration) {
        if (before.iterations == 0 || after.iterations == 0) {
            throw Error(fmt::format("cannot compare for each iteration: the {} profile is not of a benchmark",
                                    before.iterations == 0 ? "earlier" : "later"));
        }
        return static_cast<double>(after.iterations) / static_cast<double>(before.iterations);
    }
    if (basis == Basis::absolute) return 1;
    const double earlier = total_of(before);
    const double later = total_of(after);
    if (earlier <= 0 || later <= 0) {
        throw Error(fmt::format("cannot compare shares: the {} profile is empty", earlier <= 0 ? "earlier" : "later"));
    }
    return later / earlier;
}

void add_side(Builder& diff, const Data& data, std::size_t side, double scale, const StackRules& rules) {
    Copier copier(data, diff, rules);
    for (std::size_t i = 0; i < data.samples.size(); ++i) {
        Sample sample = copier.sample(data.samples[i]);
        sample.time = 0;
        add_to_diff(diff, sample, side, data.value(i) * scale);
    }
}

std::vector<Change> changes_of(const Noise& noise, const std::vector<Evidence>& sums) {
    const std::vector<Verdict> verdicts = noise.verdicts(sums);
    std::vector<Change> changes(sums.size());
    for (std::size_t i = 0; i < sums.size(); ++i) changes[i] = {sums[i].before.sum, sums[i].after.sum, verdicts[i]};
    return changes;
}

}  // namespace

Builder diff_builder(const Metric& metric) {
    Builder builder({metric, metric});
    builder.data().comparison.emplace();
    return builder;
}

void add_to_diff(Builder& diff, const Sample& sample, std::size_t side, double value) {
    if (value == 0) return;
    std::array<double, 2> values{};
    values.at(side) = value;
    diff.add(sample, values);
}

Data compared(const Data& before, const Data& after, std::optional<Basis> basis) {
    if (before.comparison || after.comparison) throw Error("cannot compare a profile that is already a diff");
    check_alike(before.metrics.front(), after.metrics.front(), "compare");
    if (!basis) basis = before.iterations != 0 && after.iterations != 0 ? Basis::per_iteration : Basis::absolute;

    Builder builder = diff_builder(after.metrics.front());
    Data& diff = builder.data();
    diff.title = after.title;
    diff.name = after.name;
    diff.trust = after.trust;
    diff.comparison = {*basis, trust_line(before)};
    if (basis == Basis::per_iteration) diff.iterations = after.iterations;
    const StackRules rules{.renamed = moved_lambdas(before, after)};
    add_side(builder, before, before_metric, scale_of(before, after, *basis), rules);
    add_side(builder, after, after_metric, 1, rules);
    return std::move(builder).finish();
}

double Change::strength() const {
    return verdict == Verdict::noise ? 0 : std::clamp(delta() / std::max(std::abs(before), std::abs(after)), -1.0, 1.0);
}

std::vector<Change> box_changes(const Data& diff, const CallTree& tree) {
    const Noise noise(diff);
    std::vector<Evidence> sums(tree.size());
    for (std::size_t i = 0; i < diff.samples.size(); ++i) sums[tree.node_of(diff.samples[i].stack)] += noise.of(i);
    for (auto node = static_cast<NodeId>(tree.size()); --node > CallTree::root;) sums[tree[node].parent] += sums[node];
    return changes_of(noise, sums);
}

std::vector<Change> function_changes(const Data& diff) {
    const Noise noise(diff);
    const std::vector<Evidence> by_stack = stack_totals<Evidence>(diff, [&](std::size_t i) { return noise.of(i); });
    return changes_of(noise, key_totals(diff, stack_names(diff), diff.strings.size(), by_stack));
}

std::string describe(const Data& diff, const Change& change, const Change& total) {
    const double divisor = basis_divisor(diff, total.after);
    return describe_on_basis(diff, {change.before / divisor, change.after / divisor, change.verdict});
}

double basis_divisor(const Data& diff, double total) {
    const Basis basis = diff.comparison->basis;
    if (basis == Basis::share && total > 0) return total;
    return basis == Basis::per_iteration && diff.iterations > 0 ? static_cast<double>(diff.iterations) : 1;
}

std::string describe_on_basis(const Data& diff, const Change& change) {
    return fmt::format("{} → {}{}, {} ({}){}", figure_text(diff, change.before), figure_text(diff, change.after),
                       diff.comparison->basis == Basis::per_iteration ? " an iteration" : "",
                       delta_text(diff, change.delta()), relative_text(change.before, change.after),
                       change.verdict == Verdict::noise ? ", within noise" : "");
}

std::string figure_text(const Data& diff, double value) {
    if (diff.comparison->basis == Basis::share) return fmt::format("{:.1f}%", 100 * value);
    return amount(value, diff.metrics.front().unit);
}

std::string delta_text(const Data& diff, double delta) {
    const std::string size = diff.comparison->basis == Basis::share ? fmt::format("{:.1f} pt", 100 * std::abs(delta))
                                                                    : figure_text(diff, std::abs(delta));
    if (size.find_first_of("123456789") == std::string::npos) return "0";
    return (delta > 0 ? "+" : "-") + size;
}

std::string relative_text(double before, double after) {
    if (before == 0 || after == 0) return before == after ? "same" : before == 0 ? "new" : "gone";
    const double ratio = after / before;
    if (std::abs(ratio - 1) < 1e-9) return "same";
    return ratio >= 2 ? fmt::format("{:.{}f}×", ratio, ratio < 10 ? 2 : 0) : fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

}  // namespace wick::model
