// Samples in bounded memory. At its limit it merges like samples that lie close in time, so totals stay exact.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include <wick/clock.hpp>

namespace wick::scope {

class Timeline {
public:
    static constexpr std::size_t usual_limit = 1 << 17;

    struct Entry {
        std::int64_t time = 0;    // The start of its interval.
        std::int64_t length = 0;  // From `time` to the last end of what it holds.
        std::int64_t value = 0;
        std::int64_t self = 0;  // For runs of steps, whose `value` is their duration and `hits` their count.
        std::uint64_t hits = 0;
        std::uint32_t stack = 0;
        std::uint32_t context = 0;
        std::uint32_t thread = 0;
        State state = State::running;
        std::uint8_t metric = 0;
        bool is_continuation = false;  // See `sampler::StepRun`.
        bool is_merged = false;

        [[nodiscard]] auto kind() const { return std::tie(stack, context, thread, state, metric, is_continuation); }
    };

    explicit Timeline(std::size_t limit = usual_limit) : limit_(limit), largest_limit_(limit * 16) {}

    void add(const Entry& entry);

    // In no order.
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    // Samples this many nanoseconds apart may have been merged.
    [[nodiscard]] std::int64_t resolution() const { return resolution_; }
    // There were so many kinds of sample that their threads and contexts had to go.
    [[nodiscard]] bool has_lost_detail() const { return lost_detail_; }

private:
    void coarsen();

    std::size_t limit_, largest_limit_;
    std::vector<Entry> entries_;
    std::int64_t resolution_ = 0;
    bool lost_detail_ = false;
};

}  // namespace wick::scope
