#include <algorithm>
#include <map>
#include <tuple>

#include "model/sample_durations.hpp"
#include "model/totals.hpp"

namespace wick::model {
namespace {

using std::chrono::nanoseconds;

struct Node {
    StepTotal row{.start = nanoseconds::max()};
    std::size_t parent = 0;  // Always has a lower index. Node 0 holds the outermost steps.
    std::map<StringId, std::size_t> children;
};

std::size_t node_of(const Data& data, const Context& context, std::vector<Node>& nodes) {
    std::size_t node = 0;
    for (std::size_t depth = 0; depth < context.steps.size(); ++depth) {
        const StringId step = context.steps[depth];
        const std::size_t parent = node;
        node = nodes[parent].children.try_emplace(step, nodes.size()).first->second;
        if (node < nodes.size()) continue;
        Node& added = nodes.emplace_back();
        added.row.name = data.strings[step];
        added.row.depth = depth;
        added.parent = parent;
    }
    return node;
}

// Times come from files, so their sum need not fit.
void add(nanoseconds& sum, std::int64_t time) {
    std::int64_t result = 0;
    sum = __builtin_add_overflow(sum.count(), time, &result) ? nanoseconds::max() : nanoseconds(result);
}

// What began before the recording is listed at its start.
nanoseconds clamp_start(std::int64_t time, std::int64_t duration = 0) {
    return nanoseconds(std::max(time, duration) - duration);
}

}  // namespace

std::vector<StepTotal> step_totals(const Data& data) {
    std::vector<Node> nodes(1);
    std::vector<std::size_t> node_of_context;
    node_of_context.reserve(data.contexts.size());
    for (const Context& context : data.contexts) node_of_context.push_back(node_of(data, context, nodes));

    for (const StepRun& run : data.steps) {
        StepTotal& row = nodes[node_of_context[run.context]].row;
        row.count += run.count;
        row.start = std::min(row.start, clamp_start(run.start));
        add(row.duration, run.duration);
        add(row.self, run.self);
    }
    const std::vector<std::int64_t> durations = get_sample_durations(data);
    for (std::size_t i = 0; i < data.samples.size(); ++i) {
        StepTotal& row = nodes[node_of_context[data.samples[i].context]].row;
        row.sampled += data.value(i);
        if (row.count == 0) row.start = std::min(row.start, clamp_start(data.samples[i].time, durations[i]));
    }
    // A step with no run of its own, such as one that had not ended, starts with the first thing inside it.
    for (std::size_t node = nodes.size(); --node > 0;) {
        StepTotal& outer = nodes[nodes[node].parent].row;
        outer.sampled += nodes[node].row.sampled;
        if (outer.count == 0) outer.start = std::min(outer.start, nodes[node].row.start);
    }

    std::vector<StepTotal> rows;
    for (std::vector<std::size_t> pending{0}; !pending.empty();) {
        const std::size_t node = pending.back();
        pending.pop_back();
        if (node != 0 && nodes[node].row.start != nanoseconds::max()) rows.push_back(nodes[node].row);
        const auto first_child = static_cast<std::ptrdiff_t>(pending.size());
        for (const auto& child : nodes[node].children) pending.push_back(child.second);
        std::sort(pending.begin() + first_child, pending.end(), [&](std::size_t a, std::size_t b) {
            return std::tie(nodes[b].row.start, nodes[b].row.name) < std::tie(nodes[a].row.start, nodes[a].row.name);
        });
    }
    return rows;
}

}  // namespace wick::model
