#include "formats/pprof_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/pprof.hpp"
#include "formats/scan.hpp"
#include "formats/strings.hpp"
#include "model/groups.hpp"

namespace wick::formats {
namespace {

using namespace model;

constexpr std::size_t longest_key = 1024, longest_value = 2048;

// The server keeps the keys that start with __ for itself.
std::string key_for(std::string key) {
    std::ranges::replace_if(key, [](char c) { return !is_digit(c) && !is_letter(c); }, '_');
    if (is_digit(key[0]) || key.starts_with("__")) key.insert(0, "label_");
    return key.substr(0, longest_key);
}

std::string truncate_value(const std::string& value) {
    std::size_t size = std::min(value.size(), longest_value);
    while ((value[size] & 0xc0) == 0x80) --size;
    return value.substr(0, size);
}

}  // namespace

Data fit_for_series(Data data, std::size_t most_labels, std::vector<std::string>& warnings) {
    const auto add = [&](std::string text) {
        data.strings.push_back(std::move(text));
        return static_cast<StringId>(data.strings.size() - 1);
    };
    bool has_omitted_labels = false, has_truncated_values = false;
    const auto add_value = [&](std::string_view text) {
        const std::string value(valid_utf8(text));
        has_truncated_values |= value.size() > longest_value;
        return add(truncate_value(value));
    };
    model::merge_threads_by_name(data);
    for (Context& context : data.contexts) {
        has_omitted_labels |= context.labels.size() > most_labels;
        context.labels.resize(std::min(context.labels.size(), most_labels));
        for (auto& [key, value] : context.labels) {
            key = add(key_for(data.strings[key]));
            value = add_value(data.strings[value]);
        }
        // The steps are one label.
        std::string steps;
        for (const StringId step : context.steps) {
            steps.append(steps.empty() ? "" : pprof::step_separator).append(data.strings[step]);
        }
        context.steps = {add_value(steps)};
    }
    if (has_omitted_labels) warnings.push_back(fmt::format("labels beyond {} per sample are omitted", most_labels));
    if (has_truncated_values) warnings.push_back(fmt::format("label values are truncated to {} bytes", longest_value));
    return data;
}

}  // namespace wick::formats
