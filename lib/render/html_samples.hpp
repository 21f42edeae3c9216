// The part of the viewer's payload that its filters work on: samples, threads, steps and labels.
#pragma once

#include <vector>

#include "model/data.hpp"
#include "render/html_packing.hpp"

namespace wick::render {

// `stack_numbers` is that of `ViewerTrees`.
Json sample_fields(const model::Data& data, const std::vector<std::uint32_t>& stack_numbers);

}  // namespace wick::render
