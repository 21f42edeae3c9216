// Labels for a server that makes a series of each set of them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/data.hpp"

namespace wick::formats {

// As `PprofLimits::series_labels` describes. Appends what it omits to `warnings`.
model::Data fit_for_series(model::Data data, std::size_t most_labels, std::vector<std::string>& warnings);

}  // namespace wick::formats
