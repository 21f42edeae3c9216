// Samples say where time went, and the kernel's clocks say how much there was. An account holds the two together.
#pragma once

#include <algorithm>
#include <cmath>

#include "sampler/random.hpp"

namespace wick::sampler {

// How far `value` lies outside the band from `-limit` to `limit`.
inline double beyond(double value, double limit) { return value - std::clamp(value, -limit, limit); }

// Each round has three steps: `measure` and `expect`, then `settle` for each sample, then `close`. A sample's weight
// barely moves while the two sums differ by no more than sampling explains. Beyond that it grows by a part of
// itself at most, so that time which no sample could see is not spread over the rest.
class Account {
public:
    void measure(double amount) { debt_ += amount; }

    // `grain` is the step in which the sample's source counts. Coarse sources take most of a correction.
    void expect(double weight, double grain) {
        expected_ += weight;
        spread_ += weight * grain;
    }

    double settle(double weight, double grain, double coarsest_grain, double most_growth = usual_growth) {
        const double difference = debt_ - expected_;
        // Many samples can absorb the whole difference. If they left it, those of many threads would add up.
        const double pull = std::min(1.0, spread_ / (many_samples * coarsest_grain * coarsest_grain));
        const double due = std::lerp(beyond(difference, tolerance * coarsest_grain), difference, pull);
        const double correction = spread_ > 0 ? due / spread_ : 0;
        const double corrected = weight * (1 + std::clamp(correction * grain, -0.9, most_growth));
        paid_ += corrected;
        return corrected;
    }

    void close(double coarsest_grain) {
        // With no sample the debt may grow: a long system call gets its one sample at its end.
        if (expected_ > 0) debt_ = std::clamp(debt_ - paid_, -memory * coarsest_grain, memory * coarsest_grain);
        expected_ = spread_ = paid_ = 0;
    }

    [[nodiscard]] double debt() const { return debt_; }
    [[nodiscard]] double expected() const { return expected_; }

    static constexpr double tolerance = 1.5;
    static constexpr double usual_growth = 0.5;

private:
    static constexpr double memory = 16;
    static constexpr double many_samples = 12;

    double debt_ = 0;
    double expected_ = 0;
    double spread_ = 0;
    double paid_ = 0;
};

// Turns weights into whole periods whose sum stays within about one period of theirs. It rounds at random, since
// rounding in step with the period would hide work that repeats at it.
class Resampler {
public:
    Resampler(std::int64_t period, std::uint64_t seed) : period_(static_cast<double>(period)), random_(seed) {}

    std::int64_t periods_for(double weight) {
        const double periods = weight / period_;
        const double chance = periods + beyond(owed_, 0.75) * std::min(periods, 1.0);
        const auto whole = static_cast<std::int64_t>(std::max(0.0, chance + random_.fraction()));
        owed_ += periods - static_cast<double>(whole);
        return whole;
    }

private:
    double period_;
    Random random_;
    double owed_ = 0;
};

}  // namespace wick::sampler
