#include "render/svg/layout.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/diff.hpp"
#include "render/drawing.hpp"

namespace wick::render::svg {
namespace {

using namespace model;

double width_of(const Scene& scene, NodeId node) {
    return scene.tree().total(node) + (scene.data().comparison ? scene.tree().total(node, before_metric) : 0);
}

Sums sums_of(const Data& data, std::size_t sample) {
    Sums sums;
    sums.width = data.value(sample) + (data.comparison ? data.value(sample, before_metric) : 0);
    sums.hits = sums.width != 0 ? static_cast<double>(data.samples[sample].hits) : 0;
    sums.states.at(static_cast<std::size_t>(data.samples[sample].state)) = sums.width;
    if (data.ratio) sums.ratio = ratio_sum(data, sample);
    return sums;
}

// What the profile lacks stands apart from the code, on the right.
bool stands_last(const Scene& scene, NodeId node) {
    const FrameId frame = scene.tree()[node].frame;
    if (scene.data().function_of(frame).owner != Owner::marker) return false;
    return scene.data().name_of(frame) == unsampled_marker || scene.data().name_of(frame) == incomplete_marker;
}

void place_graph(const Scene& scene, double least, Layout& layout) {
    struct Place {
        NodeId node;
        std::uint32_t parent;
        double start;
    };
    const CallTree& tree = scene.tree();
    std::vector<Place> waiting{{CallTree::root, 0, 0}};
    while (!waiting.empty()) {
        auto [node, parent, start] = waiting.back();
        waiting.pop_back();
        const auto index = static_cast<std::uint32_t>(layout.boxes.size());
        layout.boxes.push_back({node, parent, start});
        const auto first_child = static_cast<std::ptrdiff_t>(waiting.size());
        for (const bool last : {false, true}) {
            for (const NodeId child : tree.children(node)) {
                if (stands_last(scene, child) != last) continue;
                const double width = width_of(scene, child);
                if (width >= least && width > 0) waiting.push_back({child, index, start});
                start += width;
            }
        }
        std::reverse(waiting.begin() + first_child, waiting.end());
    }
}

void sum_graph(const Scene& scene, Layout& layout) {
    const CallTree& tree = scene.tree();
    std::vector<Box>& boxes = layout.boxes;
    // A node's own box, or else that of its nearest caller which has one.
    std::vector<std::uint32_t> box_of(tree.size());
    for (std::uint32_t i = 0; i < boxes.size(); ++i) box_of[boxes[i].node] = i;
    for (NodeId node = 1; node < tree.size(); ++node) {
        if (box_of[node] == 0) box_of[node] = box_of[tree[node].parent];
    }
    for (std::size_t i = 0; i < scene.data().samples.size(); ++i) {
        const NodeId node = tree.node_of(scene.data().samples[i].stack);
        const Sums sums = sums_of(scene.data(), i);
        Box& box = boxes[box_of[node]];
        box.sums += sums;
        (box.node == node ? box.self : layout.omitted) += sums.width;
    }
    for (std::size_t i = boxes.size(); --i > 0;) boxes[boxes[i].parent].sums += boxes[i].sums;
}

// Lays samples side by side. A box stays open while the next sample passes through it too.
class Chart {
public:
    Chart(const CallTree& tree, double least, Layout& layout) : tree_(tree), least_(least), layout_(layout) {
        layout.boxes.resize(1);
    }

    void add(NodeId leaf, const Sums& sums) {
        std::vector<Box>& boxes = layout_.boxes;
        const auto is_open = [&](NodeId node) {
            return tree_[node].depth < open_.size() && boxes[open_[tree_[node].depth]].node == node;
        };
        NodeId shared = leaf;
        for (path_.clear(); !is_open(shared); shared = tree_[shared].parent) path_.push_back(shared);
        // A sample of a ratio's other event has no width, and must not part its neighbours.
        if (sums.width == 0) {
            boxes[open_[tree_[shared].depth]].sums += sums;
            return;
        }
        close_above(tree_[shared].depth);
        for (; !path_.empty(); path_.pop_back()) {
            boxes.push_back({path_.back(), open_.back(), position_});
            open_.push_back(static_cast<std::uint32_t>(boxes.size() - 1));
        }
        boxes[open_.back()].sums += sums;
        boxes[open_.back()].self += sums.width;
        position_ += sums.width;
    }

    void close_above(std::size_t depth) {
        std::vector<Box>& boxes = layout_.boxes;
        for (; open_.size() > depth + 1; open_.pop_back()) {
            const Box& box = boxes[open_.back()];
            boxes[box.parent].sums += box.sums;
            if (box.sums.width >= least_) continue;
            // Its children were no wider and are gone, so it is the last.
            layout_.omitted += box.self;
            boxes.pop_back();
        }
    }

private:
    const CallTree& tree_;
    double least_;
    Layout& layout_;
    std::vector<std::uint32_t> open_{0};  // By depth.
    std::vector<NodeId> path_;
    double position_ = 0;
};

// One thread after another: their samples alternate, and would leave nothing to merge.
void place_chart(const Scene& scene, double least, Layout& layout) {
    const Data& data = scene.data();
    std::vector<std::size_t> order(data.samples.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return data.threads[data.samples[i].thread]; });

    Chart chart(scene.tree(), least, layout);
    ThreadId thread = no_thread;
    for (const std::size_t i : order) {
        const Sample& sample = data.samples[i];
        if (std::exchange(thread, sample.thread) != sample.thread) chart.close_above(0);
        chart.add(scene.tree().node_of(sample.stack), sums_of(data, i));
    }
    chart.close_above(0);
}

}  // namespace

Sums& Sums::operator+=(const Sums& other) {
    width += other.width;
    hits += other.hits;
    std::ranges::transform(states, other.states, states.begin(), std::plus{});
    ratio += other.ratio;
    return *this;
}

Layout lay_out(const Scene& scene, double pixels) {
    Layout layout;
    layout.span = std::max(width_of(scene, CallTree::root), scene.drawing().total * scene.period());
    // A box of exactly the least width stays, whatever the rounding.
    const double least = layout.span * least_share(scene.drawing(), pixels) * (1 - 1e-12);
    if (scene.is_chart()) {
        place_chart(scene, least, layout);
    } else {
        place_graph(scene, least, layout);
        sum_graph(scene, layout);
    }
    for (const Box& box : layout.boxes) layout.rows = std::max(layout.rows, scene.tree()[box.node].depth + 1);
    return layout;
}

}  // namespace wick::render::svg
