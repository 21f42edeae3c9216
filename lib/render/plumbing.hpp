// Frames that only pass a call on, which pictures fold away unless `Drawing::all_frames` is set.
#pragma once

#include <vector>

#include "model/data.hpp"

namespace wick::render {

// For each of `data.functions`: whether it is start-up code, a wrapper such as std::function or std::invoke, or one of
// wick's own wrappers. Code whose owner is unknown never is, so that imported stacks are drawn as they are.
std::vector<bool> plumbing_functions(const model::Data& data);

// For each of `data.stacks`: whether its innermost frame is plumbing. That includes a thread's first frames where a
// stripped runtime leaves them without names.
std::vector<bool> plumbing_stacks(const model::Data& data);

// Whether the profile tells the user's code or libraries from the rest. Bare names, as in folded text, do not.
bool knows_owners(const model::Data& data);

}  // namespace wick::render
