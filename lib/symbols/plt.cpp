#include "symbols/plt.hpp"

#include <cstring>

namespace wick::symbols {
namespace {

// Each linker lays out its stubs in its own way, but on x86-64 all of them hold a `jmp *slot(%rip)`.
constexpr std::string_view jump_opcode = "\xff\x25";
constexpr std::size_t jump_size = jump_opcode.size() + sizeof(std::int32_t);

// A stub that only jumps is padded to 8 bytes, and any other to 16. Not every linker records which.
std::size_t stub_size(std::string_view code) {
    return code.starts_with(jump_opcode) && code.size() >= 8 && code.substr(jump_size, 2) == "\x66\x90" ? 8 : 16;
}

}  // namespace

Plt::Plt(const ElfFile* file, SymbolTable& symbols) : file_(file), symbols_(symbols) {
    GElf_Ehdr header;
    if (file == nullptr || gelf_getehdr(file->elf(), &header) == nullptr || header.e_machine != EM_X86_64) return;
    for (const Section& section : file->sections()) {
        if (section.name.starts_with(".plt") || section.name == ".iplt") stubs_.push_back(section);
    }
}

RangeIndex<const char*> Plt::read_slots() {
    RangeIndex<const char*> slots;
    for (const Section& section : file_->sections()) {
        if (section.header.sh_type != SHT_RELA) continue;
        Elf_Scn* table = elf_getscn(file_->elf(), section.header.sh_link);
        GElf_Shdr table_header{};
        gelf_getshdr(table, &table_header);
        Elf_Data* symbols = elf_getdata(table, nullptr);
        Elf_Data* relocations = elf_getdata(section.handle, nullptr);

        GElf_Rela relocation;
        for (int index = 0; gelf_getrela(relocations, index, &relocation) != nullptr; ++index) {
            const auto type = GELF_R_TYPE(relocation.r_info);
            const char* name = nullptr;
            GElf_Sym symbol;
            if (type == R_X86_64_IRELATIVE) {
                // The function that picks an implementation bears the public name.
                name = symbols_.find(relocation.r_addend);
            } else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
                       gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol) != nullptr) {
                name = elf_strptr(file_->elf(), table_header.sh_link, symbol.st_name);
            }
            if (name != nullptr && *name != '\0') slots.add(relocation.r_offset, relocation.r_offset + 1, name);
        }
    }
    slots.sort();
    return slots;
}

const char* Plt::target(std::uint64_t address) {
    for (const Section& section : stubs_) {
        const std::uint64_t offset = address - section.header.sh_addr;
        const std::string_view code = get_contents(section);
        if (offset >= code.size()) continue;
        if (!slots_) slots_ = read_slots();

        const std::size_t size = stub_size(code);
        const std::size_t start = offset - offset % size;
        const std::string_view stub = code.substr(start, size);
        for (std::size_t at = 0; at + jump_size <= stub.size(); ++at) {
            if (!stub.substr(at).starts_with(jump_opcode)) continue;
            std::int32_t distance = 0;
            std::memcpy(&distance, &stub[at + jump_opcode.size()], sizeof distance);
            const std::uint64_t next_instruction = section.header.sh_addr + start + at + jump_size;
            if (const char** name = slots_->find(next_instruction + distance)) return *name;
        }
    }
    return nullptr;
}

}  // namespace wick::symbols
