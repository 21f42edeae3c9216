// Samples summed by their path of function names.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/data.hpp"

namespace wick::model {

using NodeId = std::uint32_t;

class CallTree {
public:
    static constexpr NodeId root = 0;

    struct Node {
        NodeId parent = root;  // Always has a lower index, but for the root's own.
        FrameId frame = 0;     // The heaviest of the frames that share its name. The root has none.
        std::uint32_t depth = 0;
    };

    explicit CallTree(const Data& data);

    [[nodiscard]] std::size_t size() const { return nodes_.size(); }
    [[nodiscard]] const Node& operator[](NodeId node) const { return nodes_[node]; }
    // Sorted by name.
    [[nodiscard]] std::span<const NodeId> children(NodeId node) const {
        return std::span(children_).subspan(first_child_[node], first_child_[node + 1] - first_child_[node]);
    }
    [[nodiscard]] NodeId node_of(StackId stack) const { return node_of_stack_[stack]; }

    [[nodiscard]] double self(NodeId node, std::size_t metric = 0) const { return self_[node * metrics_ + metric]; }
    [[nodiscard]] double total(NodeId node, std::size_t metric = 0) const { return total_[node * metrics_ + metric]; }
    // The observations behind `total`.
    [[nodiscard]] double hits(NodeId node, std::size_t metric = 0) const { return hits_[node * metrics_ + metric]; }

private:
    void copy_stacks(const Data& data);
    void merge_stacks(const Data& data);
    void sum_samples(const Data& data);
    void list_children(const Data& data);

    std::size_t metrics_;
    std::vector<Node> nodes_;
    std::vector<NodeId> node_of_stack_;
    std::vector<NodeId> children_;
    std::vector<std::uint32_t> first_child_;
    std::vector<double> self_, total_, hits_;
};

}  // namespace wick::model
