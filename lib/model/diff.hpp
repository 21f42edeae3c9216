// Two profiles in one `Data`, and which of their differences stand out from sampling noise.
//
// A diff has `Data::comparison` set and two equal metrics, at `after_metric` and `before_metric`. Each sample has a
// value in one of them only, so that its `hits` belong to that side. The earlier values are already scaled for the
// basis (to the later total, or to the later number of iterations), so writers use them as they are. Code that
// vanished has no later value: a picture that is to show it takes the sum of both sides for its widths.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/builder.hpp"
#include "model/call_tree.hpp"

namespace wick::model {

constexpr std::size_t after_metric = 0;
constexpr std::size_t before_metric = 1;

// An empty diff of `metric`, for `add_to_diff` to fill.
Builder diff_builder(const Metric& metric);

// Adds a sample to one side: `after_metric` or `before_metric`.
void add_to_diff(Builder& diff, const Sample& sample, std::size_t side, double value);

// The diff of the first metrics. With no basis given, two benchmarks compare for each iteration, and all else in
// absolute terms. Throws `Error` for unlike units.
Data compared(const Data& before, const Data& after, std::optional<Basis> basis = std::nullopt);

// Of an inclusive amount.
struct Change {
    double before = 0;
    double after = 0;
    Verdict verdict = Verdict::noise;

    [[nodiscard]] double delta() const { return after - before; }
    // From -1 (vanished) through 0 (noise) to 1 (new), for a colour. A doubling is 0.5.
    [[nodiscard]] double strength() const;
};

// One for each node of `tree`, which is the tree of `diff`. The verdicts allow for the number of boxes.
std::vector<Change> box_changes(const Data& diff, const CallTree& tree);

// Indexed by the function's name, a `StringId`; the entry at `no_string` is the total. A recursive function counts
// once for each sample. The verdicts allow for the number of functions.
std::vector<Change> function_changes(const Data& diff);

// "120 ms → 310 ms, +190 ms (2.58×)", "1.00 s → 1.02 s, +20.0 ms (+2.0%), within noise". It follows the basis.
// `total` is the change of the root.
std::string describe(const Data& diff, const Change& change, const Change& total);

// What turns a diff's values into amounts on its basis: for each iteration, or as shares of `total`.
double basis_divisor(const Data& diff, double total);

// That description and its parts, for amounts that are on the basis already.
std::string describe_on_basis(const Data& diff, const Change& change);
std::string figure_text(const Data& diff, double value);
std::string delta_text(const Data& diff, double delta);
std::string relative_text(double before, double after);

}  // namespace wick::model
