#include "formats/perf_events.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/imported.hpp"
#include "formats/scan.hpp"

namespace wick::formats {
namespace {

using namespace model;

// The PMUs of processor cores: x86's one, Intel's three hybrid kinds, and Arm's, such as `armv8_pmuv3_0`.
bool is_core_pmu(std::string_view pmu) {
    return pmu == "cpu" || pmu == "cpu_core" || pmu == "cpu_atom" || pmu == "cpu_lowpower" || pmu.starts_with("armv");
}

// Without what perf adds by itself, so that the kinds of core of a hybrid processor count as one, and runs on
// different machines compare: `cpu/cycles/P`, `cpu_core/cycles/P` and `cycles:ppp` are `cycles`.
std::string plain_event(std::string_view event) {
    std::string modifiers;
    const std::size_t first_slash = event.find('/'), last_slash = event.rfind('/');
    if (first_slash != last_slash && is_core_pmu(event.substr(0, first_slash))) {
        modifiers = event.substr(last_slash + 1);
        event = event.substr(first_slash + 1, last_slash - first_slash - 1);
    }
    if (const std::size_t colon = event.rfind(':');
        colon != std::string_view::npos &&
        event.find_first_not_of("ukhIGHpPSDWe", colon + 1) == std::string_view::npos) {
        modifiers.insert(0, event.substr(colon + 1));
        event = event.substr(0, colon);
    }
    std::erase_if(modifiers,
                  [](char modifier) { return std::string_view(":pPS").find(modifier) != std::string_view::npos; });
    return modifiers.empty() ? std::string(event) : fmt::format("{}:{}", event, modifiers);
}

bool is_clock(std::string_view event) {
    event = event.substr(0, event.find_first_of(":/"));
    return event == "cpu-clock" || event == "task-clock";
}

// What stands between `prefix` and the next comma.
std::string_view attribute(std::string_view line, std::string_view prefix) {
    const std::size_t start = line.find(prefix);
    if (start == std::string_view::npos) return {};
    line.remove_prefix(start + prefix.size());
    return trim_end(line.substr(0, line.find(", ")));
}

}  // namespace

void PerfEvents::read_comment(std::string_view line) {
    const std::string_view name = attribute(line, "# event : name = ");
    const auto period = to_number<std::uint64_t>(attribute(line, "sample_freq } = "));
    if (!name.empty() && period && attribute(line, ", freq = ") != "1") fixed_periods_.emplace(name, *period);
}

double PerfEvents::add_sample(std::string_view event, std::optional<std::uint64_t> period) {
    const Spelling& spelling = spelling_of(event, period.has_value());
    metric_of_sample_.push_back(spelling.metric);
    return static_cast<double>(period.value_or(std::max<std::uint64_t>(spelling.fixed_period, 1)));
}

const PerfEvents::Spelling& PerfEvents::spelling_of(std::string_view event, bool has_period) {
    for (const Spelling& known : spellings_) {
        if (known.text == event && known.has_period == has_period) return known;
    }
    check_metrics(spellings_.size() + 1);
    const auto fixed = has_period ? fixed_periods_.end() : fixed_periods_.find(event);
    const std::uint64_t fixed_period = fixed == fixed_periods_.end() ? 0 : fixed->second;
    const char* const default_name = has_period ? "events" : "samples";
    const Metric metric{event.empty() ? default_name : plain_event(event),
                        (has_period || fixed_period > 0) && is_clock(event) ? "nanoseconds" : "count",
                        static_cast<double>(fixed_period)};
    const auto index = static_cast<std::uint8_t>(std::ranges::find(metrics_, metric) - metrics_.begin());
    if (index == metrics_.size()) metrics_.push_back(metric);
    return spellings_.emplace_back(Spelling{std::string(event), has_period, fixed_period, index});
}

void PerfEvents::apply_to(Data& data, Remarks& remarks) const {
    if (metrics_.empty()) return;
    data.metrics = metrics_;
    const auto is_time = [](const Metric& metric) { return metric.unit == "nanoseconds"; };
    if (std::ranges::count_if(data.metrics, is_time) == 1) std::ranges::find_if(data.metrics, is_time)->name = "cpu";
    if (metrics_.size() == 1) return;

    std::vector<double> values(data.values.size() * metrics_.size());
    for (std::size_t i = 0; i < data.values.size(); ++i)
        values[i * metrics_.size() + metric_of_sample_[i]] = data.values[i];
    data.values = std::move(values);
    lead_with(data, 0);

    const auto is_weighed = [](const Spelling& spelling) { return spelling.has_period || spelling.fixed_period > 0; };
    if (data.ratio && !std::ranges::all_of(spellings_, is_weighed)) {
        remarks.add("its samples have no periods, so its CPI holds only if both events were recorded with the same -c");
    }
    if (!data.ratio) {
        remarks.add(fmt::format("it holds {} events, and widths are those of the first, {}", metrics_.size(),
                                excerpt(metrics_[0].name)));
    }
}

}  // namespace wick::formats
