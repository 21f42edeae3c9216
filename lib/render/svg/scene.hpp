// A profile as it is drawn: with plumbing folded and recursion collapsed, and reversed on request.
#pragma once

#include <optional>
#include <vector>

#include <wick/drawing.hpp>

#include "model/call_tree.hpp"

namespace wick::render::svg {

// The most that any stack lost at one place.
struct Hidden {
    std::uint32_t plumbing = 0;  // Frames between the function and its caller.
    std::uint32_t repeats = 0;   // Further levels of the function itself.
};

class Scene {
public:
    // It refers to both arguments.
    Scene(const model::Data& original, const Drawing& drawing);
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;

    [[nodiscard]] const Drawing& drawing() const { return drawing_; }
    [[nodiscard]] const model::Data& original() const { return original_; }
    [[nodiscard]] const model::Data& data() const { return copy_ ? *copy_ : original_; }
    [[nodiscard]] const model::CallTree& tree() const { return *tree_; }

    // A diff has no order of samples to keep.
    [[nodiscard]] bool is_chart() const { return drawing_.flamechart && !original_.comparison; }
    // What one of the counts in titles and in `Drawing::total` weighs.
    [[nodiscard]] double period() const;

    [[nodiscard]] Hidden hidden_at(model::NodeId node) const { return hidden_.empty() ? Hidden{} : hidden_[node]; }
    [[nodiscard]] Hidden hidden_anywhere() const { return most_hidden_; }
    // Samples that are left out, because a box cannot have their width.
    [[nodiscard]] std::size_t negative_samples() const { return negative_samples_; }

private:
    void choose_samples();
    // Returns what is hidden at each stack of the new copy.
    std::vector<Hidden> simplify();

    const model::Data& original_;
    const Drawing& drawing_;
    std::optional<model::Data> copy_;
    std::optional<model::CallTree> tree_;
    std::vector<Hidden> hidden_;
    Hidden most_hidden_;
    std::size_t negative_samples_ = 0;
};

}  // namespace wick::render::svg
