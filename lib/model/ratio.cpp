#include "model/ratio.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/text.hpp"

namespace wick::model {
namespace {

// Without perf's modifiers and unit, and with one name for its synonyms.
std::string_view event_of(const Metric& metric) {
    std::string_view event = metric.name;
    if (const std::size_t slash = event.find('/'); slash != std::string_view::npos) event.remove_prefix(slash + 1);
    event = event.substr(0, event.find_first_of(":/,"));
    if (event == "cpu-cycles") return "cycles";
    if (event == "branch-instructions") return "branches";
    if (event == "faults") return "page-faults";
    if (event == "cpu-clock" || event == "task-clock") return "cpu";
    return event;
}

std::string_view one_of(std::string_view event) {
    if (event == "cpu") return "CPU second";
    if (event == "wall") return "second";
    if (event == "branches") return "branch";
    if (event.ends_with("sses")) return event.substr(0, event.size() - 2);
    return event.substr(0, event.size() - (event.ends_with('s') ? 1 : 0));
}

struct KnownScale {
    std::string_view numerator, denominator;
    double low, high;
};

constexpr std::array<KnownScale, 8> known_scales{{
    {"cycles", "instructions", 0.25, 4},
    {"instructions", "cycles", 0.25, 4},
    {"cache-misses", "instructions", 1e-5, 0.1},
    {"cache-misses", "cache-references", 0.01, 1},
    {"branch-misses", "instructions", 1e-5, 0.1},
    {"branch-misses", "branches", 1e-4, 1},
    {"page-faults", "cpu", 100, 1e6},
    {"minor-faults", "cpu", 100, 1e6},
}};

}  // namespace

std::optional<Ratio> find_cpi(std::span<const Metric> metrics) {
    const auto index = [&](std::string_view event) {
        return static_cast<std::size_t>(std::ranges::find(metrics, event, event_of) - metrics.begin());
    };
    const Ratio cpi{index("cycles"), index("instructions")};
    if (cpi.numerator == metrics.size() || cpi.denominator == metrics.size()) return std::nullopt;
    return cpi;
}

RatioScale::RatioScale(const Data& data) : metrics_(*data.ratio) {
    const Metric& denominator = data.metrics[metrics_.denominator];
    const std::string_view above = event_of(data.metrics[metrics_.numerator]);
    const std::string_view below = event_of(denominator);
    const bool per_second = denominator.unit == "nanoseconds" || below == "cpu";
    if (per_second) factor_ = 1e9;
    if (above == "cycles" && below == "instructions") {
        name_ = "CPI";
    } else if (per_second && below != "cpu" && below != "wall") {
        name_ = fmt::format("{} per second of {}", above, below);
    } else {
        name_ = fmt::format("{} per {}", above, one_of(below));
    }
    if (data.metrics[metrics_.numerator].unit == "nanoseconds") name_.insert(0, "ns of ");

    double sum_above = 0;
    double sum_below = 0;
    for (std::size_t i = 0; i < data.samples.size(); ++i) {
        sum_above += data.value(i, metrics_.numerator);
        sum_below += data.value(i, metrics_.denominator);
    }
    const auto known = std::ranges::find_if(
        known_scales, [&](const KnownScale& scale) { return scale.numerator == above && scale.denominator == below; });
    counted_ = sum_above > 0 && sum_below > 0;
    const double middle = counted_ ? std::pow(10, std::round(std::log10(factor_ * sum_above / sum_below))) : 1;
    low_ = known != known_scales.end() ? known->low : middle / 100;
    high_ = known != known_scales.end() ? known->high : middle * 100;
}

std::optional<double> RatioScale::of(Tally numerator, Tally denominator) const {
    if (!counted_ || numerator.hits + denominator.hits < enough_hits) return std::nullopt;
    if (numerator.value <= 0) return 0;
    return denominator.value > 0 ? factor_ * numerator.value / denominator.value : HUGE_VAL;
}

std::optional<double> RatioScale::of(const CallTree& tree, NodeId node) const {
    const auto tally = [&](std::size_t metric) { return Tally{tree.total(node, metric), tree.hits(node, metric)}; };
    return of(tally(metrics_.numerator), tally(metrics_.denominator));
}

double RatioScale::position(double ratio) const {
    return std::log(std::clamp(ratio, low_, high_) / low_) / std::log(high_ / low_);
}

std::string ratio_text(double ratio) {
    if (std::isinf(ratio)) return "∞";
    if (ratio >= 100 || ratio <= 0) return with_commas(std::round(ratio));
    if (ratio >= 0.1) return fmt::format("{:.2f}", ratio);
    return fmt::format("{:.{}f}", ratio, 1 - static_cast<int>(std::floor(std::log10(ratio) + 1e-9)));
}

}  // namespace wick::model
