// A profile as pprof's own fields hold it: equal samples summed, whole numbers, and inlined frames in one location.
#pragma once

#include <cstdint>
#include <vector>

#include "model/data.hpp"

namespace wick::formats {

struct PprofSums {
    explicit PprofSums(const model::Data& data);

    // The count of samples, then the metrics, with the one that gives widths last: pprof shows that by default.
    std::vector<model::Metric> types;
    // Each stack, thread, context and state once. Their hits and times mean nothing.
    std::vector<model::Sample> samples;
    std::vector<std::int64_t> values;  // One for each type, sample after sample.

    // A frame, and the location of the frames that it is inlined into. Entry 0 is none.
    struct Location {
        model::FrameId frame = 0;
        std::uint32_t inlined_into = 0;
    };
    std::vector<Location> locations{1};

    // For each stack, its innermost location and the stack that calls that.
    struct Call {
        std::uint32_t location = 0;
        model::StackId callers = model::empty_stack;
    };
    std::vector<Call> calls;

private:
    void sum_samples(const model::Data& data);
    void find_locations(const model::Data& data);
};

}  // namespace wick::formats
