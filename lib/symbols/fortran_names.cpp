#include "symbols/fortran_names.hpp"

#include <algorithm>
#include <initializer_list>

namespace wick::symbols {
namespace {

// Compilers convert Fortran names to lower case, so upper-case letters are free to be separators.
constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyz0123456789_";

bool is_fortran_name(std::string_view name) {
    return !name.empty() && name[0] >= 'a' && name[0] <= 'z' && name.find_first_not_of(name_characters) == name.npos;
}

// The module of a submodule's procedure is `module.submodule`.
std::string demangle_gfortran_symbol(std::string_view encoded) {
    constexpr std::string_view separator = "_MOD_";
    const std::size_t index = encoded.find(separator);
    if (index == std::string_view::npos) return {};
    const std::string_view module_name = encoded.substr(0, index);
    const std::string_view procedure = encoded.substr(index + separator.size());
    if (!is_fortran_name(module_name.substr(0, module_name.find('.'))) || !is_fortran_name(procedure)) return {};
    return std::string(module_name).append("::").append(procedure);
}

// Each component has a tag: M for a module, S for a submodule, F for a host procedure and P for the procedure.
std::string demangle_flang_symbol(std::string_view encoded) {
    std::string name;
    while (!encoded.empty() && std::string_view("MSFP").find(encoded[0]) != std::string_view::npos) {
        const char tag = encoded[0];
        const std::string_view component = encoded.substr(1, encoded.find_first_not_of(name_characters, 1) - 1);
        encoded.remove_prefix(1 + component.size());
        // An unnamed main program is an empty component.
        if (!component.empty()) name.append(name.empty() ? "" : tag == 'S' ? "." : "::").append(component);
        if (tag == 'P' && encoded.empty()) return name;
    }
    return {};
}

}  // namespace

std::string demangle_fortran_symbol(std::string_view symbol) {
    if (symbol.starts_with("__")) return demangle_gfortran_symbol(symbol.substr(2));
    return symbol.starts_with("_Q") ? demangle_flang_symbol(symbol.substr(2)) : std::string();
}

std::string_view trim_fortran_underscore(std::string_view symbol) {
    return symbol.ends_with('_') && is_fortran_name(symbol) ? symbol.substr(0, symbol.size() - 1) : symbol;
}

bool indicates_fortran(std::string_view name, bool is_source_file) {
    if (!is_source_file) return name.starts_with("_gfortran_") || name.starts_with("_FortranA");
    const std::initializer_list<std::string_view> extensions{".f",   ".F",   ".for", ".f90", ".F90", ".f95",
                                                             ".F95", ".f03", ".F03", ".f08", ".F08"};
    return std::ranges::any_of(extensions, [&](std::string_view extension) { return name.ends_with(extension); });
}

}  // namespace wick::symbols
