// An ELF file in memory, as libelf reads it.
#pragma once

#include <gelf.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/mapping.hpp"

namespace wick::symbols {

struct Section {
    Elf_Scn* handle = nullptr;
    GElf_Shdr header{};
    std::string_view name;
};

// Returns the bytes of `section` as they are in the file, or an empty view if it cannot be read.
std::string_view get_contents(const Section& section);

class ElfFile {
public:
    // Null unless the bytes are ELF.
    static std::unique_ptr<ElfFile> open(Mapping mapping, std::string path = {});

    [[nodiscard]] Elf* elf() const { return elf_.get(); }
    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::string_view bytes() const { return mapping_.text(); }
    // Nothing else may be called once this is false.
    [[nodiscard]] bool intact() const { return seal_.intact(); }

    [[nodiscard]] std::string_view build_id() const;
    // Those that have bytes in this file.
    [[nodiscard]] std::vector<Section> sections() const;
    [[nodiscard]] bool has_symtab() const;
    [[nodiscard]] bool has_dwarf() const;
    [[nodiscard]] bool has_compressed_dwarf() const;

    void page_out(const Section& section) const;

    // libelf fills its caches as it goes, so threads that share a file take this to call it.
    [[nodiscard]] std::mutex& mutex() const { return mutex_; }

private:
    ElfFile(Mapping mapping, std::string path);

    mutable std::mutex mutex_;
    std::string path_;
    Mapping mapping_;
    Seal seal_;
    std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

// The build id in a module's first bytes, or nothing.
std::string build_id_in(std::string_view head);

// A copy of the library that the kernel maps into every process.
std::unique_ptr<ElfFile> open_vdso();

}  // namespace wick::symbols
