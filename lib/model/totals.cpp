#include "model/totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include <wick/error.hpp>

#include "model/pattern.hpp"
#include "model/ratio.hpp"
#include "model/sums.hpp"

namespace wick::model {
namespace {

// The self and the total of each key.
template <class Sum, class OfSample>
auto sums_by_key(const Data& data, std::span<const std::uint32_t> keys, std::size_t count, const OfSample& of_sample) {
    std::vector<Sum> self(count);
    for (std::size_t i = 0; i < data.samples.size(); ++i) self[keys[data.samples[i].stack]] += of_sample(i);
    return std::pair(std::move(self), key_totals(data, keys, count, stack_totals<Sum>(data, of_sample)));
}

// A row for each key that has weight, named by `blank_row`. `keys` has one for each stack; key 0 stands for none.
template <class BlankRow>
std::vector<FunctionTotal> rows_by_key(const Data& data, std::span<const std::uint32_t> keys, std::size_t count,
                                       const BlankRow& blank_row) {
    const auto [self, total] = sums_by_key<double>(data, keys, count, [&](std::size_t i) { return data.value(i); });
    std::optional<RatioScale> scale;
    std::pair<std::vector<RatioSum>, std::vector<RatioSum>> ratios;
    if (data.ratio) {
        scale.emplace(data);
        ratios = sums_by_key<RatioSum>(data, keys, count, [&](std::size_t i) { return ratio_sum(data, i); });
    }
    std::vector<FunctionTotal> rows;
    for (std::uint32_t key = 1; key < count; ++key) {
        if (total[key] == 0 && self[key] == 0) continue;
        FunctionTotal& row = rows.emplace_back(blank_row(key));
        row.self = self[key];
        row.total = total[key];
        if (!scale) continue;
        row.self_ratio = scale->of(ratios.first[key].numerator, ratios.first[key].denominator);
        row.total_ratio = scale->of(ratios.second[key].numerator, ratios.second[key].denominator);
    }
    return rows;
}

std::vector<FunctionTotal> rows_by_name(const Data& data, std::span<const StringId> names) {
    return rows_by_key(data, names, data.strings.size(),
                       [&](StringId name) { return FunctionTotal{data.strings[name]}; });
}

std::vector<FunctionTotal> ranked(std::vector<FunctionTotal> rows, double FunctionTotal::* first) {
    std::ranges::sort(rows, [&](const FunctionTotal& a, const FunctionTotal& b) {
        return std::tie(b.*first, b.total, b.self, a.name, a.file, a.line) <
               std::tie(a.*first, a.total, a.self, b.name, b.file, b.line);
    });
    return rows;
}

}  // namespace

std::vector<FunctionTotal> function_totals(const Data& data) {
    return ranked(rows_by_name(data, stack_names(data)), &FunctionTotal::self);
}

FunctionTotal grand_total(const Data& data) {
    FunctionTotal whole{.total = total_of(data)};
    if (!data.ratio) return whole;
    RatioSum sum;
    for (std::size_t i = 0; i < data.samples.size(); ++i) sum += ratio_sum(data, i);
    whole.total_ratio = RatioScale(data).of(sum.numerator, sum.denominator);
    return whole;
}

Subject::Subject(const Data& data, const std::string& pattern) : data_(data), names_(data.strings.size()) {
    const auto exact = std::ranges::find_if(data.functions, [&](const Function& function) {
        return function.name != no_string && data.strings[function.name] == pattern;
    });
    if (exact != data.functions.end()) {
        names_[exact->name] = true;
    } else {
        const std::vector<bool> matching = matching_functions(data, std::span(&pattern, 1));
        for (std::size_t i = 0; i < matching.size(); ++i) {
            if (matching[i] && data.functions[i].name != no_string) names_[data.functions[i].name] = true;
        }
    }
    const auto count = std::count(names_.begin(), names_.end(), true);
    if (count == 0) throw Error(fmt::format("no function in the profile matches '{}'", pattern));
    title_ =
        count == 1
            ? data.strings[static_cast<std::size_t>(std::find(names_.begin(), names_.end(), true) - names_.begin())]
            : fmt::format("the {} functions that match '{}'", count, pattern);
}

std::vector<FunctionTotal> Subject::callers() const {
    const std::vector<StringId> names = stack_names(data_);
    std::vector<StringId> keys(names.size());
    for (StackId stack = 1; stack < keys.size(); ++stack) {
        if (names_[names[stack]]) keys[stack] = names[data_.stacks[stack].callers];
    }
    return ranked(rows_by_name(data_, keys), &FunctionTotal::total);
}

std::vector<FunctionTotal> Subject::callees() const {
    const std::vector<StringId> names = stack_names(data_);
    std::vector<StringId> keys(names.size());
    for (StackId stack = 1; stack < keys.size(); ++stack) {
        if (names_[names[data_.stacks[stack].callers]]) keys[stack] = names[stack];
    }
    return ranked(rows_by_name(data_, keys), &FunctionTotal::total);
}

std::vector<FunctionTotal> Subject::lines() const {
    // The key of a line is the first frame that is on it.
    std::map<std::tuple<StringId, StringId, std::uint32_t>, FrameId> first_frames;
    std::vector<FrameId> key_of_frame(data_.frames.size());
    for (FrameId frame = 1; frame < key_of_frame.size(); ++frame) {
        const Function& function = data_.function_of(frame);
        if (!names_[function.name]) continue;
        key_of_frame[frame] =
            first_frames.try_emplace({function.name, function.file, data_.frames[frame].line}, frame).first->second;
    }
    std::vector<FrameId> keys(data_.stacks.size());
    for (StackId stack = 1; stack < keys.size(); ++stack) keys[stack] = key_of_frame[data_.stacks[stack].frame];
    const auto blank_row = [&](FrameId frame) {
        return FunctionTotal{data_.name_of(frame), data_.strings[data_.function_of(frame).file],
                             data_.frames[frame].line};
    };
    return ranked(rows_by_key(data_, keys, data_.frames.size(), blank_row), &FunctionTotal::self);
}

std::vector<ThreadTotal> thread_totals(const Data& data) {
    std::vector<ThreadTotal> rows;
    rows.reserve(data.threads.size());
    for (const Thread& thread : data.threads) rows.push_back({data.strings[thread.name], thread.pid, thread.tid});
    for (std::size_t i = 0; i < data.samples.size(); ++i) rows[data.samples[i].thread].total += data.value(i);
    std::erase_if(rows, [](const ThreadTotal& row) { return row.total == 0; });
    std::ranges::sort(rows, [](const ThreadTotal& a, const ThreadTotal& b) {
        return std::tie(b.total, a.name, a.pid, a.tid) < std::tie(a.total, b.name, b.pid, b.tid);
    });
    return rows;
}

}  // namespace wick::model
