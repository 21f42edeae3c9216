// From glibc 2.41, `read`, `write`, `poll` and the other cancellation points enter the kernel in `__syscall_cancel`
// and its callees. A stripped C library has no symbols for them, so they are identified as the callees of `read`.
#pragma once

#include "symbols/elf_file.hpp"
#include "symbols/range_index.hpp"
#include "symbols/symbol_table.hpp"

namespace wick::symbols {

// Returns the address ranges of the unexported functions that `read` calls, directly or indirectly. `file` is the C
// library. Each range's value is its start.
RangeIndex<std::uint64_t> find_syscall_wrappers(const ElfFile& file, SymbolTable& symbols);

}  // namespace wick::symbols
