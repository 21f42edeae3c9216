// The functions of .symtab and .dynsym, by address.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <unordered_map>
#include <vector>

#include "symbols/elf_file.hpp"
#include "symbols/range_index.hpp"

namespace wick::symbols {

class SymbolTable {
public:
    struct Symbol {
        const char* name;
        std::uint64_t address;
        unsigned char binding;
        bool outdated;           // A version that is kept for old programs alone, such as `cfree`.
        bool is_plain_function;  // Neither an indirect function nor an untyped assembly label.
    };

    // The files may be null, and must outlive the table.
    explicit SymbolTable(std::initializer_list<const ElfFile*> files);

    // The best known of the symbols whose size covers `address`, or null.
    const Symbol* find_symbol(std::uint64_t address) { return symbols_.find(address); }
    // The name of that symbol, or null.
    const char* find(std::uint64_t address);
    // That symbol, followed by the other names of its code.
    std::vector<Symbol> find_all(std::uint64_t address);

    // Calls `visit` with the best known symbol of each address range.
    template <class Visit>
    void for_each(Visit visit) const {
        symbols_.for_each(visit);
    }

    [[nodiscard]] bool has_fortran_code() const { return has_fortran_code_; }

private:
    void add(const ElfFile& file, const Section& table, Elf_Data* versions);

    RangeIndex<Symbol> symbols_;
    std::unordered_map<std::uint64_t, std::vector<Symbol>> other_symbols_;  // By address.
    bool has_fortran_code_ = false;
};

}  // namespace wick::symbols
