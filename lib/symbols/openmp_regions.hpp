// Clang outlines OpenMP tasks, and before version 17 parallel regions too, into functions such as `.omp_task_entry.`.
// Neither the symbol nor DWARF names the function that contains the region, but that function's code refers to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "symbols/elf_file.hpp"
#include "symbols/symbol_table.hpp"

namespace wick::symbols {

inline bool is_anonymous_region(std::string_view symbol) { return symbol.starts_with(".omp"); }

class OpenMpRegions {
public:
    // `file` may be null. Both arguments must outlive this.
    OpenMpRegions(const ElfFile* file, SymbolTable& symbols) : file_(file), symbols_(symbols) {}

    // If `address` is in an anonymous region, returns the address of the instruction that launches it. For nested
    // regions, that is the launch of the outermost one.
    std::optional<std::uint64_t> find_launch_address(std::uint64_t address);

private:
    void scan_code();

    const ElfFile* file_;
    SymbolTable& symbols_;
    bool is_scanned_ = false;
    std::unordered_map<std::uint64_t, std::uint64_t> launch_addresses_;  // By the region's start. 0 if none is found.
};

}  // namespace wick::symbols
