// The statistics of a diff. docs/diff.md gives the reasoning.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/data.hpp"

namespace wick::model {

// The chance that two runs of the same work get any verdict but `noise`.
constexpr double false_alarm_rate = 0.01;

// The amounts of some samples on each side, with the variance that sampling gives them.
struct Evidence {
    struct Side {
        double sum = 0;
        double variance = 0;

        bool operator==(const Side&) const = default;
    };
    Side before, after;

    Evidence& operator+=(const Evidence& other) {
        before = {before.sum + other.before.sum, before.variance + other.before.variance};
        after = {after.sum + other.after.sum, after.variance + other.after.variance};
        return *this;
    }
    bool operator==(const Evidence&) const = default;
};

class Noise {
public:
    // How the noise is known.
    enum class Source : std::uint8_t {
        counts,   // From the samples' hits.
        scatter,  // The weights are not counts, so from how far the functions scatter between the two sides.
        none,     // The weights are not counts and show no scatter, or the functions are few: each difference stands.
    };

    explicit Noise(const Data& diff);

    [[nodiscard]] Source source() const { return source_; }
    [[nodiscard]] Evidence of(std::size_t sample) const;
    // Judges all of `sums` as one family of tests. The first is the sum over all samples.
    [[nodiscard]] std::vector<Verdict> verdicts(std::span<const Evidence> sums) const;
    // About the least change of the total that stands out.
    [[nodiscard]] double margin() const;

private:
    struct Weights;
    struct Test;

    [[nodiscard]] Evidence::Side side_of(std::size_t sample, std::size_t side) const;
    [[nodiscard]] Weights weights_of(const Evidence& sum) const;
    [[nodiscard]] Test test_of(const Evidence& sum, const Evidence& total) const;
    static double threshold(std::vector<Test> tests, double rate);

    const Data& diff_;
    Source source_ = Source::counts;
    std::array<double, 2> usual_weight_{};  // Of one observation, by metric.
};

}  // namespace wick::model
