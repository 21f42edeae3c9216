// What the options of a `Drawing` that are text come to. Each throws `Error` for a bad value.
#pragma once

#include <string>

#include <wick/drawing.hpp>

#include "model/data.hpp"
#include "render/colors.hpp"

namespace wick::render {

// The least share of the total, from 0 to 1, that is drawn in a graph which is `pixels` wide.
double least_share(const Drawing& drawing, double pixels);

Color background(const Drawing& drawing);

// The title that was asked for, or the recording's own, or the kind of graph.
std::string heading(const model::Data& data, const Drawing& drawing);

}  // namespace wick::render
