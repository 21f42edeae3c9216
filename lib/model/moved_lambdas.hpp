// A lambda is named by its line, which any edit above it changes. A diff must not take it for new code.
#pragma once

#include <map>
#include <string>

#include "model/data.hpp"

namespace wick::model {

// New names for the lambdas of each function in which both profiles have one on a line that the other lacks. Nothing
// tells which became which, so all of `f::lambda:12` and `f::lambda:30` become `f::lambda`.
std::map<std::string, std::string> moved_lambdas(const Data& before, const Data& after);

}  // namespace wick::model
