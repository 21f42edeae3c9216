#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <wick/clock.hpp>

namespace wick {

/// How far a recording can be trusted: what was asked for, what was seen and what was missed.
struct Trust {
    Clock clock = Clock::cpu;             ///< The kind of time that `sampled` and `used` are in.
    int rate = 0;                         ///< The samples a second that were asked for; 0 for `Events`.
    std::chrono::nanoseconds sampled{0};  ///< The time that has a stack.
    std::chrono::nanoseconds used{0};     ///< The time that the threads took, by the kernel's clocks.
    std::uint64_t samples = 0;            ///< The samples taken.
    std::uint64_t dropped = 0;            ///< Further samples, lost to a full ring.
    std::uint64_t cut = 0;                ///< Samples whose stack was too deep to keep its middle.
    std::uint64_t incomplete = 0;         ///< Samples whose stack could not be followed to its root.
    std::uint64_t unnamed = 0;            ///< Samples whose innermost function has no name.
    std::vector<std::string> notes;       ///< Anything else that bears on the result, a clause each.

    /// The samples taken for each second of `used`.
    [[nodiscard]] double achieved_rate() const {
        return used.count() > 0 ? static_cast<double>(samples) / std::chrono::duration<double>(used).count() : 0;
    }

#if __cplusplus >= 202002L
    /// Compares every field. It needs C++20.
    bool operator==(const Trust&) const = default;
#endif
};

}  // namespace wick
