// The samples of one round, before their weights are final.
#pragma once

#include <span>
#include <vector>

#include "capture/record.hpp"
#include "sampler/sink.hpp"

namespace wick::sampler {

struct Watched;

struct Observation {
    capture::SampleRecord record;
    Watched* thread = nullptr;
    std::size_t offset = 0;  // Of its places and context in the batch's words.
    State state = State::running;

    [[nodiscard]] bool is_cpu_time() const { return state == State::running && record.source < capture::first_event; }
};

struct Batch {
    std::vector<Observation> observations;
    std::vector<std::uint64_t> words;

    // The observation's frames and context.
    [[nodiscard]] std::span<const std::uint64_t> get_words(const Observation& observation) const {
        return std::span(words).subspan(observation.offset,
                                        observation.record.depth + (observation.record.context_size + 7U) / 8);
    }

    [[nodiscard]] Sample sample_of(const Observation& observation) const {
        const capture::SampleRecord& record = observation.record;
        const std::uint64_t* start = words.data() + observation.offset;
        return {.places = {start, record.depth},
                .context = {reinterpret_cast<const char*>(start + record.depth), record.context_size},
                .time = record.time,
                .hits = 1,
                .state = observation.state,
                .cut = record.cut,
                .whole = record.whole};
    }

    void clear() {
        observations.clear();
        words.clear();
    }
};

}  // namespace wick::sampler
