#include "model/time_range.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "model/sample_durations.hpp"

namespace wick::model {
namespace {

// Times come from files, so a sum can overflow.
std::int64_t add_saturating(std::int64_t a, std::int64_t b) {
    std::int64_t sum = 0;
    if (!__builtin_add_overflow(a, b, &sum)) return sum;
    return b < 0 ? std::numeric_limits<std::int64_t>::min() : std::numeric_limits<std::int64_t>::max();
}

// `fraction` is in [0, 1].
template <class Integer>
Integer scale_integer(Integer value, double fraction) {
    return fraction < 1 ? static_cast<Integer>(std::round(static_cast<double>(value) * fraction)) : value;
}

// A partly included entry still counts once.
std::uint64_t scale_count(std::uint64_t count, double fraction) {
    return std::max(scale_integer(count, fraction), std::min<std::uint64_t>(count, 1));
}

TimeRange intersect_ranges(TimeRange a, TimeRange b) { return {std::max(a.start, b.start), std::min(a.end, b.end)}; }

// The fraction of `interval` that lies in `range`. It is 0 or 1 for an instant.
double get_overlap_fraction(TimeRange interval, TimeRange range) {
    if (interval.start == interval.end) return range.start <= interval.start && interval.start < range.end ? 1 : 0;
    const TimeRange overlap = intersect_ranges(interval, range);
    if (overlap.end <= overlap.start) return 0;
    return static_cast<double>(overlap.end - overlap.start) / static_cast<double>(interval.end - interval.start);
}

void clip_samples(Data& data, TimeRange range) {
    const std::vector<std::int64_t> durations = get_sample_durations(data);
    const std::size_t metric_count = data.metrics.size();
    std::size_t kept_count = 0;
    for (std::size_t index = 0; index < data.samples.size(); ++index) {
        Sample sample = data.samples[index];
        const TimeRange interval{add_saturating(sample.time, -durations[index]), sample.time};
        const double fraction = get_overlap_fraction(interval, range);
        if (fraction == 0) continue;
        const TimeRange overlap = intersect_ranges(interval, range);
        sample.time = overlap.end;
        sample.duration = overlap.end - overlap.start;
        sample.hits = scale_count(sample.hits, fraction);
        for (std::size_t metric = 0; metric < metric_count; ++metric) {
            data.values[kept_count * metric_count + metric] = data.value(index, metric) * fraction;
        }
        data.samples[kept_count++] = sample;
    }
    data.samples.resize(kept_count);
    data.values.resize(kept_count * metric_count);
}

bool is_child_step(const Context& child, const Context& parent) {
    return child.steps.size() == parent.steps.size() + 1 &&
           std::equal(parent.steps.begin(), parent.steps.end(), child.steps.begin());
}

// The fraction of `run.self` that lies in `range`. Self time is distributed over the time that no child run covers.
double get_self_fraction(const Data& data, const StepRun& run, std::span<const StepRun* const> thread_runs,
                         TimeRange range) {
    const TimeRange interval = get_run_interval(run);
    const double fraction = get_overlap_fraction(interval, range);
    if (fraction == 1 || run.count != 1) return fraction;
    auto uncovered = static_cast<double>(run.duration);
    double uncovered_in_range = uncovered * fraction;
    for (const StepRun* child : thread_runs) {
        if (!is_child_step(data.contexts[child->context], data.contexts[run.context])) continue;
        const TimeRange child_interval = get_run_interval(*child);
        const auto duration = static_cast<double>(child->duration);
        uncovered -= duration * get_overlap_fraction(child_interval, interval);
        uncovered_in_range -= duration * get_overlap_fraction(child_interval, intersect_ranges(interval, range));
    }
    return uncovered > 0 ? std::clamp(uncovered_in_range / uncovered, 0.0, 1.0) : fraction;
}

std::vector<StepRun> clip_step_runs(const Data& data, TimeRange range) {
    std::vector<std::vector<const StepRun*>> runs_by_thread(data.threads.size());
    for (const StepRun& run : data.steps) runs_by_thread[run.thread].push_back(&run);

    std::vector<StepRun> clipped_runs;
    for (const StepRun& run : data.steps) {
        const TimeRange interval = get_run_interval(run);
        const double fraction = get_overlap_fraction(interval, range);
        if (fraction == 0) continue;
        const TimeRange overlap = intersect_ranges(interval, range);
        StepRun& clipped = clipped_runs.emplace_back(run);
        clipped.start = overlap.start;
        clipped.duration = scale_integer(run.duration, fraction);
        clipped.self = scale_integer(run.self, get_self_fraction(data, run, runs_by_thread[run.thread], range));
        clipped.count = scale_count(run.count, fraction);
        clipped.idle_time = add_saturating(overlap.end - overlap.start, -clipped.duration);
        if (run.start < range.start) clipped.is_continuation = run.count == 1;
    }
    return clipped_runs;
}

}  // namespace

TimeRange get_run_interval(const StepRun& run) {
    const std::int64_t length = std::max<std::int64_t>(0, add_saturating(run.duration, run.idle_time));
    return {run.start, add_saturating(run.start, length)};
}

Data clip_to_range(Data data, TimeRange range) {
    clip_samples(data, range);
    data.steps = clip_step_runs(data, range);
    return data;
}

}  // namespace wick::model
