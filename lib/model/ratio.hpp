// One event over another, such as cycles per instruction. Both are summed first, and only then divided.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/call_tree.hpp"
#include "model/data.hpp"

namespace wick::model {

// Cycles over instructions, if the metrics hold both, however perf spells them: `cycles:u`, `cpu_core/cycles/`.
std::optional<Ratio> find_cpi(std::span<const Metric> metrics);

// A metric's sum over some samples, and the hits of those among them in which it is not zero.
struct Tally {
    double value = 0;
    double hits = 0;
};

struct RatioSum {
    Tally numerator, denominator;

    RatioSum& operator+=(const RatioSum& other) {
        numerator = {numerator.value + other.numerator.value, numerator.hits + other.numerator.hits};
        denominator = {denominator.value + other.denominator.value, denominator.hits + other.denominator.hits};
        return *this;
    }
};

// `data.ratio` must be set.
inline RatioSum ratio_sum(const Data& data, std::size_t sample) {
    const auto tally = [&](std::size_t metric) {
        const double value = data.value(sample, metric);
        return Tally{value, value != 0 ? static_cast<double>(data.samples[sample].hits) : 0};
    };
    return {tally(data.ratio->numerator), tally(data.ratio->denominator)};
}

class RatioScale {
public:
    // The hits that both events need between them. It is their sum, because stalled code has few hits of instructions.
    static constexpr double enough_hits = 20;

    // `data.ratio` must be set.
    explicit RatioScale(const Data& data);

    // "CPI", "page-faults per CPU second"
    [[nodiscard]] const std::string& name() const { return name_; }

    // The ends of the scale, which is logarithmic. For the usual events they are the same in every profile; for others
    // they are the powers of ten around the whole profile's ratio.
    [[nodiscard]] double low() const { return low_; }
    [[nodiscard]] double high() const { return high_; }
    // What the quotient of the sums is multiplied by: 1e9 where the denominator is in nanoseconds.
    [[nodiscard]] double factor() const { return factor_; }

    // Nothing where the hits are too few to tell, or an event was never counted at all. It can be 0 or infinite.
    [[nodiscard]] std::optional<double> of(Tally numerator, Tally denominator) const;
    [[nodiscard]] std::optional<double> of(const CallTree& tree, NodeId node) const;

    // From 0 at `low()` to 1 at `high()`, and no further.
    [[nodiscard]] double position(double ratio) const;

private:
    Ratio metrics_;
    std::string name_;
    double low_ = 0;
    double high_ = 0;
    double factor_ = 1;
    bool counted_ = false;
};

// "0.42", "0.0013", "12,500", "∞"
std::string ratio_text(double ratio);

}  // namespace wick::model
