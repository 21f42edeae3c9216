#include "symbols/folded_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <tuple>

#include "symbols/demangle.hpp"
#include "symbols/owner.hpp"

namespace wick::symbols {
namespace {

using Symbol = SymbolTable::Symbol;

// Thousands of trivial functions can share an address.
constexpr std::size_t max_compared_count = 16;
constexpr std::size_t max_short_name_count = 3;
constexpr std::size_t max_full_name_count = 20;

// Replacement allocators define `operator new[]` and `operator delete` as aliases of other functions.
bool is_allocation_operator(std::string_view name) {
    return name.starts_with("_Znw") || name.starts_with("_Zna") || name.starts_with("_Zdl") || name.starts_with("_Zda");
}

bool is_always_alias(const Symbol& symbol) {
    return !symbol.is_plain_function || symbol.outdated || is_allocation_operator(symbol.name) ||
           (symbol.binding == STB_WEAK && !is_encoded(symbol.name));
}

// A compiler folds only functions whose addresses cannot be compared: local ones, virtual methods and constructors.
bool can_compiler_fold(const Symbol& symbol) {
    return symbol.binding == STB_LOCAL || std::string_view(symbol.name).starts_with("_ZN");
}

// Such as `malloc` and `__libc_malloc`, or `fopen` and `fopen64`.
bool has_related_name(std::string_view first, std::string_view second) {
    if (is_encoded(first) || is_encoded(second)) return false;
    const auto trim_underscores = [](std::string_view name) {
        return name.substr(std::min(name.find_first_not_of('_'), name.size()));
    };
    return first.find(trim_underscores(second)) != first.npos || second.find(trim_underscores(first)) != second.npos;
}

// Joins up to `max_count` of `names`, and counts the rest.
std::string join_names(std::span<const std::string_view> names, std::size_t max_count) {
    const std::size_t shown_count = names.size() <= max_count ? names.size() : max_count - 1;
    std::string text;
    for (const std::string_view name : names.first(shown_count)) text.append(text.empty() ? "" : " or ").append(name);
    if (shown_count < names.size()) text += fmt::format(" or {} others", names.size() - shown_count);
    return text;
}

std::vector<std::string_view> get_distinct_names(std::span<const Function> functions, std::string Function::* member) {
    std::vector<std::string_view> names;
    std::set<std::string_view> seen;
    for (const Function& function : functions) {
        if (seen.insert(function.*member).second) names.emplace_back(function.*member);
    }
    return names;
}

}  // namespace

bool has_folding_linker(const ElfFile& file) {
    return std::ranges::any_of(file.sections(), [](const Section& section) {
        if (section.name != ".comment") return section.name == ".note.gnu.gold-version";
        const std::string_view comment = get_contents(section);
        return comment.find("LLD ") != comment.npos || comment.find("mold ") != comment.npos;
    });
}

std::vector<const char*> remove_aliases(std::span<const Symbol> symbols, bool linker_folds,
                                        const IsDefined& is_defined) {
    const auto are_aliases = [&](const Symbol& first, const Symbol& second) {
        const std::string_view first_name = plain_symbol(first.name), second_name = plain_symbol(second.name);
        if (!linker_folds && !can_compiler_fold(first) && !can_compiler_fold(second)) return true;
        return has_related_name(first_name, second_name) && !(is_defined(first_name) && is_defined(second_name));
    };
    std::vector<const char*> names;
    std::vector<Symbol> compared;
    // The variants of a constructor or destructor differ in their symbols alone.
    std::set<std::string> full_names;
    for (const Symbol& symbol : symbols) {
        if (is_always_alias(symbol) && !is_defined(plain_symbol(symbol.name))) continue;
        if (!full_names.insert(demangle(symbol.name)).second) continue;
        if (std::ranges::any_of(compared, [&](const Symbol& other) { return are_aliases(symbol, other); })) continue;
        if (compared.size() < max_compared_count) compared.push_back(symbol);
        names.push_back(symbol.name);
    }
    return names;
}

std::optional<Function> merge_folded_functions(std::vector<Function> functions, std::string_view file) {
    // The first name decides the frame's owner, and is never omitted.
    std::ranges::sort(functions, {}, [](const Function& function) {
        const bool is_library = function_owner(model::Owner::user, function.name, {}) != model::Owner::user;
        return std::tuple(is_library, std::string_view(function.name), std::string_view(function.full_name));
    });
    const std::vector<std::string_view> full_names = get_distinct_names(functions, &Function::full_name);
    if (full_names.size() < 2) return std::nullopt;
    const std::vector<std::string_view> names = get_distinct_names(functions, &Function::name);
    return Function{.name = join_names(names, max_short_name_count),
                    .full_name = "identical code: " + join_names(full_names, max_full_name_count),
                    .file = names.size() == 1 ? file : std::string_view()};
}

}  // namespace wick::symbols
