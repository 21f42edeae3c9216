#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <wick/diff.hpp>
#include <wick/error.hpp>
#include <wick/top.hpp>

#include "model/filter.hpp"
#include "model/groups.hpp"
#include "model/merge.hpp"
#include "model/sums.hpp"
#include "model/totals.hpp"
#include "render/escape.hpp"
#include "render/table_top.hpp"

namespace wick {

void Filter::check() const { model::check(*this); }

State state_named(const std::string& name) {
    const auto* const found = std::ranges::find(model::state_names, name);
    if (found != model::state_names.end()) return static_cast<State>(found - model::state_names.begin());
    throw Error(fmt::format("unknown state '{}': use {}", name, fmt::join(model::state_names, ", ")));
}

Recording Recording::filtered(const Filter& filter) const {
    if (model::is_empty(filter) && filter.ids) return *this;
    model::Data result = model::is_empty(filter) ? model::Data(*data_) : model::filtered(*data_, filter);
    return Recording(filter.ids ? std::move(result) : model::remove_ids(std::move(result)));
}

Recording merge(const std::vector<Recording>& parts) {
    // A profile with nothing in it has no unit to go by.
    std::vector<const model::Data*> data;
    for (const Recording& part : parts) {
        if (!part.empty() || part.trust() || !part.data().steps.empty()) data.push_back(&part.data());
    }
    if (parts.size() == 1 || data.empty()) return parts.empty() ? Recording() : parts.front();
    return Recording(model::merged(data));
}

bool Recording::empty() const { return data_->samples.empty(); }

double Recording::total() const { return model::total_of(*data_); }

const std::string& Recording::unit() const { return data_->metrics.front().unit; }

std::vector<std::string> Recording::metrics() const {
    std::vector<std::string> names;
    names.reserve(data_->metrics.size());
    for (const model::Metric& metric : data_->metrics) names.push_back(metric.name);
    if (data_->comparison) names.resize(1);
    return names;
}

std::uint64_t Recording::iterations() const { return data_->iterations; }

std::vector<FunctionTotal> Recording::functions() const { return model::function_totals(*data_); }

FunctionTotal Recording::function(std::string_view name) const {
    const std::vector<FunctionTotal> all = functions();
    const auto found = std::ranges::find(all, name, &FunctionTotal::name);
    return found != all.end() ? *found : FunctionTotal{std::string(name)};
}

std::vector<FunctionTotal> Recording::callers(const std::string& function) const {
    return model::Subject(*data_, function).callers();
}

std::vector<FunctionTotal> Recording::callees(const std::string& function) const {
    return model::Subject(*data_, function).callees();
}

std::vector<FunctionTotal> Recording::lines(const std::string& function) const {
    return model::Subject(*data_, function).lines();
}

std::vector<ThreadTotal> Recording::threads() const { return model::thread_totals(*data_); }

std::vector<StepTotal> Recording::steps() const { return model::step_totals(*data_); }

std::string top(const Recording& recording, const Top& tables, const Terminal& terminal) {
    if (!recording.data().comparison) return render::top_text(recording.data(), tables, terminal);
    if (!tables.is_default()) throw Error("a diff has only its table of functions: rank one of its two profiles");
    return Diff(recording).table(tables.rows, terminal);
}

std::string printable(std::string_view text) { return render::plain_text(text); }

}  // namespace wick
