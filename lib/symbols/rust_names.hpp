// Demangles and shortens Rust symbols, in the legacy and the v0 scheme.
#pragma once

#include <string>
#include <string_view>

namespace wick::symbols {

// Returns `symbol` without its clone suffix, such as `.llvm.123`, or an empty view if it is not a Rust symbol.
std::string_view trim_rust_symbol(std::string_view symbol);

inline bool is_rust_symbol(std::string_view symbol) { return !trim_rust_symbol(symbol).empty(); }

// Returns the path of `symbol` without hashes, or an empty string if the demangler rejects it.
std::string demangle_rust_symbol(std::string_view symbol);

// Removes generic arguments: `<a::Vec<u8> as b::Drop>::drop` becomes `<a::Vec as b::Drop>::drop`, and
// `<a::Vec<u8>>::push` becomes `a::Vec::push`. Returns `path` unchanged if its angle brackets are unbalanced.
std::string shorten_rust_path(std::string_view path);

}  // namespace wick::symbols
