// Identical code folding (ICF) gives several functions one address. A sample there belongs to any one of them.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "symbols/elf_file.hpp"
#include "symbols/function.hpp"
#include "symbols/symbol_table.hpp"

namespace wick::symbols {

// Whether lld, mold or gold linked `file`. GNU ld does not fold code.
bool has_folding_linker(const ElfFile& file);

// Whether the debug info defines a function of this name. An alias has no definition.
using IsDefined = std::function<bool(std::string_view name)>;

// Returns one name for each distinct function among `symbols`, which share an address, and none for their aliases.
std::vector<const char*> remove_aliases(std::span<const SymbolTable::Symbol> symbols, bool linker_folds,
                                        const IsDefined& is_defined);

// Returns a function that stands for all of `functions`, named `first or second`, or nothing if they have the same
// full name. It has a source file only if they have the same short name; that is `file`.
std::optional<Function> merge_folded_functions(std::vector<Function> functions, std::string_view file);

}  // namespace wick::symbols
