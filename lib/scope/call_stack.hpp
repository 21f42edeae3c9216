// The calling thread's stack, taken outside a handler.
#pragma once

#include <vector>

#include "capture/modules.hpp"

namespace wick::scope {

// The callers of wick's API, innermost first, and `limit` of them at most.
std::vector<capture::Place> call_stack(std::size_t limit);

}  // namespace wick::scope
