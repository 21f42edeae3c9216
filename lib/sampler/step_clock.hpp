// The monotonic clock for a thread whose steps follow each other closely, at a third of the cost of a reading. For
// about a millisecond after a reading, it counts on from there by the processor's cycles.
#pragma once

#include <cstdint>

#include "capture/x86_64.hpp"

namespace wick::sampler {

class StepClock {
public:
    std::int64_t now() {
        const std::uint64_t cycles = capture::read_cycles() - anchor_cycles_;
        if (cycles >= reach || !is_steady_) [[unlikely]]
            return read(cycles);
        return anchor_time_ +
               static_cast<std::int64_t>(static_cast<double>(static_cast<std::int64_t>(cycles)) * cycle_length_);
    }

private:
    static constexpr std::uint64_t reach = 1 << 21;

    std::int64_t read(std::uint64_t cycles_since_anchor);

    std::uint64_t anchor_cycles_ = 0;
    std::int64_t anchor_time_ = 0;
    double cycle_length_ = 0;  // In nanoseconds, between the last two anchors.
    bool is_steady_ = false;
};

}  // namespace wick::sampler
