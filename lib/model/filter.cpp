#include "model/filter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include <wick/error.hpp>

#include "model/groups.hpp"
#include "model/pattern.hpp"
#include "model/rewrite.hpp"
#include "model/sums.hpp"
#include "model/text.hpp"
#include "model/time_range.hpp"

namespace wick::model {
namespace {

using Patterns = std::vector<std::string>;

std::string time_text(std::chrono::nanoseconds time) {
    return amount(static_cast<double>(time.count()), "nanoseconds");
}

// For each stack: whether it or one of its callers is a function that matches.
std::vector<bool> stacks_through(const Data& data, const Patterns& patterns, bool full_names) {
    const std::vector<bool> functions = matching_functions(data, patterns, full_names);
    std::vector<bool> through(data.stacks.size());
    for (StackId stack = 1; !patterns.empty() && stack < through.size(); ++stack) {
        const auto [callers, frame] = data.stacks[stack];
        through[stack] = through[callers] || functions[data.frames[frame].function];
    }
    return through;
}

bool any_matches(const Patterns& patterns, const std::string& text) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_wildcard(pattern, text); });
}

bool keeps_thread(const Data& data, const Thread& thread, const Filter& filter) {
    const auto is_among = [&](const Patterns& patterns) {
        return any_matches(patterns, data.strings[thread.name]) ||
               (thread.tid != 0 && std::ranges::count(patterns, std::to_string(thread.tid)) > 0);
    };
    return (filter.threads.empty() || is_among(filter.threads)) && !is_among(filter.hide_threads);
}

std::string_view key_of(std::string_view label) { return label.substr(0, label.find('=')); }

bool keeps_context(const Data& data, const Context& context, const Filter& filter) {
    const auto is_inside = [&](const Patterns& steps) {
        return std::ranges::any_of(context.steps,
                                   [&](StringId step) { return any_matches(steps, data.strings[step]); });
    };
    const auto has = [&](const std::string& label) {
        const std::string_view key = key_of(label);
        return std::ranges::any_of(context.labels, [&](const auto& pair) {
            return data.strings[pair.first] == key &&
                   (key == label || matches_wildcard(label.substr(key.size() + 1), data.strings[pair.second]));
        });
    };
    const auto has_a_value_of = [&](const std::string& label) {
        return std::ranges::any_of(
            filter.labels, [&](const std::string& other) { return key_of(other) == key_of(label) && has(other); });
    };
    return (filter.steps.empty() || is_inside(filter.steps)) && !is_inside(filter.hide_steps) &&
           std::ranges::all_of(filter.labels, has_a_value_of) && std::ranges::none_of(filter.hide_labels, has);
}

// Which samples and runs of steps stay.
class Selection {
public:
    Selection(const Data& data, const Filter& filter)
        : filter_(filter),
          focused_(stacks_through(data, filter.focus, filter.full_names)),
          ignored_(stacks_through(data, filter.ignore, filter.full_names)) {
        for (const Thread& thread : data.threads) threads_.push_back(keeps_thread(data, thread, filter));
        for (const Context& context : data.contexts) contexts_.push_back(keeps_context(data, context, filter));
    }

    [[nodiscard]] bool keeps(const Sample& sample) const {
        return (filter_.focus.empty() || focused_[sample.stack]) && !ignored_[sample.stack] &&
               (filter_.states.empty() || std::ranges::count(filter_.states, sample.state) > 0) &&
               (!filter_.off_cpu || sample.state != State::running) && keeps(sample.thread, sample.context);
    }

    [[nodiscard]] bool keeps(ThreadId thread, ContextId context) const {
        return threads_[thread] && contexts_[context];
    }

private:
    const Filter& filter_;
    std::vector<bool> focused_, ignored_, threads_, contexts_;
};

bool is_own(const Data& data, const Function& function) {
    if (function.owner != Owner::unknown) return function.owner == Owner::user || function.owner == Owner::marker;
    // Imported, so only the name can tell: the standard library, names reserved for the system, and the kernel.
    const std::string& name = data.strings[function.name];
    return !name.starts_with("std::") && !name.starts_with("__") && !name.ends_with("_[k]");
}

// perf's modifiers, as in `cycles:u`, may be left off.
std::size_t metric_named(const Data& data, const std::string& name) {
    std::vector<std::string> names;
    names.reserve(data.metrics.size());
    for (const Metric& metric : data.metrics) names.push_back(metric.name);
    auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        found = std::ranges::find_if(names, [&](const std::string& other) { return other.starts_with(name + ":"); });
    }
    if (found == names.end()) {
        throw Error(fmt::format("the profile has no metric '{}'; it has {}", name, fmt::join(names, ", ")));
    }
    return static_cast<std::size_t>(found - names.begin());
}

// The chosen metric first, then the others.
std::vector<std::size_t> metric_order(const Data& data, const Filter& filter) {
    std::vector<std::size_t> order(data.metrics.size());
    std::iota(order.begin(), order.end(), 0);
    if (filter.metric.empty()) return order;
    const auto chosen = order.begin() + static_cast<std::ptrdiff_t>(metric_named(data, filter.metric));
    std::rotate(order.begin(), chosen, chosen + 1);
    return order;
}

// Returns nullopt if `data` can be filtered as it is.
std::optional<Data> apply_time_range(const Data& data, const Filter& filter) {
    // Durations next to a wait are derived from adjacent samples, so they are set before a filter removes any.
    const auto is_wait = [](const Sample& sample) { return sample.state != State::running; };
    if (!filter.from && !filter.to && !(data.timed && std::ranges::any_of(data.samples, is_wait))) return std::nullopt;
    TimeRange range;
    // A range that starts at 0 includes negative times, so that adjacent ranges add up to the whole profile.
    if (filter.from && filter.from->count() > 0) range.start = filter.from->count();
    if (filter.to) range.end = filter.to->count();
    return clip_to_range(data, range);
}

void move_start(Data& data, const Filter& filter) {
    if (filter.to) data.duration = std::min(data.duration, filter.to->count());
    if (!filter.from) return;
    const std::int64_t from = filter.from->count();
    for (Sample& sample : data.samples) sample.time -= from;
    for (StepRun& run : data.steps) run.start -= from;
    if (data.start_time != 0) data.start_time += std::min(from, data.duration);
    data.duration = std::max(data.duration, from) - from;
}

}  // namespace

void check(const Filter& filter) {
    for (const Patterns* patterns : {&filter.focus, &filter.ignore, &filter.hide}) {
        std::ranges::for_each(*patterns, check_expression);
    }
    for (const Patterns* labels : {&filter.labels, &filter.hide_labels}) {
        for (const std::string& label : *labels) {
            if (key_of(label).empty()) throw Error(fmt::format("the label '{}' is not KEY=VALUE or KEY", label));
        }
    }
    for (const Group& group : filter.groups) {
        if (group.by == By::label && group.label.empty()) throw Error("grouping by label needs the label's key");
    }
    const std::chrono::nanoseconds from = filter.from.value_or(std::chrono::nanoseconds{0});
    if (from.count() < 0) throw Error(fmt::format("a time range starts at 0 or later, not at {}", time_text(from)));
    if (filter.to && *filter.to <= from) {
        throw Error(fmt::format("a time range must end after it starts, and this one is from {} to {}", time_text(from),
                                time_text(*filter.to)));
    }
}

bool is_empty(const Filter& filter) { return filter == Filter{.ids = filter.ids}; }

StackRules stack_rules(const Data& data, const Filter& filter) {
    StackRules rules{.full_names = filter.full_names,
                     .collapse_recursion = filter.collapse_recursion,
                     .placeholder = std::string(hidden_marker)};
    if (filter.hide.empty() && !filter.own_code) return rules;
    std::vector<bool> hidden = matching_functions(data, filter.hide, filter.full_names);
    for (std::size_t i = 0; filter.own_code && i < hidden.size(); ++i) {
        hidden[i] = hidden[i] || !is_own(data, data.functions[i]);
    }
    rules.keep_frame = [&data, hidden = std::move(hidden)](StackId stack) {
        return !hidden[data.frames[data.stacks[stack].frame].function];
    };
    return rules;
}

Data filtered(const Data& data, const Filter& filter) {
    check(filter);
    if ((filter.from || filter.to) && !data.timed) {
        throw Error("cannot filter by time: the profile does not say when its samples were taken");
    }
    if (data.comparison && !(filter.metric + filter.per).empty()) {
        throw Error("a diff has one metric: choose it when the diff is made");
    }

    const std::optional<Data> clipped = apply_time_range(data, filter);
    const Data& source = clipped ? *clipped : data;
    const Selection selection(source, filter);
    Rewrite rewrite{.stacks = stack_rules(source, filter),
                    .keep_sample = [&](std::size_t sample) { return selection.keeps(source.samples[sample]); },
                    .keep_step = [&](const StepRun& run) { return selection.keeps(run.thread, run.context); },
                    .metrics = metric_order(source, filter)};
    if (!filter.groups.empty()) rewrite.roots = group_roots(source, filter);
    Data result = rewritten(source, rewrite);

    move_start(result, filter);
    if (!filter.per.empty()) {
        result.ratio = Ratio{0, metric_named(result, filter.per)};
        if (result.ratio->denominator == 0)
            throw Error(fmt::format("a ratio needs another metric than {}", filter.per));
    }
    const double kept_total = total_of(result), total = total_of(data, rewrite.metrics.front());
    if (result.trust && (result.samples.size() < data.samples.size() || kept_total != total)) {
        const std::string& unit = result.metrics.front().unit;
        result.trust->notes.push_back(
            fmt::format("filtered to {} of {}", amount(kept_total, unit), amount(total, unit)));
    }
    return result;
}

}  // namespace wick::model
