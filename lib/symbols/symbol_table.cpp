#include "symbols/symbol_table.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "symbols/demangle.hpp"
#include "symbols/fortran_names.hpp"

namespace wick::symbols {
namespace {

constexpr GElf_Versym hidden_version = 0x8000;

bool is_code(const GElf_Sym& symbol) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    // Assembly may give a function a size and no type.
    return symbol.st_shndx != SHN_UNDEF &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && symbol.st_size > 0));
}

}  // namespace

SymbolTable::SymbolTable(std::initializer_list<const ElfFile*> files) {
    for (const ElfFile* file : files) {
        if (file == nullptr) continue;
        const std::vector<Section> sections = file->sections();
        Elf_Data* versions = nullptr;
        for (const Section& section : sections) {
            if (section.header.sh_type == SHT_GNU_versym) versions = elf_getdata(section.handle, nullptr);
        }
        for (const Section& section : sections) {
            if (section.header.sh_type == SHT_SYMTAB) add(*file, section, nullptr);
            if (section.header.sh_type == SHT_DYNSYM) add(*file, section, versions);
        }
    }
    const auto obscurity = [](const Symbol& symbol) {
        const std::string_view name = plain_symbol(symbol.name);
        // `malloc` before `__libc_malloc`, and `memcmp` before the weak `bcmp`.
        return std::tuple(symbol.binding == STB_LOCAL, symbol.outdated, name.find_first_not_of('_'),
                          symbol.binding == STB_WEAK, name.size(), name);
    };
    symbols_.sort([&](Symbol& kept, Symbol removed) {
        if (obscurity(removed) < obscurity(kept)) std::swap(kept, removed);
        // An exported function is in both .symtab and .dynsym.
        if (std::strcmp(kept.name, removed.name) != 0) other_symbols_[removed.address].push_back(removed);
    });
}

void SymbolTable::add(const ElfFile& file, const Section& table, Elf_Data* versions) {
    Elf_Data* data = elf_getdata(table.handle, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
        const int type = GELF_ST_TYPE(symbol.st_info);
        if (!is_code(symbol) && type != STT_FILE && symbol.st_shndx != SHN_UNDEF) continue;
        const char* name = elf_strptr(file.elf(), table.header.sh_link, symbol.st_name);
        if (name == nullptr || *name == '\0') continue;
        const std::string_view text = name;
        has_fortran_code_ |= indicates_fortran(text, type == STT_FILE);
        if (!is_code(symbol)) continue;
        GElf_Versym version = 0;
        gelf_getversym(versions, index, &version);
        const bool is_outdated =
            (version & hidden_version) != 0 || (text.find('@') != text.npos && text.find("@@") == text.npos);
        symbols_.add(symbol.st_value, symbol.st_value + symbol.st_size,
                     {name, symbol.st_value, static_cast<unsigned char>(GELF_ST_BIND(symbol.st_info)), is_outdated,
                      type == STT_FUNC});
    }
}

const char* SymbolTable::find(std::uint64_t address) {
    const Symbol* symbol = find_symbol(address);
    return symbol != nullptr ? symbol->name : nullptr;
}

std::vector<SymbolTable::Symbol> SymbolTable::find_all(std::uint64_t address) {
    const Symbol* best = find_symbol(address);
    if (best == nullptr) return {};
    std::vector<Symbol> symbols{*best};
    if (const auto others = other_symbols_.find(best->address); others != other_symbols_.end()) {
        symbols.insert(symbols.end(), others->second.begin(), others->second.end());
    }
    return symbols;
}

}  // namespace wick::symbols
