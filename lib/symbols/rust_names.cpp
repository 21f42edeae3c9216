#include "symbols/rust_names.hpp"

// Without this, libiberty.h redeclares basename() with a type that conflicts with glibc's.
#define HAVE_DECL_BASENAME 1
#include <demangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace wick::symbols {
namespace {

bool is_upper_case(char c) { return c >= 'A' && c <= 'Z'; }

bool is_identifier_character(char c) {
    return (c >= 'a' && c <= 'z') || is_upper_case(c) || (c >= '0' && c <= '9') || c == '_' || (c & 0x80) != 0;
}

// A legacy symbol is an Itanium nested name whose last component is `h` and 16 hexadecimal digits.
std::string_view trim_legacy_symbol(std::string_view symbol) {
    constexpr std::string_view hash_prefix = "17h";
    constexpr std::size_t hash_length = 16;
    const std::size_t prefix_index = symbol.rfind(hash_prefix);
    if (prefix_index == std::string_view::npos) return {};
    const std::size_t hash_index = prefix_index + hash_prefix.size();
    if (symbol.find_first_not_of("0123456789abcdef", hash_index) != hash_index + hash_length) return {};
    const std::string_view tail = symbol.substr(hash_index + hash_length);
    return tail == "E" || tail.starts_with("E.") ? symbol.substr(0, hash_index + hash_length + 1) : std::string_view();
}

// Returns the index of the `>` that closes the `<` at `open_index`, or npos.
std::size_t find_closing_bracket(std::string_view path, std::size_t open_index) {
    std::size_t depth = 0;
    for (std::size_t index = open_index; index < path.size(); ++index) {
        if (path[index] == '<') ++depth;
        if (path[index] == '>' && path[index - 1] != '-' && --depth == 0) return index;
    }
    return std::string_view::npos;
}

}  // namespace

std::string_view trim_rust_symbol(std::string_view symbol) {
    if (symbol.starts_with("_ZN")) return trim_legacy_symbol(symbol);
    // A v0 symbol has no dot, and names its crate with a length, which sets it apart from C names like `_READ`.
    const std::string_view trimmed = symbol.substr(0, symbol.find('.'));
    const bool is_v0 = trimmed.size() > 2 && trimmed.starts_with("_R") && is_upper_case(trimmed[2]) &&
                       trimmed.find_first_of("0123456789") != std::string_view::npos;
    return is_v0 ? trimmed : std::string_view();
}

std::string demangle_rust_symbol(std::string_view symbol) {
    const std::string trimmed(trim_rust_symbol(symbol));
    const std::unique_ptr<char, void (*)(void*)> path(rust_demangle(trimmed.c_str(), DMGL_NO_OPTS), std::free);
    return path ? path.get() : "";
}

std::string shorten_rust_path(std::string_view path) {
    std::string name;
    for (std::size_t index = 0; index < path.size(); ++index) {
        const bool opens_arguments = path[index] == '<' && !name.empty() &&
                                     (is_identifier_character(name.back()) ||
                                      (name.ends_with("::") && !path.substr(index).starts_with("<impl ")));
        if (!opens_arguments) {
            name += path[index];
            continue;
        }
        index = find_closing_bracket(path, index);
        if (index == std::string_view::npos) return std::string(path);
        if (name.ends_with("::")) name.resize(name.size() - 2);
    }
    // Only v0 puts the type of an inherent method in brackets. Removing them gives both schemes the same name.
    if (name.starts_with('<')) {
        const auto type_end = std::find_if_not(name.begin() + 1, name.end(),
                                               [](char c) { return c == ':' || is_identifier_character(c); });
        if (type_end != name.end() && *type_end == '>') {
            name.erase(type_end);
            name.erase(0, 1);
        }
    }
    return name;
}

}  // namespace wick::symbols
