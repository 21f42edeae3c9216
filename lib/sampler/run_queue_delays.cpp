#include "sampler/run_queue_delays.hpp"

#include <span>

namespace wick::sampler {

void RunQueueDelays::add_delay(std::int64_t end_time, std::int64_t duration) {
    if (duration > 0) delays_.push_back({end_time, duration});
}

void RunQueueDelays::resolve_stacks(Batch& batch) {
    const bool has_new_sources = !sources_.empty();
    if (last_source_ && !delays_.empty()) {
        last_source_->offset = batch.words.size();
        batch.words.insert(batch.words.end(), last_source_words_.begin(), last_source_words_.end());
        sources_.insert(sources_.begin(), *last_source_);
    }
    if (sources_.empty()) {
        // Merged into one, so that memory stays bounded.
        const std::int64_t end_time = delays_.empty() ? 0 : delays_.back().end_time;
        return add_delay(end_time, take_unresolved_duration());
    }

    auto source = sources_.begin();
    for (const Delay& delay : delays_) {
        while (source + 1 != sources_.end() && source[1].record.time < delay.end_time) ++source;
        Observation& runnable = batch.observations.emplace_back(*source);
        runnable.state = State::runnable;
        runnable.record.source = capture::tick_timer;
        runnable.record.time = delay.end_time;
        runnable.record.weight = delay.duration;
    }
    if (has_new_sources) {
        last_source_ = sources_.back();
        const std::span words = batch.get_words(*last_source_);
        last_source_words_.assign(words.begin(), words.end());
    }
    delays_.clear();
    sources_.clear();
}

std::int64_t RunQueueDelays::take_unresolved_duration() {
    std::int64_t duration = 0;
    for (const Delay& delay : delays_) duration += delay.duration;
    delays_.clear();
    return duration;
}

}  // namespace wick::sampler
