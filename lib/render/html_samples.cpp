#include "render/html_samples.hpp"

#include <algorithm>
#include <map>

#include "model/groups.hpp"
#include "model/sample_durations.hpp"
#include "model/totals.hpp"
#include "render/escape.hpp"

namespace wick::render {
namespace {

using namespace model;

void add_samples(const Data& data, const std::vector<std::uint32_t>& stack_numbers, Json& fields) {
    const std::vector<Sample>& samples = data.samples;
    // Timestamps are delta-encoded in microseconds, from an origin that is 0 unless the first is negative.
    const std::int64_t origin = samples.empty() ? 0 : std::min<std::int64_t>(samples.front().time / 1000, 0);
    const auto pause = [last = origin](const Sample& sample) mutable {
        const std::int64_t microseconds = std::max<std::int64_t>(sample.time / 1000, last);
        return microseconds - std::exchange(last, microseconds);
    };
    fields["timeOrigin"] = origin * 1000;
    fields["samples"] = {{"stack", column_of(stack_numbers)},
                         {"thread", column_of(samples, &Sample::thread)},
                         {"context", column_of(samples, &Sample::context)},
                         {"state", column_of(samples, &Sample::state)},
                         {"hits", column_of(samples, &Sample::hits)},
                         {"pause", column_of(samples, pause)},
                         {"duration", column_of(get_sample_durations(data))}};
    for (std::size_t metric = 0; metric < data.metrics.size(); ++metric) {
        const auto value = [&, next = std::size_t{0}](const Sample&) mutable { return data.value(next++, metric); };
        fields["samples"]["values"].push_back(column_of(samples, value));
    }
    for (const Thread& thread : data.threads) {
        const std::string name = plain_text(data.strings[thread.name]);
        const std::string label = thread == Thread{} ? "samples" : thread_title(name, thread.tid);
        fields["threads"].push_back({{"name", name.empty() ? label : name}, {"label", label}});
    }
}

void add_contexts(const Data& data, Json& fields) {
    // The rows of `wick top`'s table, which the page sums again for its filters.
    std::map<std::vector<std::string>, std::size_t> rows;
    std::vector<std::string> path;
    fields["stepRows"] = Json::array();
    for (const StepTotal& total : data.comparison ? std::vector<StepTotal>() : step_totals(data)) {
        path.resize(total.depth);
        const Json parent = path.empty() ? Json() : Json(rows.at(path));
        path.push_back(total.name);
        rows.emplace(path, fields["stepRows"].size());
        fields["stepRows"].push_back({{"name", plain_text(total.name)}, {"parent", parent}});
    }
    for (const Context& context : data.contexts) {
        Json entry{{"steps", Json::array()}, {"labels", Json::array()}};
        path.clear();
        for (const StringId step : context.steps)
            entry["steps"].push_back(plain_text(path.emplace_back(data.strings[step])));
        for (const auto& [name, value] : context.labels) {
            entry["labels"].push_back(plain_text(data.strings[name] + "=" + data.strings[value]));
        }
        if (const auto row = rows.find(path); row != rows.end()) entry["row"] = row->second;
        fields["contexts"].push_back(std::move(entry));
    }
    const std::vector<StepRun>& runs = data.steps;
    fields["steps"] = {
        {"context", column_of(runs, &StepRun::context)},   {"thread", column_of(runs, &StepRun::thread)},
        {"start", column_of(runs, &StepRun::start)},       {"duration", column_of(runs, &StepRun::duration)},
        {"self", column_of(runs, &StepRun::self)},         {"count", column_of(runs, &StepRun::count)},
        {"idleTime", column_of(runs, &StepRun::idle_time)}};
}

}  // namespace

Json sample_fields(const Data& data, const std::vector<std::uint32_t>& stack_numbers) {
    Json fields;
    add_samples(data, stack_numbers, fields);
    add_contexts(data, fields);
    return fields;
}

}  // namespace wick::render
