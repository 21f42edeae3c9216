// What the viewer knows of functions beyond their names: their colours, their packages and the text of their lines.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <wick/drawing.hpp>

#include "model/data.hpp"
#include "render/colors.hpp"

namespace wick::render {

using Legend = std::vector<std::pair<std::string, Color>>;

struct FunctionColors {
    bool by_name = false;  // For want of owners, or because a palette was asked for.
    Legend keys;
    std::vector<Color> of_function;
};

FunctionColors function_colors(const model::Data& data, const Drawing& drawing);

struct Packages {
    Legend keys;  // The largest few, and then one for all others.
    std::vector<std::size_t> of_function;
};

// A library's package is its outermost namespace, since templates are compiled into their user's module. That of other
// code is its module. `areas` ranks them: how much of the picture each function covers.
Packages packages_of(const model::Data& data, const std::vector<double>& areas);

// The text of the lines that frames name, by file and line, from the files that can be read here.
std::map<std::string, std::map<std::uint32_t, std::string>> source_lines(const model::Data& data);

}  // namespace wick::render
