#include "render/html_trees.hpp"

#include <algorithm>

#include "model/call_tree.hpp"
#include "model/filter.hpp"
#include "model/rewrite.hpp"
#include "render/plumbing.hpp"

namespace wick::render {
namespace {

using namespace model;

class TreeMaker {
public:
    explicit TreeMaker(const Data& data) : data_(data), builder_(data.metrics) {
        copy_heading(data, builder_.data());
        builder_.data().values = data.values;
        constexpr std::uint32_t unnumbered = UINT32_MAX;
        std::vector<std::uint32_t> numbers(data.stacks.size(), unnumbered);
        result_.stack_numbers.reserve(data.samples.size());
        for (const Sample& sample : data.samples) {
            if (numbers[sample.stack] == unnumbered) {
                numbers[sample.stack] = static_cast<std::uint32_t>(sampled_.size());
                sampled_.push_back(sample.stack);
            }
            result_.stack_numbers.push_back(numbers[sample.stack]);
        }
    }

    void offer(std::string_view name, StackRules rules) {
        const std::size_t known = result_.trees.size();
        const std::size_t expanded = tree_for(rules);
        if (expanded < known && expanded == result_.choices.front().expanded) return;
        // Without `collapse_cycles`, which would shorten some totals: the table has to agree with `wick top`.
        rules.collapse_recursion = true;
        const std::size_t collapsed = recurs_ ? tree_for(rules) : expanded;
        result_.choices.push_back({name, expanded, collapsed});
    }

    ViewerTrees finish() && {
        builder_.data().samples.clear();
        builder_.data().values.clear();
        result_.tables = std::move(builder_).finish();
        return std::move(result_);
    }

private:
    std::size_t tree_for(const StackRules& rules) {
        Copier copier(data_, builder_, rules);
        std::vector<StackId> sites;
        sites.reserve(sampled_.size());
        for (const StackId stack : sampled_) sites.push_back(copier.sample({.stack = stack}).stack);
        const auto same = std::ranges::find(result_.trees, sites, &ViewerTree::sites);
        if (same != result_.trees.end()) return static_cast<std::size_t>(same - result_.trees.begin());

        std::vector<Sample>& samples = builder_.data().samples;
        samples.resize(data_.samples.size());
        std::ranges::transform(data_.samples, samples.begin(), [&](const Sample& each) { return copier.sample(each); });
        result_.trees.push_back(flattened(builder_.data(), std::move(sites)));
        return result_.trees.size() - 1;
    }

    ViewerTree flattened(const Data& data, std::vector<StackId> sites) {
        const CallTree tree(data);
        const std::vector<Change> changes = data.comparison ? box_changes(data, tree) : std::vector<Change>();
        const auto name_of = [&](NodeId node) { return data.function_of(tree[node].frame).name; };
        ViewerTree flat;
        std::vector<std::uint32_t> places(tree.size());
        for (std::vector<NodeId> pending{CallTree::root}; !pending.empty();) {
            const NodeId node = pending.back();
            pending.pop_back();
            places[node] = static_cast<std::uint32_t>(flat.depths.size());
            flat.depths.push_back(tree[node].depth);
            flat.frames.push_back(tree[node].frame);
            if (data.comparison) flat.box_changes.push_back(changes[node]);
            recurs_ = recurs_ || (tree[node].depth > 1 && name_of(node) == name_of(tree[node].parent));
            pending.insert(pending.end(), tree.children(node).rbegin(), tree.children(node).rend());
        }
        if (data.comparison) flat.function_changes = function_changes(data);
        for (const StackId site : sites) flat.nodes.push_back(places[tree.node_of(site)]);
        flat.sites = std::move(sites);
        return flat;
    }

    const Data& data_;
    Builder builder_;
    std::vector<StackId> sampled_;
    bool recurs_ = false;  // In any tree so far.
    ViewerTrees result_;
};

}  // namespace

ViewerTrees viewer_trees(const Data& data) {
    TreeMaker maker(data);
    maker.offer("all", {});
    const std::vector<bool> plumbing = plumbing_stacks(data);
    const auto is_shown = [&](StackId stack) { return !plumbing[stack]; };
    if (std::ranges::count(plumbing, true) > 0) {
        maker.offer("tidy", {.keep_frame = is_shown, .placeholder = std::string(hidden_marker)});
    }
    maker.offer("mine", stack_rules(data, {.own_code = true}));
    return std::move(maker).finish();
}

}  // namespace wick::render
