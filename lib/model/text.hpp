// A profile's numbers in words, the same in every output.
#pragma once

#include <string>
#include <string_view>

#include "model/data.hpp"

namespace wick::model {

// "1,234,567", "0.0042"
std::string with_commas(double number);

// "1.25 s", "310 ms", "4.2 MiB", or the number and its unit.
std::string amount(double value, std::string_view unit);

// The line of trust, or nothing for a profile that another tool took.
std::string trust_line(const Data& data);

}  // namespace wick::model
