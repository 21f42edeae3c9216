// The text of `wick top`.
#pragma once

#include <string>

#include <wick/top.hpp>

#include "model/data.hpp"

namespace wick::render {

std::string top_text(const model::Data& data, const Top& tables, const Terminal& terminal);

}  // namespace wick::render
