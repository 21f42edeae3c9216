#include "formats/pprof_labels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/pprof.hpp"
#include "formats/scan.hpp"

namespace wick::formats {

using namespace model;
using namespace pprof;

Sample PprofLabels::to_sample() {
    if (labels_.empty()) return {};
    const auto [place, is_new] = known_.try_emplace(labels_);
    if (is_new) place->second = convert();
    return place->second;
}

Sample PprofLabels::convert() {
    Sample sample;
    Thread thread;
    Context context;
    std::map<StringId, StringId> others;
    for (const Label& label : labels_) {
        const std::vector<std::string>& strings = builder_.data().strings;
        const StringId value_id =
            label.text != no_string
                ? label.text
                : builder_.string(trim_end(fmt::format("{} {}", label.number, strings[label.unit])));
        const std::string_view key = strings[label.key], value = strings[value_id];
        const std::optional<std::int64_t> number = to_number<std::int64_t>(value);
        const auto* const state = std::ranges::find(state_names, value);
        if (key == pid_key && number) {
            thread.pid = *number;
        } else if (key == tid_key && number) {
            thread.tid = *number;
        } else if (key == thread_key) {
            thread.name = value_id;
        } else if (key == state_key && state != state_names.end()) {
            sample.state = static_cast<State>(state - state_names.begin());
        } else if (key == step_key && context.steps.empty()) {
            const std::string steps(value);  // Adding a string moves the others.
            for (std::size_t start = 0; start < steps.size();) {
                const std::size_t end = std::min(steps.find(step_separator, start), steps.size());
                context.steps.push_back(builder_.string(std::string_view(steps).substr(start, end - start)));
                start = end + step_separator.size();
            }
        } else {
            others.emplace(label.key, value_id);
        }
    }
    context.labels.assign(others.begin(), others.end());
    sample.thread = builder_.thread(thread);
    sample.context = builder_.context(context);
    return sample;
}

}  // namespace wick::formats
