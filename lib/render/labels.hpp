// What a box says when its function's name does not fit.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wick::render {

// flamegraph.pl's mark at the end of a name: `_[k]` kernel, `_[i]` inlined, `_[j]` JIT, `_[w]` waker. 0 for none.
char annotation(std::string_view name);
std::string_view without_annotation(std::string_view name);

// The name, then ever shorter forms of it, down to the function's own name: `a::B<int>::f(int)`, `a::B::f`, `B::f`,
// `f`. A label is the first that fits, or else the start of the last.
std::vector<std::string> label_forms(std::string_view name);

}  // namespace wick::render
