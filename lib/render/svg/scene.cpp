#include "render/svg/scene.hpp"

#include <algorithm>

#include "model/groups.hpp"
#include "model/rewrite.hpp"
#include "render/plumbing.hpp"

namespace wick::render::svg {
namespace {

using namespace model;

void raise(Hidden& most, Hidden hidden) {
    most = {std::max(most.plumbing, hidden.plumbing), std::max(most.repeats, hidden.repeats)};
}

bool has_unmarked_threads(const Data& data) {
    const auto is_marked_root = [&](const Stack& stack) {
        const std::string& name = data.name_of(stack.frame);
        return stack.callers == empty_stack && data.function_of(stack.frame).owner == Owner::marker &&
               name != unsampled_marker && name != incomplete_marker;
    };
    return std::ranges::adjacent_find(data.samples, std::not_equal_to{}, &Sample::thread) != data.samples.end() &&
           std::ranges::none_of(data.stacks, is_marked_root);
}

// For a stack whose innermost frame was collapsed into an earlier one of its name.
Hidden repeated(const Data& data, StackId stack, const std::vector<Hidden>& hidden) {
    const StringId name = data.function_of(data.stacks[stack].frame).name;
    do {
        stack = data.stacks[stack].callers;
    } while (stack != empty_stack && data.function_of(data.stacks[stack].frame).name != name);
    return {hidden[stack].plumbing, hidden[stack].repeats + 1};
}

}  // namespace

Scene::Scene(const Data& original, const Drawing& drawing) : original_(original), drawing_(drawing) {
    choose_samples();
    const std::vector<Hidden> hidden =
        !drawing.all_frames && knows_owners(original) ? simplify() : std::vector<Hidden>{};
    if (drawing.reverse) copy_ = rewritten(data(), {.stacks = {.reverse = true}});
    tree_.emplace(data());
    if (hidden.empty() || drawing.reverse) return;
    hidden_.resize(tree().size());
    for (StackId stack = 1; stack < hidden.size(); ++stack) raise(hidden_[tree().node_of(stack)], hidden[stack]);
    hidden_[CallTree::root] = {};
}

double Scene::period() const { return original_.metrics[0].period > 0 ? original_.metrics[0].period : 1; }

void Scene::choose_samples() {
    const auto has_width = [&](std::size_t sample) {
        return std::ranges::all_of(original_.values_of(sample).first(original_.comparison ? 2 : 1),
                                   [](double value) { return value >= 0; });
    };
    for (std::size_t i = 0; i < original_.samples.size(); ++i) negative_samples_ += has_width(i) ? 0 : 1;

    Rewrite rewrite{.keep_sample = has_width};
    const Filter by_thread{.groups = {{By::thread}}};
    if (is_chart() && !drawing_.reverse && has_unmarked_threads(original_)) {
        rewrite.roots = group_roots(original_, by_thread);
    }
    if (negative_samples_ > 0 || rewrite.roots) copy_ = rewritten(original_, rewrite);
}

std::vector<Hidden> Scene::simplify() {
    const Data& from = data();
    const std::vector<bool> plumbing = plumbing_stacks(from);
    const auto is_kept = [&](StackId stack) { return !plumbing[stack]; };
    Builder builder(from.metrics);
    copy_heading(from, builder.data());
    builder.data().ratio = from.ratio;
    Copier copier(from, builder, {.keep_frame = is_kept, .collapse_recursion = true, .collapse_cycles = true});
    for (std::size_t i = 0; i < from.samples.size(); ++i) {
        Sample sample = copier.sample(from.samples[i]);
        if (const StackId whole = from.samples[i].stack; sample.stack == empty_stack && whole != empty_stack) {
            const FrameId leaf = from.stacks[whole].frame;
            sample.stack =
                builder.stack(empty_stack, builder.named_frame(from.name_of(leaf), from.function_of(leaf).owner));
        }
        builder.add(sample, from.values_of(i));
    }

    // For a stack that ends in plumbing, `hidden` counts that last stretch.
    std::vector<Hidden> hidden(from.stacks.size());
    std::vector<Hidden> hidden_in_copy;
    for (StackId stack = 1; stack < from.stacks.size(); ++stack) {
        const StackId callers = from.stacks[stack].callers;
        hidden[stack].plumbing = (plumbing[callers] ? hidden[callers].plumbing : 0) + (plumbing[stack] ? 1 : 0);
        if (is_kept(stack)) {
            const StackId copy_of_callers = copier.stack(callers);
            const StackId copy = copier.stack(stack);
            if (builder.data().stacks[copy].callers != copy_of_callers) hidden[stack] = repeated(from, stack, hidden);
            hidden_in_copy.resize(builder.data().stacks.size());
            raise(hidden_in_copy[copy], hidden[stack]);
        }
        raise(most_hidden_, hidden[stack]);
    }
    copy_ = std::move(builder).finish();
    return hidden_in_copy;
}

}  // namespace wick::render::svg
