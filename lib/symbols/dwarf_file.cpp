#include "symbols/dwarf_file.hpp"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include <algorithm>
#include <new>

#include "symbols/debug_files.hpp"

namespace wick::symbols {
namespace {

// libdw inflates every compressed section that it knows, so those that give no names are hidden from it.
void hide_unused_sections(const ElfFile& file) {
    for (Section& section : file.sections()) {
        for (const std::string_view unused : {"debug_loc", "debug_mac", "debug_frame", "debug_pub", "debug_aranges"}) {
            if (section.name.find(unused) == std::string_view::npos) continue;
            section.header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section.handle, &section.header);
        }
    }
}

// libdw's own handler ends the process.
__attribute__((noreturn)) void out_of_memory() { throw std::bad_alloc(); }

}  // namespace

DwarfFile::DwarfFile(const ElfFile& file, const ModuleSource& source) : file_(file) {
    lasting_ = open(file);
    if (lasting_ && !attach_shared_file(source)) lasting_.reset();
}

DwarfFile::Reader DwarfFile::open(const ElfFile& file) const {
    const std::lock_guard lock(file.mutex());
    hide_unused_sections(file);
    Reader reader(dwarf_begin_elf(file.elf(), DWARF_C_READ, nullptr), dwarf_end);
    if (reader) dwarf_new_oom_handler(reader.get(), out_of_memory);
    if (reader && shared_) dwarf_setalt(reader.get(), shared_.get());
    return reader;
}

// Left to itself, libdw would open the file with no check of its build, and keep the descriptor.
bool DwarfFile::attach_shared_file(const ModuleSource& source) {
    const char* name = nullptr;
    const void* id = nullptr;
    const ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(lasting_.get(), &name, &id);
    if (id_size <= 0) return id_size == 0 && name == nullptr;
    shared_file_ = find_shared_file(source, file_, name, std::string_view(static_cast<const char*>(id), id_size));
    if (shared_file_) shared_ = open(*shared_file_);
    if (shared_) dwarf_setalt(lasting_.get(), shared_.get());
    return shared_ != nullptr;
}

std::vector<Dwarf_Die> DwarfFile::units() const {
    std::vector<Dwarf_Die> all;
    Dwarf_Die die;
    for (Dwarf_CU* cu = nullptr; dwarf_get_units(lasting_.get(), cu, &cu, nullptr, nullptr, &die, nullptr) == 0;) {
        if (die.addr != nullptr) all.push_back(die);
    }
    return all;
}

Dwarf_Die DwarfFile::contents_of(Dwarf_Die unit) {
    std::uint8_t type = 0;
    Dwarf_Die split{};
    // libdw maps the .dwo file here, checks its id and closes it.
    dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
    if (type != DW_UT_skeleton || split.addr == nullptr) return unit;
    std::size_t size = 0;
    const char* bytes = elf_rawfile(dwarf_getelf(dwarf_cu_getdwarf(split.cu)), &size);
    split_files_.emplace_back(std::string_view(bytes, size));
    return split;
}

Dwarf_Die DwarfFile::borrow(Dwarf_Die unit) {
    // The offset of a type unit may be into another section.
    if (dwarf_cu_getdwarf(unit.cu) != lasting_.get() || dwarf_tag(&unit) == DW_TAG_type_unit) return unit;
    if (!borrowed_) borrowed_ = open(file_);
    Dwarf_Die same;
    return dwarf_offdie(borrowed_.get(), dwarf_dieoffset(&unit), &same) != nullptr ? same : unit;
}

void DwarfFile::trim() {
    if (!borrowed_) return;
    borrowed_.reset();
    const std::lock_guard lock(file_.mutex());
    for (const Section& section : file_.sections()) {
        if (section.name == ".debug_info" || section.name == ".debug_line" || section.name == ".debug_rnglists")
            file_.page_out(section);
    }
}

bool DwarfFile::intact() const {
    return (!shared_file_ || shared_file_->intact()) && std::ranges::all_of(split_files_, &Seal::intact);
}

}  // namespace wick::symbols
