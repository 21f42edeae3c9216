#include <wick/diff.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include <wick/error.hpp>

#include "model/diff.hpp"
#include "render/table_diff.hpp"

namespace wick {
namespace {

// Indexed by the function's name.
std::vector<double> self_deltas(const model::Data& diff) {
    std::vector<double> deltas(diff.strings.size());
    for (std::size_t i = 0; i < diff.samples.size(); ++i) {
        deltas[diff.function_of(diff.stacks[diff.samples[i].stack].frame).name] +=
            diff.value(i, model::after_metric) - diff.value(i, model::before_metric);
    }
    return deltas;
}

// Of callers and callees that changed alike, the one whose own code changed comes first.
bool ranks_higher(const FunctionChange& a, const FunctionChange& b) {
    const auto rank = [](const FunctionChange& change) {
        // Single precision, so that the order of summing cannot part equals.
        return std::tuple(change.verdict != Verdict::noise, static_cast<float>(std::abs(change.after - change.before)),
                          std::abs(change.self_delta), change.after);
    };
    return rank(a) != rank(b) ? rank(a) > rank(b) : a.name < b.name;
}

}  // namespace

Diff::Diff(const Recording& before, const Recording& after, std::optional<Basis> basis)
    : Diff(Recording(model::compared(before.data(), after.data(), basis))) {}

Diff::Diff(Recording recording) : recording_(std::move(recording)) {
    const model::Data& diff = recording_.data();
    if (!diff.comparison) throw Error("the profile is not a diff: a diff needs an earlier and a later one");
    const std::vector<model::Change> changes = model::function_changes(diff);
    const std::vector<double> deltas = self_deltas(diff);
    const double divisor = model::basis_divisor(diff, changes.front().after);
    const auto on_basis = [&](model::StringId name) {
        const model::Change& change = changes[name];
        return FunctionChange{diff.strings[name], change.before / divisor, change.after / divisor,
                              deltas[name] / divisor, change.verdict};
    };
    total_ = on_basis(model::no_string);
    for (model::StringId name = 1; name < changes.size(); ++name) {
        if (changes[name].before != 0 || changes[name].after != 0) functions_.push_back(on_basis(name));
    }
    std::ranges::sort(functions_, ranks_higher);
}

Basis Diff::basis() const { return recording_.data().comparison->basis; }

std::vector<FunctionChange> Diff::regressions(double percent) const {
    if (!(percent >= 0) || std::isinf(percent)) {
        throw Error(fmt::format("the share to fail over must be 0% or more, not {}", percent));
    }
    std::vector<FunctionChange> over;
    const auto add = [&](const FunctionChange& change) {
        // A growth of exactly that share passes, however the sums were rounded.
        const double allowed = total_.before * percent / 100 * (1 + 1e-9);
        if (change.verdict == Verdict::grew && change.after - change.before > allowed) over.push_back(change);
    };
    add(total_);
    std::ranges::for_each(functions_, add);
    return over;
}

std::string Diff::describe(const FunctionChange& change) const {
    return (change.name.empty() ? "the total" : change.name) + ": " +
           model::describe_on_basis(recording_.data(), {change.before, change.after, change.verdict});
}

std::string Diff::table(std::size_t rows, const Terminal& terminal) const {
    return render::diff_text(recording_.data(), total_, functions_, rows, terminal);
}

}  // namespace wick
