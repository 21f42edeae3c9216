#include "symbols/die_names.hpp"

#include <dwarf.h>

#include <algorithm>

#include "symbols/demangle.hpp"
#include "symbols/rust_names.hpp"
#include "symbols/short_name.hpp"

namespace wick::symbols {
namespace {

// Damaged references can form a loop.
constexpr int most_references = 8;
constexpr std::size_t most_scopes = 64;

// One part of a qualified name.
struct Part {
    enum Kind { function, type, space, closure };
    Kind kind;
    std::string_view name;
    Dwarf_Die die;
};

std::string_view text_of(Dwarf_Die die, unsigned attribute) {
    Dwarf_Attribute found;
    const char* text = dwarf_formstring(dwarf_attr_integrate(&die, attribute, &found));
    return text != nullptr ? text : "";
}

// The entry that stands in the scope where the source declares it.
Dwarf_Die declaration_of(Dwarf_Die die) {
    for (int step = 0; step < most_references; ++step) {
        auto next = follow(die, DW_AT_abstract_origin);
        if (!next) next = follow(die, DW_AT_specification);
        if (!next) next = follow(die, DW_AT_signature);
        if (!next) break;
        die = *next;
    }
    return die;
}

bool is_call_operator(std::string_view name) { return name.starts_with("operator()"); }

// Nothing marks a lambda's class but that it has no name, and members like these.
bool is_closure_member(std::string_view name) {
    return is_call_operator(name) || name == "_FUN" || name.starts_with("__invoke") || name.ends_with("<lambda>");
}

// Clang's C++ modules have the same tag, and are no scopes.
bool is_fortran_module(Dwarf_Die die) {
    Dwarf_Die unit;
    if (dwarf_tag(&die) != DW_TAG_module || dwarf_diecu(&die, &unit, nullptr, nullptr) == nullptr) return false;
    const int language = dwarf_srclang(&unit);
    return language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

// GCC nests the function that it outlines for an OpenMP region in the function that contains the region.
bool is_gcc_openmp_region(std::string_view name) { return name.find("._omp_") != std::string_view::npos; }

// The function and its scopes, outermost first.
std::vector<Part> parts_of(Dwarf_Die function, DieTree& tree) {
    std::vector<Part> parts{{Part::function, text_of(function, DW_AT_name), function}};
    Dwarf_Die die = declaration_of(function);
    for (std::size_t depth = 0; depth < most_scopes; ++depth) {
        auto parent = tree.parent(die);
        if (!parent) break;
        const int tag = dwarf_tag(&*parent);
        die = tag == DW_TAG_lexical_block ? *parent : declaration_of(*parent);
        const std::string_view name = text_of(die, DW_AT_name);
        if (tag == DW_TAG_namespace || is_fortran_module(die)) {
            parts.push_back({Part::space, name.empty() ? anonymous_namespace : name, die});
        } else if (tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type) {
            const bool is_closure = (name.empty() || name[0] == '<') && is_closure_member(parts.back().name);
            parts.push_back({is_closure ? Part::closure : Part::type, name, *parent});
        } else if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            if (is_gcc_openmp_region(parts.back().name)) parts.pop_back();
            parts.push_back({Part::function, name, die});
        }
    }
    std::ranges::reverse(parts);
    return parts;
}

void append(std::string& name, std::string_view part) {
    if (!part.empty()) name.append(name.empty() ? "" : "::").append(part);
}

std::string short_function(std::string_view name) {
    // GCC names a closure's constructor `<lambda>`.
    if (name.ends_with("<lambda>")) return name[0] == '~' ? "~lambda" : "lambda";
    return name.starts_with("operator") ? short_name(name) : std::string(plain_symbol(name.substr(0, name.find('<'))));
}

std::string short_name_of(std::span<const Part> parts, SourceFiles& files) {
    std::string name;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        const Part& part = parts[at];
        if (part.kind == Part::function) {
            const bool is_lambda_body = at > 0 && parts[at - 1].kind == Part::closure && is_call_operator(part.name);
            if (!is_lambda_body) append(name, short_function(part.name));
        } else if (part.kind == Part::closure) {
            // The line tells a nested lambda apart, without those around it.
            if (at + 2 < parts.size() && parts[at + 2].kind == Part::closure) continue;
            std::uint32_t line = files.of_definition(part.die).line;
            if (line == 0) line = files.of_definition(parts[at + 1].die).line;
            append(name, line != 0 ? "lambda:" + std::to_string(line) : "lambda");
        } else if (part.kind == Part::type) {
            append(name, part.name.empty() ? unnamed_class : part.name.substr(0, part.name.find('<')));
        } else {
            Dwarf_Die space = part.die;
            const bool is_inline = dwarf_hasattr(&space, DW_AT_export_symbols) != 0 && part.name != anonymous_namespace;
            if (!is_inline && !is_version_namespace(name, part.name)) append(name, part.name);
        }
    }
    return name;
}

std::string full_name_of(std::span<const Part> parts) {
    std::string name;
    for (const Part& part : parts) {
        append(name, part.kind == Part::closure ? "{lambda}" : part.name.empty() ? unnamed_class : part.name);
    }
    return name;
}

// With -g1, functions stand outside their scopes. And a compiler may leave out a scope that has no code.
bool lacks_scopes(std::span<const Part> parts) {
    return parts.size() == 1 || parts[0].kind == Part::closure ||
           std::ranges::any_of(parts, [](const Part& part) { return part.kind != Part::closure && part.name.empty(); });
}

// The name that the linker knows, if it says more than `name`.
std::string_view symbol_of(Dwarf_Die die, std::string_view name, std::string_view covering) {
    for (const std::string_view symbol :
         {text_of(die, DW_AT_linkage_name), text_of(die, DW_AT_MIPS_linkage_name), covering, name}) {
        if (is_encoded(symbol)) return symbol;
    }
    // C libraries define `__libc_malloc`, and export it as `malloc`.
    return name.empty() || name[0] == '_' ? covering : std::string_view();
}

}  // namespace

Function function_of_die(Dwarf_Die die, const char* symbol, DieTree& tree, SourceFiles& files) {
    const std::vector<Part> parts = parts_of(die, tree);
    const std::string_view own_name = parts.back().name;
    // For an OpenMP region, this is the enclosing function.
    die = parts.back().die;
    Position position = files.of_definition(die);
    // What the compiler wrote by itself, such as a lambda's operator, stands where its class does.
    if (position.file.empty() && parts.size() > 1 && parts.end()[-2].kind != Part::space) {
        position = files.of_definition(parts.end()[-2].die);
    }

    Function function;
    const std::string_view linked = symbol_of(die, own_name, symbol != nullptr ? symbol : "");
    // Rust's DWARF has `{impl#0}` where its symbols have the type and the trait.
    if (!linked.empty() && (lacks_scopes(parts) || is_encoded(own_name) || is_rust_symbol(linked))) {
        function = function_of_symbol(linked);
        function.name = with_lambda_line(std::move(function.name), position.line);
    } else if (!own_name.empty()) {
        function.name = short_name_of(parts, files);
        if (is_mangled(linked)) function.full_name = demangle(linked);
        if (function.full_name.empty() || is_mangled(function.full_name)) function.full_name = full_name_of(parts);
    }
    function.file = position.file;
    function.line = position.line;
    return function;
}

}  // namespace wick::symbols
