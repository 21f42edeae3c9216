#include "os/tls_table.hpp"

#include <dlfcn.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace wick::os {
namespace {

// These follow `struct rtld_global` in glibc's ldsodefs.h. No public call tells whether a load is complete.
struct Library {
    std::size_t generation;
    const void* link_map;
};

struct Block {
    std::size_t size;
    const Block* next;

    [[nodiscard]] std::span<const Library> libraries() const {
        return {reinterpret_cast<const Library*>(this + 1), size};
    }
};

struct Table {
    std::size_t highest_index;
    const Block* first;
    std::array<std::size_t, 4> unread;
    std::size_t generation;
};

const Table* table = nullptr;

}  // namespace

void find_tls_table() {
    // For debuggers, glibc exports a field's width, count and offset.
    const auto* field =
        static_cast<const std::uint32_t*>(dlsym(RTLD_DEFAULT, "_thread_db_rtld_global__dl_tls_dtv_slotinfo_list"));
    const auto* loader = static_cast<const char*>(dlsym(RTLD_DEFAULT, "_rtld_global"));
    if (field != nullptr && loader != nullptr) {
        table = reinterpret_cast<const Table*>(loader + field[2] - offsetof(Table, first));
    }
}

bool tls_table_is_torn() {
    if (table == nullptr) return false;
    std::size_t size = 0;
    for (const Block* block = table->first; block != nullptr; block = block->next) {
        for (const Library& library : block->libraries()) {
            if (library.link_map != nullptr && library.generation == table->generation + 1) return true;
        }
        size += block->size;
    }
    // A library gets its index as it is mapped, and the table grows only once it is relocated.
    return table->highest_index >= size;
}

}  // namespace wick::os
