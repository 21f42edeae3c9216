// The filters of all outputs.
#pragma once

#include <wick/filter.hpp>

#include "model/data.hpp"
#include "model/rewrite.hpp"

namespace wick::model {

// Stands for a stack that has had all its frames hidden.
constexpr std::string_view hidden_marker = "[hidden]";

void check(const Filter& filter);

// Whether the filter leaves every profile as it is.
bool is_empty(const Filter& filter);

// What the filter does to frames. The rules refer to `data`.
StackRules stack_rules(const Data& data, const Filter& filter);

Data filtered(const Data& data, const Filter& filter);

}  // namespace wick::model
