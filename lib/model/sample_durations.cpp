#include "model/sample_durations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/units.hpp"

namespace wick::model {
namespace {

constexpr double no_time = -std::numeric_limits<double>::infinity();
// `Sample::time` minus this fits in 64 bits.
constexpr double max_duration = 0x1p61;
// Weights are rounded at random to whole periods, so a wait's weight can be this many periods short of its length.
constexpr double max_rounding_periods = 2;

std::int64_t round_duration(double nanoseconds) { return std::llround(std::clamp(nanoseconds, 1.0, max_duration)); }

// The samples of one thread that have the same timestamp, such as the running and the runnable time of one stack.
// They share one interval.
class SampleGroup {
public:
    [[nodiscard]] bool ends_before(const Sample& sample) const { return end_ < static_cast<double>(sample.time); }

    void add_sample(std::size_t index, const Sample& sample, double weight) {
        end_ = static_cast<double>(sample.time);
        is_wait_ = is_wait_ && sample.state != State::running;
        if (sample.duration != 0) return;
        indexes_.push_back(index);
        weight_ += weight;
    }

    // Writes the duration of the group's samples to `durations`, and starts the thread's next group.
    void flush(double period, std::vector<std::int64_t>& durations) {
        // Timestamps are exact and weights are not: no sample overlaps an earlier wait, and a wait starts at the
        // preceding sample unless the gap is more than a rounding error.
        const double gap = end_ - weight_ - previous_end_;
        const bool is_adjacent = is_wait_ && gap <= max_rounding_periods * period;
        const double duration = is_adjacent ? end_ - previous_end_ : std::min(weight_, end_ - previous_wait_end_);
        for (const std::size_t index : indexes_) durations[index] = round_duration(duration);

        previous_end_ = end_;
        if (is_wait_) previous_wait_end_ = end_;
        indexes_.clear();
        weight_ = 0;
        is_wait_ = true;
    }

private:
    std::vector<std::size_t> indexes_;  // Of the samples with no `Sample::duration`.
    double weight_ = 0;                 // Their sum, in nanoseconds.
    bool is_wait_ = true;
    double end_ = no_time, previous_end_ = no_time, previous_wait_end_ = no_time;
};

}  // namespace

std::vector<std::int64_t> get_sample_durations(const Data& data) {
    std::vector<std::int64_t> durations(data.samples.size());
    if (!data.timed) return durations;
    std::ranges::transform(data.samples, durations.begin(), &Sample::duration);
    const auto metric = std::ranges::find_if(data.metrics, [](const Metric& m) { return nanoseconds_in(m.unit) > 0; });
    if (metric == data.metrics.end()) return durations;
    const auto metric_index = static_cast<std::size_t>(metric - data.metrics.begin());
    const double unit = nanoseconds_in(metric->unit), period = metric->period * unit;

    std::vector<SampleGroup> groups(data.threads.size());
    for (std::size_t index = 0; index < data.samples.size(); ++index) {
        const Sample& sample = data.samples[index];
        const double weight = data.value(index, metric_index) * unit;
        if (weight <= 0) continue;
        const bool is_many_threads = data.trust && data.threads[sample.thread].tid == 0;
        if (sample.hits > 0 && !is_many_threads) {
            SampleGroup& group = groups[sample.thread];
            if (group.ends_before(sample)) group.flush(period, durations);
            group.add_sample(index, sample, weight);
        } else if (sample.duration == 0) {
            // Unsampled time that has no thread is a sum since the start. Other measured time is exact.
            const bool is_sum = data.trust && sample.hits == 0 && sample.thread == no_thread;
            durations[index] = round_duration(is_sum ? static_cast<double>(sample.time) : weight);
        }
    }
    for (SampleGroup& group : groups) group.flush(period, durations);
    return durations;
}

}  // namespace wick::model
