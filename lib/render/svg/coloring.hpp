// What colour means in one picture: a diff's change, a ratio, a thread's state, whose code it is, or only a name.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "render/colors.hpp"
#include "render/svg/layout.hpp"

namespace wick::render::svg {

struct Paint {
    Color color{0};
    bool hatched = false;  // For what the profile lacks.
};

// One entry of the legend: a swatch before its text, or a scale between `low` and its text.
struct Key {
    std::string text;
    Paint paint;
    std::string low;
    std::vector<Color> scale;
};

// A part of the strip along a box that holds several kinds of time.
struct Band {
    Color color{0};
    double share = 0;
};

class Coloring {
public:
    virtual ~Coloring() = default;

    [[nodiscard]] virtual Paint paint(const Box& box) const = 0;
    [[nodiscard]] virtual std::vector<Key> legend() const = 0;
    [[nodiscard]] virtual std::vector<Band> bands(const Box& /*box*/) const { return {}; }
    // The colour in words, for hover.
    [[nodiscard]] virtual std::string explain(const Box& /*box*/) const { return {}; }
    // What a wide box shows at its right end, in place of its share.
    [[nodiscard]] virtual std::optional<std::string> figure(const Box& /*box*/) const { return std::nullopt; }
};

// It refers to both arguments.
std::unique_ptr<Coloring> choose_coloring(const Scene& scene, const Layout& layout);

// "62%", "4.5%", "<0.1%"
std::string share_text(double share);

}  // namespace wick::render::svg
