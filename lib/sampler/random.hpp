// Random numbers with no allocation and a word of state: SplitMix64.
#pragma once

#include <cstdint>

namespace wick::sampler {

class Random {
public:
    constexpr Random() = default;
    constexpr explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }
    // From 0 up to 1.
    double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
    // From 1 to `limit`.
    std::int64_t up_to(std::int64_t limit) { return 1 + static_cast<std::int64_t>(next() >> 1) % limit; }

private:
    std::uint64_t state_ = 0;
};

constexpr double min_drift_factor = 0.96;

// A little less than `period`, so that a timer drifts through work which repeats at the period that was asked for. The
// few samples too many are dropped at random later.
inline std::int64_t drifting(std::int64_t period, Random& random) {
    return static_cast<std::int64_t>(static_cast<double>(period) * (min_drift_factor + 0.02 * random.fraction()));
}

// Whether a timer that fires on ticks can drift so. One that fires on every tick cannot, as at 99 Hz with HZ=100.
constexpr bool can_drift(std::int64_t period, std::int64_t tick_length) {
    return static_cast<double>(period) * min_drift_factor > static_cast<double>(tick_length);
}

}  // namespace wick::sampler
