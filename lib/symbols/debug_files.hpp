// Finds a module's own file and its separate debug files on this machine, and refuses those of another build.
#pragma once

#include <memory>

#include "symbols/elf_file.hpp"
#include "symbols/module.hpp"

namespace wick::symbols {

// Each returns null if there is none.

std::unique_ptr<ElfFile> find_own_file(const ModuleSource& source);

// By build id, then by the .gnu_debuglink of `own`, which may be null.
std::unique_ptr<ElfFile> find_debug_file(const ModuleSource& source, const ElfFile* own);

// The file into which dwz moved what `user` shares with other modules.
std::unique_ptr<ElfFile> find_shared_file(const ModuleSource& source, const ElfFile& user, const char* name,
                                          std::string_view build_id);

}  // namespace wick::symbols
