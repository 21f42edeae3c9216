#include "sampler/private_libunwind.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include <wick/error.hpp>

#include "capture/libunwind.hpp"
#include "capture/memory.hpp"

// libunwind's function names are macros that add a prefix for the architecture.
#define WICK_EXPANDED_NAME(function) __STRING(function)

namespace wick::sampler {
namespace {

constinit std::array<char, 512> load_error{};

// The signal mask: its callers have blocked every signal already, and libc would unblock the two that it reserves.
// The pipe: it only serves the local address space, which wick does not use.
constexpr std::array<std::string_view, 4> disabled_imports{"sigprocmask", "pthread_sigmask", "pipe", "pipe2"};

int return_zero() { return 0; }

std::uint64_t get_dynamic_value(const link_map& library, Elf64_Sxword tag) {
    const Elf64_Dyn* entry = library.l_ld;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL) ++entry;
    return entry->d_un.d_val;
}

// Points the GOT entries of `disabled_imports` at `return_zero`. Returns false, with `errno` set, if one is read-only.
bool disable_imports(const link_map& library, Elf64_Sxword table_tag, Elf64_Sxword size_tag) {
    const auto* symbols = reinterpret_cast<const Elf64_Sym*>(get_dynamic_value(library, DT_SYMTAB));
    const auto* names = reinterpret_cast<const char*>(get_dynamic_value(library, DT_STRTAB));
    const std::span relocations(reinterpret_cast<const Elf64_Rela*>(get_dynamic_value(library, table_tag)),
                                get_dynamic_value(library, size_tag) / sizeof(Elf64_Rela));
    for (const Elf64_Rela& relocation : relocations) {
        const std::string_view name = names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
        if (std::ranges::find(disabled_imports, name) == disabled_imports.end()) continue;
        const std::uint64_t address = library.l_addr + relocation.r_offset;
        auto* page = reinterpret_cast<void*>(address & ~(capture::page_size - 1));
        if (mprotect(page, capture::page_size, PROT_READ | PROT_WRITE) != 0) return false;
        *reinterpret_cast<int (**)()>(address) = return_zero;
    }
    return true;
}

template <class Function>
bool find_function(void* handle, const char* name, Function*& function) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    return function != nullptr;
}

bool try_load_libunwind() {
    capture::Libunwind& functions = capture::libunwind;
    decltype(&unw_create_addr_space) create_address_space = nullptr;
    decltype(&unw_get_accessors) get_accessors = nullptr;
    link_map* library = nullptr;
    // Bound now, since lazy binding is unsafe in a handler.
    void* handle = dlmopen(LM_ID_NEWLM, WICK_LIBUNWIND_SONAME, RTLD_NOW);
    const bool is_loaded =
        handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&library)) == 0 &&
        find_function(handle, WICK_EXPANDED_NAME(unw_create_addr_space), create_address_space) &&
        find_function(handle, WICK_EXPANDED_NAME(unw_get_accessors), get_accessors) &&
        find_function(handle, WICK_EXPANDED_NAME(unw_init_remote), functions.init_remote) &&
        find_function(handle, WICK_EXPANDED_NAME(unw_reg_states_iterate), functions.reg_states_iterate) &&
        find_function(handle, WICK_EXPANDED_NAME(unw_apply_reg_state), functions.apply_reg_state) &&
        find_function(handle, WICK_EXPANDED_NAME(unw_get_reg), functions.get_reg) &&
        find_function(handle, WICK_EXPANDED_NAME(unw_is_signal_frame), functions.is_signal_frame) &&
        find_function(handle, WICK_EXPANDED_NAME(UNW_OBJ(dwarf_search_unwind_table)), functions.search_unwind_table) &&
        // A library that was built with -fno-plt has its imports in the second table.
        disable_imports(*library, DT_JMPREL, DT_PLTRELSZ) && disable_imports(*library, DT_RELA, DT_RELASZ);
    if (is_loaded) functions.address_space = create_address_space(&capture::unwind_accessors, 0);
    if (functions.address_space == nullptr) return false;
    // This call initializes the library, which would otherwise happen in the first handler.
    get_accessors(functions.address_space);
    return true;
}

}  // namespace

void load_private_libunwind() {
    if (try_load_libunwind()) return;
    const char* message = dlerror();
    std::snprintf(load_error.data(), load_error.size(), "%s", message != nullptr ? message : std::strerror(errno));
}

void check_libunwind_is_loaded() {
    if (capture::libunwind.address_space != nullptr) return;
    throw Error(std::string("cannot start profiling: libunwind could not be loaded: ") + load_error.data());
}

}  // namespace wick::sampler
