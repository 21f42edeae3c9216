// Several profiles as one.
#pragma once

#include <span>
#include <string_view>

#include "model/data.hpp"

namespace wick::model {

// Samples, steps, iterations and lines of trust add up. Timelines line up by `start_time`, and follow each other where
// that is unknown. Metrics after the first stay if all parts have them. Throws `Error` for unlike units.
Data merged(std::span<const Data* const> parts);

// Throws `Error` unless the two measure the same thing in the same unit. `verb` is what was asked, such as "merge".
void check_alike(const Metric& first, const Metric& second, std::string_view verb);

}  // namespace wick::model
