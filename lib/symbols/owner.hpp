// Tells the user's code from libraries and the system.
#pragma once

#include <string_view>

#include "model/data.hpp"

namespace wick::symbols {

model::Owner module_owner(std::string_view path, bool is_program);

// For a function in a module of `module`. `name` is its short name, and `file` its source file if that is known.
model::Owner function_owner(model::Owner module, std::string_view name, std::string_view file);

}  // namespace wick::symbols
