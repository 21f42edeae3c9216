// Makes profiles, and reads boxes back from wick's and flamegraph.pl's pictures.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <wick/drawing.hpp>

#include "model/builder.hpp"

namespace wick::test {

// From frames joined by `;`. Names in brackets are markers, `std::` and `wick::` a library's, those that start with `_`
// the system's, and the rest `owner`'s.
model::StackId stack_of(model::Builder& builder, std::string_view text, model::Owner owner = model::Owner::user);

// Of CPU time, with so many samples of 10 ms for each stack.
model::Data profile(const std::vector<std::pair<std::string, int>>& stacks, model::Owner owner = model::Owner::user);

std::string drawn(const model::Data& data, const Drawing& drawing = {});

struct DrawnBox {
    std::string title, name, label, details, fill;
    double x = 0, y = 0, width = 0;
};

// Text is as the file has it, escaped.
std::vector<DrawnBox> boxes_in(const std::string& svg);
// The names in the order of the file, joined by spaces.
std::string names_in(const std::string& svg);
// Throws if there is none.
DrawnBox box_named(const std::string& svg, std::string_view name);

}  // namespace wick::test
