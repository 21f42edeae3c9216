#include "symbols/source_files.hpp"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>
#include <limits>

namespace wick::symbols {
namespace {

// About 10 MiB in libdw's form.
constexpr std::size_t most_borrowed_rows = 200'000;
constexpr std::uint32_t no_file = std::numeric_limits<std::uint32_t>::max();

std::string whole_path(const std::string& folder, const std::string& name) {
    if (name.empty() || name == "???" || name.ends_with("<built-in>")) return {};
    // A relative folder, as -ffile-prefix-map leaves it, is already in some names.
    return (std::filesystem::path(name.starts_with(folder + '/') ? "" : folder) / name).lexically_normal();
}

Dwarf_Die top_of(Dwarf_CU* cu) {
    Dwarf_Die unit{};
    dwarf_cu_die(cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    return unit;
}

}  // namespace

Position SourceFiles::of_code(const Dwarf_Die& unit, std::uint64_t address) {
    Table& table = table_of(unit.cu);
    const auto next = std::ranges::upper_bound(table.rows, address, {}, &Row::address);
    return next == table.rows.begin() ? Position{} : position(table, next[-1].file, next[-1].line);
}

// Not by dwarf_decl_file, which in elfutils 0.188 rejects file 0: Clang's main file in DWARF 5.
Position SourceFiles::of_definition(Dwarf_Die die) {
    Dwarf_Attribute file;
    Dwarf_Attribute line;
    return from_attributes(dwarf_attr_integrate(&die, DW_AT_decl_file, &file),
                           dwarf_attr_integrate(&die, DW_AT_decl_line, &line));
}

Position SourceFiles::of_call(Dwarf_Die die) {
    Dwarf_Attribute file;
    Dwarf_Attribute line;
    return from_attributes(dwarf_attr(&die, DW_AT_call_file, &file), dwarf_attr(&die, DW_AT_call_line, &line));
}

Position SourceFiles::from_attributes(Dwarf_Attribute* file, Dwarf_Attribute* line) {
    Dwarf_Word index = 0;
    Dwarf_Word number = 0;
    if (dwarf_formudata(file, &index) != 0) return {};
    dwarf_formudata(line, &number);
    // The index is into the table of the attribute's unit, which after LTO or dwz is not the entry's.
    return position(table_of(file->cu), index, static_cast<std::uint32_t>(number));
}

Position SourceFiles::position(Table& table, std::size_t file, std::uint32_t line) {
    if (file >= table.paths.size()) return {};
    std::string_view& path = table.paths[file];
    if (path.data() == nullptr) path = *paths_.insert(whole_path(table.folder, table.names[file])).first;
    return path.empty() ? Position{} : Position{path, line};
}

SourceFiles::Table& SourceFiles::table_of(Dwarf_CU* cu) {
    Table*& table = table_of_unit_[cu];
    if (table != nullptr) return *table;

    Dwarf_Die unit = top_of(cu);
    Dwarf_Attribute attribute;
    Dwarf_Word offset = 0;
    // For a split unit, this finds its skeleton's attribute.
    if (dwarf_formudata(dwarf_attr_integrate(&unit, DW_AT_stmt_list, &attribute), &offset) != 0) {
        return *(table = &tables_[{}]);
    }
    const auto [entry, is_new] = tables_.try_emplace({dwarf_cu_getdwarf(attribute.cu), offset});
    if (is_new) entry->second = read_table(dwarf_.borrow(top_of(attribute.cu)));
    if (borrowed_rows_ > most_borrowed_rows) {
        dwarf_.trim();
        borrowed_rows_ = 0;
    }
    return *(table = &entry->second);
}

SourceFiles::Table SourceFiles::read_table(Dwarf_Die unit) {
    Table table;
    Dwarf_Files* files = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrcfiles(&unit, &files, &count) != 0) return table;
    Dwarf_Attribute attribute;
    if (const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute))) table.folder = folder;
    for (std::size_t index = 0; index < count; ++index) {
        const char* name = dwarf_filesrc(files, index, nullptr, nullptr);
        table.names.emplace_back(name != nullptr ? name : "");
    }
    table.paths.resize(count);

    Dwarf_Lines* lines = nullptr;
    if (dwarf_getsrclines(&unit, &lines, &count) != 0) return table;
    borrowed_rows_ += count;
    for (std::size_t index = 0; index < count; ++index) {
        Dwarf_Line* line = dwarf_onesrcline(lines, index);
        Row row{0, no_file, 0};
        bool is_end = false;
        std::size_t file = 0;
        int number = 0;
        dwarf_lineaddr(line, &row.address);
        dwarf_lineendsequence(line, &is_end);
        if (!is_end && dwarf_line_file(line, &files, &file) == 0 && dwarf_lineno(line, &number) == 0) {
            row.file = static_cast<std::uint32_t>(file);
            row.line = static_cast<std::uint32_t>(number);
        }
        // Of the rows at one address, the last describes the instruction.
        std::vector<Row>& rows = table.rows;
        if (!rows.empty() && rows.back().address == row.address) rows.pop_back();
        if (rows.empty() || rows.back().file != row.file || rows.back().line != row.line) rows.push_back(row);
    }
    table.rows.shrink_to_fit();
    return table;
}

}  // namespace wick::symbols
