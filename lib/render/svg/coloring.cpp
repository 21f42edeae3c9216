#include "render/svg/coloring.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "model/diff.hpp"
#include "render/labels.hpp"
#include "render/plumbing.hpp"

namespace wick::render::svg {
namespace {

using namespace model;

constexpr Paint lacking{Color(0xf7f8fa), true};
constexpr Paint whole{Color(0x39424f)};
constexpr Paint group{Color(0x59667a)};
constexpr Paint step{Color(0x3d7480)};

bool is_lacking(const Data& data, FrameId frame) {
    if (data.function_of(frame).owner != Owner::marker) return false;
    const std::string& name = data.name_of(frame);
    return name == unsampled_marker || name == incomplete_marker || name == cut_marker;
}

std::vector<Color> scale_of(Color (*color)(double), double from, double to) {
    std::vector<Color> colors;
    for (int i = 0; i <= 8; ++i) colors.push_back(color(from + (to - from) * i / 8));
    return colors;
}

// Paints what is not code in the same way in every kind of picture.
class Base : public Coloring {
public:
    Base(const Scene& scene, const Layout& layout) : scene_(scene), layout_(layout) {
        for (const Context& context : data().contexts) {
            for (const StringId name : context.steps) steps_.push_back("[" + data().strings[name] + "]");
        }
        std::ranges::sort(steps_);
    }

    [[nodiscard]] Paint paint(const Box& box) const override {
        if (box.node == CallTree::root) return whole;
        if (lacks(box)) return lacking;
        if (function(box).owner != Owner::marker) return {code_color(box)};
        return std::ranges::binary_search(steps_, name(box)) ? step : group;
    }

protected:
    [[nodiscard]] virtual Color code_color(const Box& box) const = 0;

    [[nodiscard]] const Data& data() const { return scene_.data(); }
    [[nodiscard]] const Function& function(const Box& box) const { return data().function_of(frame(box.node)); }
    [[nodiscard]] const std::string& name(const Box& box) const { return data().name_of(frame(box.node)); }
    [[nodiscard]] double shade(const Box& box) const { return shade_of(name(box), scene_.drawing().hash); }

    // A marker for what is missing, or the reason that stands on it.
    [[nodiscard]] bool lacks(const Box& box) const {
        const CallTree& tree = scene_.tree();
        if (box.node == CallTree::root) return false;
        const auto callers = scene_.drawing().reverse ? tree.children(box.node) : std::span(&tree[box.node].parent, 1);
        return is_lacking(data(), frame(box.node)) ||
               (callers.size() == 1 && data().name_of(frame(callers[0])) == unsampled_marker);
    }

    [[nodiscard]] std::vector<Key> with_lacking(std::vector<Key> keys) const {
        if (std::ranges::any_of(layout_.boxes, [&](const Box& box) { return is_lacking(data(), frame(box.node)); })) {
            keys.push_back({"no whole stack", lacking});
        }
        return keys;
    }

    const Scene& scene_;
    const Layout& layout_;

private:
    [[nodiscard]] FrameId frame(NodeId node) const { return scene_.tree()[node].frame; }

    std::vector<std::string> steps_;
};

class ByName : public Base {
public:
    using Base::Base;

    [[nodiscard]] std::vector<Key> legend() const override {
        std::vector<Key> keys;
        if (!scene_.drawing().colors.empty()) return with_lacking(keys);
        for (const auto& [mark, text] : marks) {
            const auto has_mark = [&, wanted = mark](const std::string& name) { return annotation(name) == wanted; };
            const auto example = std::ranges::find_if(data().strings, has_mark);
            if (example != data().strings.end()) keys.push_back({std::string(text), {palette_color("", *example)}});
        }
        return with_lacking(keys);
    }

private:
    static constexpr std::array<std::pair<char, std::string_view>, 4> marks{
        {{'j', "JIT-compiled"}, {'i', "inlined"}, {'w', "waker"}, {'k', "kernel"}}};

    [[nodiscard]] Color code_color(const Box& box) const override {
        return palette_color(scene_.drawing().colors, name(box), shade(box));
    }
};

class ByOwner : public Base {
public:
    using Base::Base;

    // Each sample counts for the owner of its innermost function.
    [[nodiscard]] std::vector<Key> legend() const override {
        const Data& original = scene_.original();
        std::map<Owner, double> self;
        for (const Box& box : std::span(layout_.boxes).subspan(1)) self.try_emplace(function(box).owner);
        for (std::size_t i = 0; i < original.samples.size(); ++i) {
            const StackId stack = original.samples[i].stack;
            if (stack == empty_stack || original.value(i) <= 0) continue;
            self[original.function_of(original.stacks[stack].frame).owner] += original.value(i);
        }
        std::vector<Key> keys;
        for (const Owner owner : {Owner::user, Owner::library, Owner::system, Owner::unknown}) {
            if (!self.contains(owner)) continue;
            keys.push_back({fmt::format("{} {}", owner_name(owner), share_text(self[owner] / layout_.span)),
                            {color_of(owner, 0.5)}});
        }
        return with_lacking(keys);
    }

private:
    // The warm colours for unknown owners would here be taken for the user's.
    static Color color_of(Owner owner, double shade) {
        return owner == Owner::unknown ? palette_color("purple", "", shade) : owner_color(owner, shade);
    }

    [[nodiscard]] Color code_color(const Box& box) const override { return color_of(function(box).owner, shade(box)); }
};

class ByState : public Base {
public:
    using Base::Base;

    [[nodiscard]] std::vector<Key> legend() const override {
        std::vector<Key> keys;
        for (const auto& [state, share] : shares(layout_.boxes[0])) {
            keys.push_back({fmt::format("{} {}", state_name(state), share_text(share)), {state_color(state)}});
        }
        return with_lacking(keys);
    }

    [[nodiscard]] std::vector<Band> bands(const Box& box) const override {
        std::vector<Band> bands;
        for (const auto& [state, share] : shares(box)) {
            if (share > 0.98) return {};
            bands.push_back({blend(state_color(state, 0), Color(0), 0.16), share});
        }
        return bands;
    }

    [[nodiscard]] std::string explain(const Box& box) const override {
        std::vector<std::string> parts;
        for (const auto& [state, share] : shares(box)) {
            parts.push_back(fmt::format("{} {}", state_name(state), share_text(share)));
        }
        return lacks(box) && box.sums.hits == 0 ? "" : fmt::format("{}", fmt::join(parts, ", "));
    }

private:
    static std::vector<std::pair<State, double>> shares(const Box& box) {
        std::vector<std::pair<State, double>> shares;
        for (std::size_t i = 0; i < box.sums.states.size(); ++i) {
            if (box.sums.states[i] > 0) shares.emplace_back(static_cast<State>(i), box.sums.states[i] / box.sums.width);
        }
        return shares;
    }

    // The commonest state's, and paler for code that is not the user's.
    [[nodiscard]] Color code_color(const Box& box) const override {
        const auto state = static_cast<State>(std::ranges::max_element(box.sums.states) - box.sums.states.begin());
        const Owner owner = function(box).owner;
        return state_color(state, shade(box) + (owner == Owner::library || owner == Owner::system ? 1.8 : 0));
    }
};

// A scale that has a value for threads, steps and the whole, as it has for code.
class ByScale : public Base {
public:
    using Base::Base;

    [[nodiscard]] Paint paint(const Box& box) const override { return lacks(box) ? lacking : Paint{code_color(box)}; }
};

class ByRatio : public ByScale {
public:
    ByRatio(const Scene& scene, const Layout& layout) : ByScale(scene, layout), scale_(scene.data()) {}

    [[nodiscard]] std::vector<Key> legend() const override {
        return with_lacking({{.text = ratio_text(scale_.high()),
                              .low = fmt::format("{}  {}", scale_.name(), ratio_text(scale_.low())),
                              .scale = scale_of(ratio_color, 0, 1)},
                             {"too few samples", {unsure_color}}});
    }

    [[nodiscard]] std::string explain(const Box& box) const override {
        const std::optional<double> ratio = ratio_of(box);
        return fmt::format("{}: {}", scale_.name(), ratio ? ratio_text(*ratio) : "too few samples to tell");
    }

    [[nodiscard]] std::optional<std::string> figure(const Box& box) const override {
        const std::optional<double> ratio = ratio_of(box);
        return ratio ? ratio_text(*ratio) : "";
    }

private:
    [[nodiscard]] std::optional<double> ratio_of(const Box& box) const {
        return scale_.of(box.sums.ratio.numerator, box.sums.ratio.denominator);
    }

    [[nodiscard]] Color code_color(const Box& box) const override {
        const std::optional<double> ratio = ratio_of(box);
        return ratio ? ratio_color(scale_.position(*ratio)) : unsure_color;
    }

    RatioScale scale_;
};

class ByChange : public ByScale {
public:
    ByChange(const Scene& scene, const Layout& layout)
        : ByScale(scene, layout),
          changes_(box_changes(scene.data(), scene.tree())),
          sign_(scene.drawing().negate ? -1 : 1) {}

    [[nodiscard]] std::vector<Key> legend() const override {
        return with_lacking({{.text = "gone", .low = "less", .scale = scale_of(diff_color, -0.01 * sign_, -sign_)},
                             {.text = "new", .low = "more", .scale = scale_of(diff_color, 0.01 * sign_, sign_)},
                             {"within noise", {unsure_color}}});
    }

    [[nodiscard]] std::string explain(const Box& box) const override {
        return describe(data(), changes_[box.node], changes_[CallTree::root]);
    }

    [[nodiscard]] std::optional<std::string> figure(const Box& box) const override {
        const Change& change = changes_[box.node];
        if (change.verdict == Verdict::noise) return "";
        return relative_text(change.before, change.after);
    }

private:
    [[nodiscard]] Color code_color(const Box& box) const override {
        return diff_color(sign_ * changes_[box.node].strength());
    }

    std::vector<Change> changes_;
    double sign_;
};

}  // namespace

std::unique_ptr<Coloring> choose_coloring(const Scene& scene, const Layout& layout) {
    const Data& data = scene.data();
    if (data.comparison) return std::make_unique<ByChange>(scene, layout);
    if (data.ratio) return std::make_unique<ByRatio>(scene, layout);
    if (scene.drawing().colors.empty()) {
        const auto waits = [](const Sample& sample) { return sample.state != State::running; };
        if ((data.trust && data.trust->clock == Clock::wall) || std::ranges::any_of(data.samples, waits)) {
            return std::make_unique<ByState>(scene, layout);
        }
        if (knows_owners(data)) return std::make_unique<ByOwner>(scene, layout);
    }
    return std::make_unique<ByName>(scene, layout);
}

std::string share_text(double share) {
    if (share > 0 && share < 0.0005) return "<0.1%";
    const bool is_round = share == 0 || (share >= 0.0995 && (share < 0.995 || share >= 0.9995));
    return fmt::format("{:.{}f}%", 100 * share, is_round ? 0 : 1);
}

}  // namespace wick::render::svg
