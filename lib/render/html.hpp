// The viewer: a profile and the page that shows it, in one HTML file.
#pragma once

#include <iosfwd>

#include <wick/drawing.hpp>

#include "model/data.hpp"

namespace wick::render {

// Throws `Error` for a bad option, before it writes anything.
void write_html(const model::Data& data, const Drawing& drawing, std::ostream& out);

}  // namespace wick::render
