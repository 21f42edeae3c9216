#include "symbols/demangle.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "symbols/fortran_names.hpp"
#include "symbols/rust_names.hpp"
#include "symbols/short_name.hpp"

namespace wick::symbols {
namespace {

// libstdc++'s demangler refuses longer symbols, to spare the stack.
constexpr std::size_t longest_symbol = 1024;

std::string try_demangle(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                      std::free);
    return text ? text.get() : "";
}

// For a symbol that is too long or too new for the demangler. Template arguments start at an I and a nested name ends
// at an E, so the longest start that is valid when cut there holds as much of the name as can be had.
std::string name_from_start(std::string_view symbol) {
    // What is local to a function is known by that function, at least.
    const std::size_t function = symbol.find_first_not_of('Z', 1);
    if (function == std::string_view::npos) return {};
    std::string start = "_Z" + std::string(symbol.substr(function, longest_symbol - 3));
    for (std::size_t cut = 0; (cut = start.find_last_of("IE")) != std::string::npos;) {
        start.resize(cut);
        std::string name = short_name(try_demangle(start + 'E'));
        if (name.empty()) name = short_name(try_demangle(start));
        if (!name.empty()) return function > 2 ? name + "::" + std::string(unnamed_class) : name;
    }
    return {};
}

// GCC mangles a coroutine's body as a function that takes a pointer to the type `<coroutine's symbol>.Frame`, and
// appends `.actor` or `.destroy`. Returns the coroutine's symbol, or an empty view if `symbol` has another form.
std::string_view find_coroutine_symbol(std::string_view symbol) {
    constexpr std::string_view type_suffix = ".Frame";
    std::size_t end = symbol.rfind(".Frame.actor");
    if (end == std::string_view::npos) end = symbol.rfind(".Frame.destroy");
    if (end == std::string_view::npos) return {};
    for (std::size_t start = 0; (start = symbol.find("_Z", start + 1)) < end;) {
        const std::string type_length = std::to_string(end + type_suffix.size() - start);
        if (symbol.substr(0, start).ends_with(type_length)) return symbol.substr(start, end - start);
    }
    return {};
}

// Identifiers that the compiler generates can contain dots. The demangler rejects a prefix that ends inside one.
std::string_view trim_cpp_symbol(std::string_view symbol) {
    const std::size_t first_dot = symbol.find('.');
    if (first_dot == std::string_view::npos) return symbol;
    if (const std::string_view coroutine = find_coroutine_symbol(symbol); !coroutine.empty()) return coroutine;
    for (std::size_t end = first_dot; end <= longest_symbol; end = std::min(symbol.find('.', end + 1), symbol.size())) {
        if (!try_demangle(std::string(symbol.substr(0, end))).empty()) return symbol.substr(0, end);
        if (end == symbol.size()) break;
    }
    return symbol.substr(0, first_dot);
}

// Go's names contain dots, as does the module name of a procedure in a Fortran submodule.
std::string_view trim_unmangled_symbol(std::string_view symbol) {
    const std::size_t module_end = symbol.find("_MOD_");
    const std::size_t dot = symbol.find('.', module_end == std::string_view::npos ? 1 : module_end);
    if (dot == std::string_view::npos) return symbol;
    std::string_view suffix = symbol.substr(dot + 1);
    suffix = suffix.substr(0, suffix.find('.'));
    for (const std::string_view clone :
         {"cold", "part", "isra", "constprop", "lto_priv", "localalias", "llvm", "__uniq", "__part", "specialized",
          "_omp_fn", "_omp_cpyfn", "omp_outlined", "omp_outlined_debug__"}) {
        if (suffix == clone) return symbol.substr(0, dot);
    }
    const bool is_number = !suffix.empty() && suffix.find_first_not_of("0123456789") == std::string_view::npos;
    return is_number ? symbol.substr(0, dot) : symbol;
}

}  // namespace

bool is_encoded(std::string_view symbol) {
    return is_mangled(symbol) || is_rust_symbol(symbol) || !demangle_fortran_symbol(plain_symbol(symbol)).empty();
}

std::string_view plain_symbol(std::string_view symbol) {
    symbol = symbol.substr(0, symbol.find('@', 1));
    if (const std::string_view trimmed = trim_rust_symbol(symbol); !trimmed.empty()) return trimmed;
    return is_mangled(symbol) ? trim_cpp_symbol(symbol) : trim_unmangled_symbol(symbol);
}

std::string demangle(std::string_view symbol) {
    std::string plain(plain_symbol(symbol));
    std::string text = is_rust_symbol(plain) ? demangle_rust_symbol(plain) : demangle_fortran_symbol(plain);
    if (text.empty() && is_mangled(plain)) text = try_demangle(plain);
    if (text.empty()) return plain;
    return text;
}

Function function_of_symbol(std::string_view symbol) {
    Function function{.full_name = demangle(symbol)};
    // The code that sets up a thread_local variable is not named for the variable alone.
    const bool is_tls_helper = symbol.starts_with("_ZTH") || symbol.starts_with("_ZTW");
    if (is_rust_symbol(symbol)) {
        function.name = shorten_rust_path(function.full_name);
    } else if (is_mangled(symbol) && !is_tls_helper) {
        if (!is_mangled(function.full_name)) function.name = short_name(function.full_name);
        if (function.name.empty()) function.name = name_from_start(plain_symbol(symbol));
    }
    if (function.name.empty()) function.name = function.full_name;
    return function;
}

}  // namespace wick::symbols
