#include "model/scatter.hpp"

#include <algorithm>
#include <cmath>

#include "model/diff.hpp"

namespace wick::model {
namespace {

constexpr std::size_t fewest_functions = 20;
constexpr std::size_t most_functions = 200;

// Of the square of a standard normal deviate.
constexpr double median_square = 0.455;
constexpr double lower_quartile_square = 0.1015;

double ranked_at(std::vector<double>& values, std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
}

// For each of the heaviest functions, w times the square of a standard normal deviate. None if they are too few.
std::vector<double> scaled_squares(const Data& diff) {
    struct Own {
        double before = 0, after = 0;
    };
    std::vector<Own> functions(diff.strings.size());
    for (std::size_t i = 0; i < diff.samples.size(); ++i) {
        Own& own = functions[diff.function_of(diff.stacks[diff.samples[i].stack].frame).name];
        own.before += std::abs(diff.value(i, before_metric));
        own.after += std::abs(diff.value(i, after_metric));
    }
    std::erase_if(functions, [](const Own& own) { return own.before + own.after == 0; });
    std::ranges::sort(functions, std::greater(), [](const Own& own) { return own.before + own.after; });
    functions.resize(std::min(functions.size(), most_functions));

    std::vector<double> ratios;
    for (const Own& own : functions) {
        if (own.before > 0 && own.after > 0) ratios.push_back(own.after / own.before);
    }
    if (ratios.size() < fewest_functions) return {};
    const double ratio = ranked_at(ratios, ratios.size() / 2);

    std::vector<double> squares;
    squares.reserve(functions.size());
    for (const Own& own : functions) {
        squares.push_back(std::pow(own.after - ratio * own.before, 2) / (ratio * (own.before + own.after)));
    }
    return squares;
}

}  // namespace

double weight_by_scatter(const Data& diff) {
    std::vector<double> squares = scaled_squares(diff);
    if (squares.empty()) return 0;
    // Two standard errors above the median.
    const auto rank = squares.size() / 2 + static_cast<std::size_t>(std::sqrt(static_cast<double>(squares.size())));
    return ranked_at(squares, rank) / median_square;
}

bool scatters_beyond_counts(const Data& diff, double hit_weight) {
    constexpr double plainly = 10;
    // Real counts mostly stand on many light stacks, and then no observation can be heavy.
    const auto heavy = std::ranges::count_if(diff.samples, [](const Sample& sample) { return sample.hits > 10; });
    if (2 * static_cast<std::size_t>(heavy) <= diff.samples.size()) return false;
    std::vector<double> squares = scaled_squares(diff);
    if (squares.empty()) return false;
    return ranked_at(squares, squares.size() / 4) / lower_quartile_square > plainly * hit_weight;
}

}  // namespace wick::model
