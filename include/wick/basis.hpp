#pragma once

#include <cstdint>

namespace wick {

/// What a diff compares.
enum class Basis : std::uint8_t {
    absolute,       ///< The amounts as they were measured.
    per_iteration,  ///< The amounts for each iteration of a benchmark's loop.
    share,          ///< Each amount as a share of its own profile's total.
};

/// What a diff makes of a change.
enum class Verdict : std::uint8_t {
    noise,   ///< No change, or one that sampling alone could give.
    grew,    ///< More than before, beyond noise.
    shrank,  ///< Less than before, beyond noise.
};

}  // namespace wick
