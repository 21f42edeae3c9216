#include "symbols/debug_info.hpp"

#include <dwarf.h>

#include <algorithm>
#include <utility>

#include "symbols/die_names.hpp"

namespace wick::symbols {
namespace {

template <class Visit>
void for_each_range(Dwarf_Die die, Visit visit) {
    // This asks the abbreviation alone, and most entries have no code.
    if (dwarf_hasattr(&die, DW_AT_low_pc) == 0 && dwarf_hasattr(&die, DW_AT_ranges) == 0) return;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
        // Linkers move the code that they discard to 0 or 1, where its size can reach over real code.
        if (start > 1) visit(start, end);
    }
}

// GCC splits a function in two, and may inline the second part again, as a call from where the function's name stands.
bool is_rejoined_part(Dwarf_Die call) {
    int line = 0;
    int column = 0;
    return dwarf_decl_line(&call, &line) == 0 && dwarf_decl_column(&call, &column) == 0 &&
           number_of(call, DW_AT_call_line) == static_cast<Dwarf_Word>(line) &&
           number_of(call, DW_AT_call_column) == static_cast<Dwarf_Word>(column);
}

// The body of a coroutine or of an OpenMP region, which has the name of the function that it was split from.
bool is_generated_body(Dwarf_Die call) {
    return dwarf_hasattr_integrate(&call, DW_AT_artificial) != 0 &&
           dwarf_hasattr_integrate(&call, DW_AT_linkage_name) == 0;
}

}  // namespace

DebugInfo::DebugInfo(DwarfFile& dwarf) : dwarf_(dwarf), files_(dwarf) {
    // Not from .debug_aranges: Clang writes none, and a program may mix compilers.
    for (const Dwarf_Die& die : dwarf.units()) {
        for_each_range(die, [&](Dwarf_Addr start, Dwarf_Addr end) { unit_index_.add(start, end, units_.size()); });
        units_.push_back({die});
    }
    // Each unit that instantiates a template claims its code. The linker kept the first one's.
    unit_index_.sort();
}

std::optional<std::size_t> DebugInfo::unit_at(std::uint64_t address) {
    const std::size_t* number = unit_index_.find(address);
    return number != nullptr ? std::optional(*number) : std::nullopt;
}

std::vector<DebugInfo::Call> DebugInfo::find(std::uint64_t address, const char* symbol) {
    std::vector<Call> calls(1);
    const std::optional<std::size_t> number = unit_at(address);
    if (!number) return calls;
    Unit& unit = units_[*number];

    if (Scope* scope = function_at(unit, address)) {
        fill_in(*scope, symbol);
        if (!scope->function->name.empty()) calls[0].function = scope->function;
        while (Scope** inlined = scope->inlined.find(address)) {
            scope = *inlined;
            fill_in(*scope, nullptr);
            const Function* caller = calls.back().function;
            const bool has_same_name = caller != nullptr && caller->name == scope->function->name;
            if (has_same_name && (is_rejoined_part(scope->die) || is_generated_body(scope->die))) continue;
            calls.back().position = scope->call;
            if (scope->function->name.empty()) return calls;
            calls.push_back({scope->function});
        }
    }
    calls.back().position = files_.of_code(unit.die, address);
    return calls;
}

std::vector<Function> DebugInfo::find_folded_functions(std::uint64_t address) {
    std::vector<Function> functions;
    const std::optional<std::size_t> unit_index = unit_at(address);
    // An assembler writes an entry for each symbol, aliases included.
    if (!unit_index || dwarf_srclang(&units_[*unit_index].die) == DW_LANG_Mips_Assembler) return functions;
    const Scope* scope = function_at(units_[*unit_index], address);
    if (scope == nullptr || scope->next_folded == nullptr) return functions;
    for (; scope != nullptr; scope = scope->next_folded) {
        Function function = function_of_die(scope->die, nullptr, tree_, files_);
        if (!function.name.empty()) functions.push_back(std::move(function));
    }
    return functions;
}

bool DebugInfo::defines_function(std::uint64_t address, std::string_view name) {
    const std::optional<std::size_t> unit_index = unit_at(address);
    if (!unit_index || function_at(units_[*unit_index], address) == nullptr) return false;
    Unit& unit = units_[*unit_index];
    if (dwarf_srclang(&unit.die) == DW_LANG_Mips_Assembler) return false;
    return std::ranges::any_of(tree_.children(unit.contents), [&](void* entry) {
        Dwarf_Die die = die_at(entry, unit.contents);
        if (dwarf_tag(&die) != DW_TAG_subprogram || dwarf_hasattr(&die, DW_AT_declaration) != 0) return false;
        const char* die_name = dwarf_diename(&die);
        return die_name != nullptr && die_name == name;
    });
}

// Most functions stand at the top of their unit or in a namespace, and most of a unit is the inside of classes.
DebugInfo::Scope* DebugInfo::function_at(Unit& unit, std::uint64_t address) {
    for (const auto where : {Unit::Searched::namespaces, Unit::Searched::everywhere}) {
        if (unit.searched < where) index_functions(unit, where);
        if (Scope** scope = unit.functions.find(address)) return *scope;
    }
    return nullptr;
}

void DebugInfo::index_functions(Unit& unit, Unit::Searched where) {
    if (unit.searched == Unit::Searched::nowhere) unit.contents = dwarf_.contents_of(unit.die);
    unit.searched = where;
    std::vector<Dwarf_Die> pending{unit.contents};
    const auto visit = [&](Dwarf_Die die) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram) add_scope(unit.functions, die);
        const bool enter =
            where == Unit::Searched::everywhere ? tag != DW_TAG_inlined_subroutine : tag == DW_TAG_namespace;
        if (enter && dwarf_haschildren(&die) > 0) pending.push_back(die);
    };
    while (!pending.empty()) {
        Dwarf_Die parent = pending.back();
        pending.pop_back();
        if (parent.addr == unit.contents.addr || dwarf_tag(&parent) == DW_TAG_namespace) {
            // Qualified names need these lists too.
            for (void* place : tree_.children(parent)) visit(die_at(place, parent));
        } else {
            for_each_child(parent, visit);
        }
    }
    unit.functions.sort([](Scope* kept, Scope* removed) {
        // The second search adds every function again, and a function with several ranges is merged for each.
        if (kept->die.addr == removed->die.addr || std::exchange(removed->is_folded, true)) return;
        removed->next_folded = std::exchange(kept->next_folded, removed);
    });
}

void DebugInfo::add_scope(RangeIndex<Scope*>& index, Dwarf_Die die) {
    Scope* scope = nullptr;
    for_each_range(die, [&](Dwarf_Addr start, Dwarf_Addr end) {
        if (scope == nullptr) scope = &scopes_.emplace_back(Scope{die});
        index.add(start, end, scope);
    });
}

void DebugInfo::fill_in(Scope& scope, const char* symbol) {
    if (scope.function != nullptr) return;
    const bool is_inlined = dwarf_tag(&scope.die) == DW_TAG_inlined_subroutine;
    const Dwarf_Die die = is_inlined ? follow(scope.die, DW_AT_abstract_origin).value_or(scope.die) : scope.die;
    const auto [entry, is_new] = functions_.try_emplace(die.addr);
    if (is_new) entry->second = function_of_die(die, symbol, tree_, files_);
    scope.function = &entry->second;
    if (is_inlined) scope.call = files_.of_call(scope.die);

    for (std::vector<Dwarf_Die> blocks{scope.die}; !blocks.empty();) {
        const Dwarf_Die block = blocks.back();
        blocks.pop_back();
        for_each_child(block, [&](Dwarf_Die child) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_inlined_subroutine) add_scope(scope.inlined, child);
            if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
                blocks.push_back(child);
        });
    }
    scope.inlined.sort();
}

}  // namespace wick::symbols
