// The stubs through which a module calls functions of other modules. They have no symbols of their own.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "symbols/elf_file.hpp"
#include "symbols/range_index.hpp"
#include "symbols/symbol_table.hpp"

namespace wick::symbols {

class Plt {
public:
    // The file may be null. Both must outlive this.
    Plt(const ElfFile* file, SymbolTable& symbols);

    // The symbol that the stub at `address` jumps to, or null.
    const char* target(std::uint64_t address);

private:
    RangeIndex<const char*> read_slots();

    const ElfFile* file_;
    SymbolTable& symbols_;
    std::vector<Section> stubs_;
    std::optional<RangeIndex<const char*>> slots_;  // What each slot of the global offset table is to hold.
};

}  // namespace wick::symbols
