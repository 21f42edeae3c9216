// The tick timer samples on a fixed grid. A thread that wakes on a grid of its own, or is switched out before each
// tick, is hit too often or too seldom, and always in the same part of its work. Its tick count then departs from its
// CPU time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace wick::sampler {

class TickAliasingDetector {
public:
    // Takes the thread's two cumulative clocks, in ticks. Returns true if they differ by more than chance explains.
    bool detect_aliasing(double expected_ticks, double observed_ticks) {
        if (first_expected_ < 0) restart_window(expected_ticks, observed_ticks);
        const double expected = expected_ticks - first_expected_, observed = observed_ticks - first_observed_;
        if (expected > window_ticks) restart_window(expected_ticks, observed_ticks);
        // At a random phase, the count's variance is at most that of a Poisson process.
        return std::abs(observed - expected) > std::max(deviations * std::sqrt(expected) + 2, tolerance * expected);
    }

private:
    static constexpr double deviations = 4.5;
    // The two clocks treat interrupts and steal time differently.
    static constexpr double tolerance = 0.15;
    // Long enough for `deviations` to come down to `tolerance`.
    static constexpr double window_ticks = 1000;

    void restart_window(double expected_ticks, double observed_ticks) {
        first_expected_ = expected_ticks;
        first_observed_ = observed_ticks;
    }

    double first_expected_ = -1;
    double first_observed_ = 0;
};

}  // namespace wick::sampler
