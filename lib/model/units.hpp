#pragma once

#include <string_view>

namespace wick::model {

// 0 for a unit that is not one of time.
constexpr double nanoseconds_in(std::string_view unit) {
    if (unit == "nanoseconds") return 1;
    if (unit == "microseconds") return 1e3;
    if (unit == "milliseconds") return 1e6;
    return unit == "seconds" ? 1e9 : 0;
}

}  // namespace wick::model
