#include "model/call_tree.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace wick::model {
namespace {

struct EdgeHash {
    std::size_t operator()(std::uint64_t edge) const { return (edge * 0x9e3779b97f4a7c15) >> 32; }
};

// The first metric's total for each stack, or -1 where no sample passes through it.
std::vector<double> stack_weights(const Data& data) {
    std::vector<double> weights(data.stacks.size(), -1);
    const auto add = [&](StackId stack, double weight) { weights[stack] = std::max(weights[stack], 0.0) + weight; };
    for (std::size_t i = 0; i < data.samples.size(); ++i) add(data.samples[i].stack, std::max(data.value(i), 0.0));
    for (auto stack = static_cast<StackId>(weights.size()); --stack > empty_stack;) {
        if (weights[stack] >= 0) add(data.stacks[stack].callers, weights[stack]);
    }
    return weights;
}

bool has_unique_names(const Data& data) {
    std::vector<bool> taken(data.strings.size());
    for (const Frame& frame : data.frames) {
        const StringId name = data.functions[frame.function].name;
        if (taken[name]) return false;
        taken[name] = true;
    }
    return true;
}

}  // namespace

CallTree::CallTree(const Data& data) : metrics_(data.metrics.size()), nodes_(1), node_of_stack_(data.stacks.size()) {
    nodes_.reserve(data.stacks.size());
    if (has_unique_names(data)) {
        copy_stacks(data);
    } else {
        merge_stacks(data);
    }
    sum_samples(data);
    list_children(data);
}

// Where no two frames share a name, as in folded text, each stack that a sample passes through is a node.
void CallTree::copy_stacks(const Data& data) {
    // Any value but the root marks a stack as used, until it gets its node.
    for (const Sample& sample : data.samples) {
        for (StackId at = sample.stack; at != empty_stack && node_of_stack_[at] == root; at = data.stacks[at].callers) {
            node_of_stack_[at] = at;
        }
    }
    for (StackId stack = 1; stack < data.stacks.size(); ++stack) {
        if (node_of_stack_[stack] == root) continue;
        const NodeId parent = node_of_stack_[data.stacks[stack].callers];
        node_of_stack_[stack] = static_cast<NodeId>(nodes_.size());
        nodes_.push_back({parent, data.stacks[stack].frame, nodes_[parent].depth + 1});
    }
}

void CallTree::merge_stacks(const Data& data) {
    const std::vector<double> weights = stack_weights(data);
    std::vector<double> heaviest(1);
    tsl::robin_map<std::uint64_t, NodeId, EdgeHash> edges;
    std::vector<std::pair<NodeId, StringId>> first_children(data.stacks.size());
    for (StackId stack = 1; stack < data.stacks.size(); ++stack) {
        if (weights[stack] < 0) continue;
        const auto [callers, frame] = data.stacks[stack];
        const NodeId parent = node_of_stack_[callers];
        const StringId name = data.function_of(frame).name;
        const auto next = static_cast<NodeId>(nodes_.size());
        // Most nodes have one child at most. Only the further ones cost a place in the hash table.
        auto& [first, first_name] = first_children[parent];
        if (first == root) std::tie(first, first_name) = std::pair(next, name);
        const NodeId node = node_of_stack_[stack] =
            first_name == name ? first : edges.try_emplace(std::uint64_t{name} << 32 | parent, next).first->second;
        if (node == next) {
            nodes_.push_back({parent, frame, nodes_[parent].depth + 1});
            heaviest.push_back(weights[stack]);
        } else if (weights[stack] > heaviest[node]) {
            nodes_[node].frame = frame;
            heaviest[node] = weights[stack];
        }
    }
}

void CallTree::sum_samples(const Data& data) {
    self_.resize(size() * metrics_);
    hits_.resize(size() * metrics_);
    for (std::size_t i = 0; i < data.samples.size(); ++i) {
        const std::size_t row = node_of(data.samples[i].stack) * metrics_;
        for (std::size_t metric = 0; metric < metrics_; ++metric) {
            const double value = data.value(i, metric);
            self_[row + metric] += value;
            if (value != 0) hits_[row + metric] += static_cast<double>(data.samples[i].hits);
        }
    }
    total_ = self_;
    for (std::size_t node = size(); --node > root;) {
        for (std::size_t metric = 0; metric < metrics_; ++metric) {
            total_[nodes_[node].parent * metrics_ + metric] += total_[node * metrics_ + metric];
            hits_[nodes_[node].parent * metrics_ + metric] += hits_[node * metrics_ + metric];
        }
    }
}

void CallTree::list_children(const Data& data) {
    first_child_.resize(size() + 1);
    for (NodeId node = 1; node < size(); ++node) ++first_child_[nodes_[node].parent];
    std::partial_sum(first_child_.begin(), first_child_.end(), first_child_.begin());
    children_.resize(size() - 1);
    // Backwards, so that children that came in order stay so.
    for (auto node = static_cast<NodeId>(size()); --node > root;) children_[--first_child_[nodes_[node].parent]] = node;

    const auto name = [&](NodeId node) -> const std::string& { return data.name_of(nodes_[node].frame); };
    for (NodeId node = 0; node < size(); ++node) {
        if (std::ranges::is_sorted(children(node), {}, name)) continue;
        std::ranges::sort(children_.begin() + first_child_[node], children_.begin() + first_child_[node + 1], {}, name);
    }
}

}  // namespace wick::model
