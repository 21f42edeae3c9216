// The boxes as SVG elements. They are a whole picture, and carry what graph.js needs to draw them again.
#pragma once

#include <iosfwd>

#include "render/svg/captions.hpp"

namespace wick::render::svg {

// The graph's place on the page, in pixels.
struct Area {
    double left = 0;
    double top = 0;
    double width = 0;
};

void write_frames(const Scene& scene, const Layout& layout, const Coloring& coloring, const Area& area,
                  std::ostream& out);

// The value of a `fill` attribute.
std::string fill_of(const Paint& paint);

}  // namespace wick::render::svg
