// A call tree for each choice of frames that the viewer offers, so that the page rewrites no stack itself.
#pragma once

#include <string_view>
#include <vector>

#include "model/data.hpp"
#include "model/diff.hpp"

namespace wick::render {

struct ViewerTree {
    // By node, in preorder.
    std::vector<std::uint32_t> depths;
    std::vector<model::FrameId> frames;
    std::vector<model::Change> box_changes;
    // By name, as in `model::function_changes`.
    std::vector<model::Change> function_changes;
    // By the number of a sampled stack: its node, and the stack of `ViewerTrees::tables` that it has become.
    std::vector<std::uint32_t> nodes;
    std::vector<model::StackId> sites;
};

struct ViewerTrees {
    struct Choice {
        std::string_view frames;  // mine, tidy or all. One that would change nothing is left out.
        std::size_t expanded;     // The indexes of its trees, with each level of a recursion and without.
        std::size_t collapsed;
    };

    model::Data tables;                        // The strings, functions, frames and stacks of all the trees.
    std::vector<std::uint32_t> stack_numbers;  // By sample. The stacks that were sampled are numbered from 0.
    std::vector<ViewerTree> trees;
    std::vector<Choice> choices;
};

ViewerTrees viewer_trees(const model::Data& data);

}  // namespace wick::render
