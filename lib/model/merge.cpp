#include "model/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include <wick/error.hpp>

#include "model/rewrite.hpp"
#include "model/sample_durations.hpp"
#include "model/time_range.hpp"

namespace wick::model {
namespace {

using Parts = std::span<const Data* const>;

// Where `data` has the like of `metric`, which stands at `place` in another profile.
std::optional<std::size_t> column_of(const Data& data, const Metric& metric, std::size_t place) {
    if (place == 0 || data.comparison) return place;
    for (std::size_t column = 1; column < data.metrics.size(); ++column) {
        if (data.metrics[column].name == metric.name && data.metrics[column].unit == metric.unit) return column;
    }
    return std::nullopt;
}

std::vector<Metric> common_metrics(Parts parts) {
    std::vector<Metric> common;
    for (std::size_t place = 0; place < parts.front()->metrics.size(); ++place) {
        Metric metric = parts.front()->metrics[place];
        const bool in_all = std::ranges::all_of(parts, [&](const Data* part) {
            const std::optional<std::size_t> column = column_of(*part, metric, place);
            if (column && part->metrics[*column].period != metric.period) metric.period = 0;
            return column.has_value();
        });
        if (in_all) common.push_back(metric);
    }
    return common;
}

void add_note(Trust& trust, const std::string& note) {
    if (std::ranges::find(trust.notes, note) == trust.notes.end()) trust.notes.push_back(note);
}

std::optional<Trust> summed_trust(Parts parts) {
    std::optional<Trust> sum;
    for (const Data* part : parts) {
        if (!part->trust) continue;
        const Trust& trust = *part->trust;
        if (!sum) sum = Trust{.clock = trust.clock, .rate = trust.rate};
        if (trust.rate != sum->rate) add_note(*sum, "merged from profiles of different rates");
        sum->rate = std::max(sum->rate, trust.rate);
        sum->sampled += trust.sampled;
        sum->used += trust.used;
        sum->samples += trust.samples;
        sum->dropped += trust.dropped;
        sum->cut += trust.cut;
        sum->incomplete += trust.incomplete;
        sum->unnamed += trust.unnamed;
        for (const std::string& note : trust.notes) add_note(*sum, note);
    }
    if (sum && sum->rate > 0 && !std::ranges::all_of(parts, [](const Data* part) { return part->trust.has_value(); })) {
        add_note(*sum, "these figures leave out the merged profiles that other tools took");
    }
    return sum;
}

void merge_headings(Parts parts, Data& whole) {
    copy_heading(*parts.front(), whole);
    whole.trust = summed_trust(parts);
    whole.duration = 0;
    for (const Data* part : parts.subspan(1)) {
        if (part->title != whole.title) whole.title.clear();
        if (part->name != whole.name) whole.name.clear();
        whole.start_time = std::min(whole.start_time, part->start_time);
        whole.iterations = whole.iterations != 0 && part->iterations != 0 ? whole.iterations + part->iterations : 0;
        whole.timed = whole.timed && part->timed;
    }
}

// Times come from files, so their sum need not fit.
std::int64_t later(std::int64_t time, std::int64_t by) {
    std::int64_t sum = 0;
    if (__builtin_add_overflow(time, by, &sum)) throw Error("cannot merge profiles that span over 292 years");
    return sum;
}

// Appends each continuation to the run that it continues, so that a run which crosses recordings counts once.
void join_step_runs(Data& data) {
    // Each recording reads the system clock for its own `start_time`, so their boundaries differ slightly.
    constexpr double max_clock_error = 10e6;
    std::vector<StepRun> runs = std::exchange(data.steps, {});
    std::ranges::stable_sort(runs, {}, &StepRun::start);
    // By pid and tid, since a thread's name can change between recordings.
    std::map<std::tuple<std::int64_t, std::int64_t, ContextId>, std::size_t> last_indexes;
    const auto is_continued_by = [](const StepRun& first, const StepRun& second) {
        const double gap = static_cast<double>(second.start) - static_cast<double>(get_run_interval(first).end);
        return second.is_continuation && first.start < second.start && std::abs(gap) <= max_clock_error;
    };
    for (const StepRun& run : runs) {
        const Thread& thread = data.threads[run.thread];
        const auto [last, is_new] = last_indexes.try_emplace({thread.pid, thread.tid, run.context});
        if (is_new || !is_continued_by(data.steps[last->second], run)) {
            last->second = data.steps.size();
            data.steps.push_back(run);
            continue;
        }
        StepRun& joined = data.steps[last->second];
        joined.duration = later(joined.duration, run.duration);
        joined.self = later(joined.self, run.self);
        joined.idle_time = later(joined.idle_time, run.idle_time);
        joined.count += run.count - 1;
    }
}

}  // namespace

void check_alike(const Metric& first, const Metric& second, std::string_view verb) {
    // Some formats give a unit of time and do not say which clock it is on.
    const auto is_clock = [](const Metric& metric) { return metric.name == "cpu" || metric.name == "wall"; };
    const bool unnamed_clock = first.unit.ends_with("seconds") && !(is_clock(first) && is_clock(second));
    if (first.unit == second.unit && (first.name == second.name || unnamed_clock)) return;
    throw Error(fmt::format("cannot {} profiles of unlike units: one has {} in {}, another {} in {}", verb, first.name,
                            first.unit, second.name, second.unit));
}

Data merged(Parts parts) {
    if (parts.empty()) throw Error("there are no profiles to merge");
    const auto basis = [](const Data* data) {
        return data->comparison ? std::optional(data->comparison->basis) : std::nullopt;
    };
    for (const Data* part : parts) {
        if (basis(part) != basis(parts.front())) throw Error("a diff merges only with other diffs on the same basis");
        check_alike(parts.front()->metrics.front(), part->metrics.front(), "merge");
    }

    Builder builder(common_metrics(parts));
    Data& whole = builder.data();
    merge_headings(parts, whole);
    for (const Data* part : parts) {
        std::vector<std::size_t> columns;
        columns.reserve(whole.metrics.size());
        for (const Metric& metric : whole.metrics) columns.push_back(*column_of(*part, metric, columns.size()));
        if (!whole.ratio) whole.ratio = ratio_among(part->ratio, columns);
        const std::int64_t offset = whole.start_time > 0 ? part->start_time - whole.start_time : whole.duration;
        std::int64_t end = later(part->duration, offset);

        // They are derived for each part alone, since parts can overlap in time or differ in period.
        const std::vector<std::int64_t> durations = get_sample_durations(*part);
        Copier copier(*part, builder);
        for (std::size_t i = 0; i < part->samples.size(); ++i) {
            Sample& sample = whole.samples.emplace_back(copier.sample(part->samples[i]));
            sample.time = whole.timed ? later(sample.time, offset) : 0;
            sample.duration = whole.timed ? durations[i] : 0;
            end = std::max(end, sample.time);
            for (const std::size_t column : columns) whole.values.push_back(part->value(i, column));
        }
        for (const StepRun& run : part->steps) {
            whole.steps.emplace_back(copier.step(run)).start = later(run.start, offset);
        }
        whole.duration = std::max(whole.duration, end);
    }
    join_step_runs(whole);
    return std::move(builder).finish();
}

}  // namespace wick::model
