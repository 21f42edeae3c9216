// The text of `wick diff`.
#pragma once

#include <span>
#include <string>

#include <wick/diff.hpp>

#include "model/data.hpp"

namespace wick::render {

// The amounts of `total` and `functions` follow the basis.
std::string diff_text(const model::Data& diff, const FunctionChange& total, std::span<const FunctionChange> functions,
                      std::size_t rows, const Terminal& terminal);

}  // namespace wick::render
