// From a linker's symbol to a function's names.
#pragma once

#include <string>
#include <string_view>

#include "symbols/function.hpp"

namespace wick::symbols {

inline bool is_mangled(std::string_view symbol) { return symbol.starts_with("_Z"); }

// Whether `symbol` encodes a qualified name: C++, Rust, or a procedure of a Fortran module.
bool is_encoded(std::string_view symbol);

// Without its version, and without the suffix of a compiler's clone such as `.cold` or `.isra.0`. For the body of a
// coroutine, it is the symbol of the coroutine itself.
std::string_view plain_symbol(std::string_view symbol);

// The whole name, or the plain symbol if no demangler accepts it.
std::string demangle(std::string_view symbol);

Function function_of_symbol(std::string_view symbol);

}  // namespace wick::symbols
