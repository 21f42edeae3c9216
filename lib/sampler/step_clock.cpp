#include "sampler/step_clock.hpp"

#include <cmath>

#include "capture/handler.hpp"

namespace wick::sampler {

std::int64_t StepClock::read(std::uint64_t cycles_since_anchor) {
    if (cycles_since_anchor < reach) return capture::now();
    const std::uint64_t before = capture::read_cycles();
    const std::int64_t time = capture::now();
    const std::uint64_t width = capture::read_cycles() - before;
    // A reading that was cold or interrupted cannot be placed among the cycles.
    if (width > 300) return time;

    const std::uint64_t cycles = before + width / 2;
    const double length = static_cast<double>(time - anchor_time_) / static_cast<double>(cycles - anchor_cycles_);
    // A suspend breaks this, and so do processors whose counts differ.
    is_steady_ = std::abs(length - cycle_length_) < length / 10'000;
    anchor_cycles_ = cycles;
    anchor_time_ = time;
    cycle_length_ = length;
    return time;
}

}  // namespace wick::sampler
