// A file's DWARF, as libdw reads it, together with the other files that it refers to.
#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <vector>

#include "symbols/elf_file.hpp"
#include "symbols/module.hpp"

namespace wick::symbols {

class DwarfFile {
public:
    // `file` must outlive this.
    DwarfFile(const ElfFile& file, const ModuleSource& source);

    // The entries at the top of its units. None if the DWARF cannot be read.
    [[nodiscard]] std::vector<Dwarf_Die> units() const;

    // For a unit built with -gsplit-dwarf, the one in its .dwo file. Otherwise `unit` itself.
    Dwarf_Die contents_of(Dwarf_Die unit);

    // The same unit, in a reader that lasts until `trim`. libdw frees what it decodes only together with its reader.
    Dwarf_Die borrow(Dwarf_Die unit);
    // Gives back the memory that reading new units took.
    void trim();

    // Whether the other files can still be read.
    [[nodiscard]] bool intact() const;

private:
    using Reader = std::unique_ptr<Dwarf, int (*)(Dwarf*)>;

    [[nodiscard]] Reader open(const ElfFile& file) const;
    bool attach_shared_file(const ModuleSource& source);

    const ElfFile& file_;
    std::unique_ptr<ElfFile> shared_file_;
    std::vector<Seal> split_files_;
    Reader shared_{nullptr, dwarf_end};
    Reader lasting_{nullptr, dwarf_end};
    Reader borrowed_{nullptr, dwarf_end};
};

}  // namespace wick::symbols
