#pragma once

#include <vector>

#include "model/call_tree.hpp"

namespace wick::formats {

// Visits each node but the root, parents first and siblings by name. `visit` returns whether to go on to the children.
template <class Visit>
void walk_tree(const model::CallTree& tree, const Visit& visit) {
    for (std::vector<model::NodeId> waiting{model::CallTree::root}; !waiting.empty();) {
        const model::NodeId node = waiting.back();
        waiting.pop_back();
        if (node != model::CallTree::root && !visit(node)) continue;
        const auto children = tree.children(node);
        waiting.insert(waiting.end(), children.rbegin(), children.rend());
    }
}

}  // namespace wick::formats
