// The functions at an address, inlined ones included, from DWARF. Only the parts that hold a wanted address are read.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "symbols/die_tree.hpp"
#include "symbols/dwarf_file.hpp"
#include "symbols/function.hpp"
#include "symbols/range_index.hpp"
#include "symbols/source_files.hpp"

namespace wick::symbols {

class DebugInfo {
public:
    // `dwarf` must outlive this.
    explicit DebugInfo(DwarfFile& dwarf);

    struct Call {
        const Function* function;  // Null for an outermost function that DWARF does not describe.
        Position position;         // Of the call to the next function, or in the last, of the instruction.
    };

    // Outermost first, and never empty. `symbol` covers the address, or is null.
    std::vector<Call> find(std::uint64_t address, const char* symbol);

    // Returns the functions of the unit at `address` that all have their code there, as gold leaves them after
    // identical code folding. Empty if there is only one.
    std::vector<Function> find_folded_functions(std::uint64_t address);

    // Whether the unit at `address` defines a function `name` at its top level, with or without code.
    bool defines_function(std::uint64_t address, std::string_view name);

    // The number of the unit whose code is there.
    std::optional<std::size_t> unit_at(std::uint64_t address);

private:
    // A function's code, or one inlined call.
    struct Scope {
        Dwarf_Die die;
        const Function* function = nullptr;  // Null until the rest is filled in.
        Position call;
        RangeIndex<Scope*> inlined;
        Scope* next_folded = nullptr;  // A list of the other functions with the same address range.
        bool is_folded = false;        // It is in such a list.
    };
    struct Unit {
        enum class Searched { nowhere, namespaces, everywhere };
        Dwarf_Die die;
        Dwarf_Die contents{};  // Set by the first search.
        Searched searched = Searched::nowhere;
        RangeIndex<Scope*> functions;
    };

    Scope* function_at(Unit& unit, std::uint64_t address);
    void index_functions(Unit& unit, Unit::Searched where);
    void add_scope(RangeIndex<Scope*>& index, Dwarf_Die die);
    void fill_in(Scope& scope, const char* symbol);

    DwarfFile& dwarf_;
    DieTree tree_;
    SourceFiles files_;
    std::deque<Unit> units_;
    RangeIndex<std::size_t> unit_index_;
    std::deque<Scope> scopes_;
    std::unordered_map<const void*, Function> functions_;  // By the place of their entry.
};

}  // namespace wick::symbols
