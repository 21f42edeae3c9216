#include "formats/pprof_sums.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "formats/imported.hpp"
#include "formats/scan.hpp"
#include "formats/units.hpp"
#include "model/diff.hpp"
#include "model/units.hpp"

namespace wick::formats {
namespace {

using namespace model;

// Values are whole, so time is in its finest unit.
double scale_of(const Metric& metric) { return std::max(nanoseconds_in(metric.unit), 1.0); }

// Pyroscope makes the name of a series from a type, and allows few signs in it.
Metric type_of(const Data& data, std::size_t index) {
    Metric type = data.metrics[index];
    const auto is_sign = [](char c) { return !is_digit(c) && !is_letter(c); };
    std::ranges::replace_if(type.name, is_sign, '_');
    if (data.comparison && index == before_metric) type.name += "_before";
    type.period *= scale_of(type);
    if (nanoseconds_in(type.unit) > 0) type.unit = "nanoseconds";
    return type;
}

auto key_of(const Sample& sample) { return std::tuple(sample.stack, sample.thread, sample.context, sample.state); }

struct KeyHash {
    std::size_t operator()(const std::tuple<StackId, ThreadId, ContextId, State>& key) const {
        const auto [stack, thread, context, state] = key;
        const std::uint64_t rest = NumberHash{}(std::uint64_t{thread} << 32 | context) + static_cast<int>(state);
        return NumberHash{}(rest << 32 | stack);
    }
};

}  // namespace

PprofSums::PprofSums(const Data& data) {
    for (std::size_t metric = data.metrics.size(); metric-- > 0;) types.push_back(type_of(data, metric));
    if (std::ranges::find(types, "samples", &Metric::name) == types.end())
        types.insert(types.begin(), {"samples", "count"});
    sum_samples(data);
    find_locations(data);
}

void PprofSums::sum_samples(const Data& data) {
    const std::size_t width = types.size();
    std::vector<double> scales(data.metrics.size());
    std::ranges::transform(data.metrics, scales.begin(), scale_of);
    tsl::robin_map<decltype(key_of({})), std::size_t, KeyHash> rows;
    std::vector<double> sums;
    for (std::size_t i = 0; i < data.samples.size(); ++i) {
        const auto [place, is_new] = rows.try_emplace(key_of(data.samples[i]), sums.size());
        if (is_new) {
            samples.push_back(data.samples[i]);
            sums.resize(sums.size() + width);
        }
        double* const row = &sums[place->second];
        if (width > scales.size()) row[0] += static_cast<double>(data.samples[i].hits);
        for (std::size_t metric = 0; metric < scales.size(); ++metric) {
            row[width - 1 - metric] += data.value(i, metric) * scales[metric];
        }
    }

    // What rounding takes from one sample goes to the next, so that many small fractions keep their total.
    std::vector<double> carried(width);
    for (std::size_t i = 0; i < sums.size(); ++i) {
        double& carry = carried[i % width];
        values.push_back(sums[i] == 0 ? 0 : to_integer(sums[i] + carry));
        carry = std::clamp(carry + (sums[i] - static_cast<double>(values.back())), -0.5, 0.5);
    }
}

void PprofSums::find_locations(const Data& data) {
    tsl::robin_map<std::uint64_t, std::uint32_t, NumberHash> ids;
    calls.resize(data.stacks.size());
    for (StackId stack = 1; stack < data.stacks.size(); ++stack) {
        const auto [callers, frame] = data.stacks[stack];
        const Call outer = data.frames[frame].inlined ? calls[callers] : Call{.callers = callers};
        const auto [place, is_new] = ids.try_emplace(std::uint64_t{outer.location} << 32 | frame, locations.size());
        if (is_new) locations.push_back({frame, outer.location});
        calls[stack] = {place->second, outer.callers};
    }
}

}  // namespace wick::formats
