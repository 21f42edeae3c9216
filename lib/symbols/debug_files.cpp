#include "symbols/debug_files.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <filesystem>
#include <span>

#include "symbols/owner.hpp"

namespace wick::symbols {
namespace {

namespace fs = std::filesystem;

// `cp` writes over an unloaded plugin in place, which a mapping does not survive.
constexpr std::size_t plugin_copy_limit = 2 << 20;

template <class Accept>
std::unique_ptr<ElfFile> first_of(const std::vector<std::string>& paths, Accept accept, std::size_t copy_limit = 0) {
    for (const std::string& path : paths) {
        auto file = ElfFile::open(Mapping::of_file(path, copy_limit), path);
        if (file && accept(*file)) return file;
    }
    return nullptr;
}

std::span<const unsigned char> as_unsigned(std::string_view bytes) {
    return {reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()};
}

std::string path_by_id(const ModuleSource& source, std::string_view build_id) {
    const auto id = as_unsigned(build_id);
    return fmt::format("{}/.build-id/{:02x}/{:02x}.debug", source.debug_folder, id[0], fmt::join(id.subspan(1), ""));
}

// The folder of the file that `path` leads to.
fs::path real_folder(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return (error ? path : real).parent_path();
}

}  // namespace

std::unique_ptr<ElfFile> find_own_file(const ModuleSource& source) {
    if (source.path == "[vdso]") return open_vdso();
    std::vector<std::string> paths{source.path};
    paths.insert(paths.end(), source.other_paths.begin(), source.other_paths.end());
    const auto same_build = [&](const ElfFile& file) {
        // Stripping changes the first bytes, but not the build.
        return file.bytes().starts_with(source.head) ||
               (!file.build_id().empty() && file.build_id() == build_id_in(source.head));
    };
    const bool may_be_plugin = !source.is_program && module_owner(source.path, false) == model::Owner::user;
    return first_of(paths, same_build, may_be_plugin ? plugin_copy_limit : 0);
}

std::unique_ptr<ElfFile> find_debug_file(const ModuleSource& source, const ElfFile* own) {
    const std::string id = own != nullptr ? std::string(own->build_id()) : build_id_in(source.head);
    std::vector<std::string> paths;
    if (!id.empty()) paths.push_back(path_by_id(source, id));

    GElf_Word checksum = 0;
    if (const char* link = own != nullptr ? dwelf_elf_gnu_debuglink(own->elf(), &checksum) : nullptr) {
        for (const fs::path& folder : {fs::path(source.path).parent_path(), real_folder(source.path)}) {
            paths.push_back(folder / link);
            paths.push_back(folder / ".debug" / link);
            paths.push_back(source.debug_folder / folder.relative_path() / link);
        }
    }
    return first_of(paths, [&](const ElfFile& file) {
        if (!file.has_dwarf() && (!file.has_symtab() || (own != nullptr && own->has_symtab()))) return false;
        if (!id.empty()) return file.build_id() == id;
        return crc32_z(0, as_unsigned(file.bytes()).data(), file.bytes().size()) == checksum;
    });
}

std::unique_ptr<ElfFile> find_shared_file(const ModuleSource& source, const ElfFile& user, const char* name,
                                          std::string_view build_id) {
    return first_of({path_by_id(source, build_id), real_folder(user.path()) / name},
                    [&](const ElfFile& file) { return file.build_id() == build_id; });
}

}  // namespace wick::symbols
