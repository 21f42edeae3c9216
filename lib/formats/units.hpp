#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace wick::formats {

// The nearest one, within bounds that leave room for a sum or a difference.
inline std::int64_t to_integer(double number) { return std::llround(std::clamp(number, -0x1p61, 0x1p61)); }

}  // namespace wick::formats
