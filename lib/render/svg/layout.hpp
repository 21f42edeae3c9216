// Where the boxes go, in the units of the profile.
#pragma once

#include <array>
#include <vector>

#include "model/ratio.hpp"
#include "render/svg/scene.hpp"

namespace wick::render::svg {

// Over all the samples that pass through a box.
struct Sums {
    double width = 0;  // The first metric, or both sides of a diff, so that code that vanished has a box.
    double hits = 0;
    std::array<double, 5> states{};  // `width`, by `State`.
    model::RatioSum ratio;

    Sums& operator+=(const Sums& other);
};

struct Box {
    model::NodeId node = model::CallTree::root;
    std::uint32_t parent = 0;  // An index into `Layout::boxes`.
    double start = 0;
    double self = 0;
    Sums sums;
};

struct Layout {
    std::vector<Box> boxes;  // The root first, then depth first and from left to right.
    double span = 0;         // What the picture's whole width stands for.
    double omitted = 0;      // The weight of the samples whose innermost box is too narrow to draw.
    std::uint32_t rows = 1;
};

// For a graph that is `pixels` wide.
Layout lay_out(const Scene& scene, double pixels);

}  // namespace wick::render::svg
