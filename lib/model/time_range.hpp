// Clips samples and step runs to a time range. render/viewer/time_range.js has the same rules, and both are tested
// against tests/analysis/time_ranges.txt.
#pragma once

#include <cstdint>
#include <limits>

#include "model/data.hpp"

namespace wick::model {

// Nanoseconds since the start of a profile, from `start` up to but not including `end`.
struct TimeRange {
    std::int64_t start = std::numeric_limits<std::int64_t>::min();
    std::int64_t end = std::numeric_limits<std::int64_t>::max();
};

// From the first start of `run` to its last end.
TimeRange get_run_interval(const StepRun& run);

// Returns `data` with the part of each sample and step run that lies in `range`. It sets every `Sample::duration`, so
// the intervals stay the same when samples are removed later.
Data clip_to_range(Data data, TimeRange range);

}  // namespace wick::model
