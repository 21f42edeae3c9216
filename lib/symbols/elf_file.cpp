#include "symbols/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <utility>

namespace wick::symbols {
namespace {

bool is_debug_info(const Section& section) { return section.name == ".debug_info" || section.name == ".zdebug_info"; }

}  // namespace

std::string_view get_contents(const Section& section) {
    const Elf_Data* data = elf_rawdata(section.handle, nullptr);
    if (data == nullptr || data->d_buf == nullptr) return {};
    return {static_cast<const char*>(data->d_buf), data->d_size};
}

ElfFile::ElfFile(Mapping mapping, std::string path)
    : path_(std::move(path)),
      mapping_(std::move(mapping)),
      seal_(mapping_.text()),
      elf_(elf_memory(mapping_.bytes().data(), mapping_.bytes().size()), elf_end) {}

std::unique_ptr<ElfFile> ElfFile::open(Mapping mapping, std::string path) {
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    if (!mapping.text().starts_with(ELFMAG)) return nullptr;
    std::unique_ptr<ElfFile> file(new ElfFile(std::move(mapping), std::move(path)));
    return elf_kind(file->elf()) == ELF_K_ELF ? std::move(file) : nullptr;
}

std::string_view ElfFile::build_id() const {
    const void* id = nullptr;
    const ssize_t size = dwelf_elf_gnu_build_id(elf(), &id);
    return size > 0 ? std::string_view(static_cast<const char*>(id), size) : std::string_view();
}

std::vector<Section> ElfFile::sections() const {
    std::vector<Section> all;
    std::size_t names = 0;
    if (elf_getshdrstrndx(elf(), &names) != 0) return all;
    for (Section section; (section.handle = elf_nextscn(elf(), section.handle)) != nullptr;) {
        if (gelf_getshdr(section.handle, &section.header) == nullptr || section.header.sh_type == SHT_NOBITS) continue;
        const char* name = elf_strptr(elf(), names, section.header.sh_name);
        section.name = name != nullptr ? name : "";
        all.push_back(section);
    }
    return all;
}

bool ElfFile::has_symtab() const {
    return std::ranges::any_of(sections(), [](const Section& section) { return section.header.sh_type == SHT_SYMTAB; });
}

bool ElfFile::has_dwarf() const { return std::ranges::any_of(sections(), is_debug_info); }

bool ElfFile::has_compressed_dwarf() const {
    return std::ranges::any_of(sections(), [](const Section& section) {
        return is_debug_info(section) && ((section.header.sh_flags & SHF_COMPRESSED) != 0 || section.name[1] == 'z');
    });
}

void ElfFile::page_out(const Section& section) const {
    // Once a section is inflated, its header gives a size that it does not have in the file.
    const Elf_Data* data = elf_rawdata(section.handle, nullptr);
    const auto start = reinterpret_cast<std::uintptr_t>(bytes().data());
    if (data != nullptr) mapping_.page_out(reinterpret_cast<std::uintptr_t>(data->d_buf) - start, data->d_size);
}

std::string build_id_in(std::string_view head) {
    // With the section headers out of reach, libelf goes by the program headers.
    const auto file = ElfFile::open(Mapping::copy_of(head));
    return file ? std::string(file->build_id()) : std::string();
}

std::unique_ptr<ElfFile> open_vdso() {
    const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
    if (header == nullptr) return nullptr;
    // The kernel maps the whole file, which ends with its section headers.
    const std::size_t size = header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize;
    return ElfFile::open(Mapping::copy_of({reinterpret_cast<const char*>(header), size}));
}

}  // namespace wick::symbols
