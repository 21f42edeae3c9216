// Source files and lines, from the line tables of DWARF.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "symbols/dwarf_file.hpp"

namespace wick::symbols {

struct Position {
    std::string_view file;  // Empty if unknown. Absolute where the build recorded its folder.
    std::uint32_t line = 0;
};

// The paths live as long as this does.
class SourceFiles {
public:
    explicit SourceFiles(DwarfFile& dwarf) : dwarf_(dwarf) {}

    // Of the instruction at `address` in `unit`.
    Position of_code(const Dwarf_Die& unit, std::uint64_t address);
    // Where a function or a class is defined.
    Position of_definition(Dwarf_Die die);
    // Where an inlined function is called.
    Position of_call(Dwarf_Die die);

private:
    // It holds from its address to the next row's.
    struct Row {
        std::uint64_t address;
        std::uint32_t file;
        std::uint32_t line;
    };
    // Several times smaller than libdw's.
    struct Table {
        std::string folder;
        std::vector<std::string> names;
        std::vector<std::string_view> paths;  // Each is made from its name when it is first wanted.
        std::vector<Row> rows;
    };

    Table& table_of(Dwarf_CU* cu);
    Table read_table(Dwarf_Die unit);
    Position from_attributes(Dwarf_Attribute* file, Dwarf_Attribute* line);
    Position position(Table& table, std::size_t file, std::uint32_t line);

    DwarfFile& dwarf_;
    std::map<std::pair<const Dwarf*, Dwarf_Word>, Table> tables_;  // By their place, since units may share one.
    std::unordered_map<const Dwarf_CU*, Table*> table_of_unit_;
    std::unordered_set<std::string> paths_;
    std::size_t borrowed_rows_ = 0;
};

}  // namespace wick::symbols
