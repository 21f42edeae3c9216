// The time interval that each sample represents.
#pragma once

#include <cstdint>
#include <vector>

#include "model/data.hpp"

namespace wick::model {

// Returns, for each sample, the nanoseconds before `Sample::time` over which its values are evenly distributed:
// `Sample::duration` if that is set, or else a duration derived from its weight and its thread's preceding samples.
// It is 0 for an instant, such as one sample of a hardware event, and for every sample unless `data.timed`.
std::vector<std::int64_t> get_sample_durations(const Data& data);

}  // namespace wick::model
