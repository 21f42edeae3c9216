#include "capture/modules.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstddef>

namespace wick::capture {
namespace {

constexpr std::size_t longest_probe = 64;

ModuleRecord* records = nullptr;
std::array<Mapping, 8> permanent;
std::size_t permanent_count = 0;
std::atomic<unsigned> records_filled;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ (hash >> 29);
}

// Gives `use` each character of the text at `address`, up to the longest name that a record holds.
template <class Use>
void read_name(std::uint64_t address, Memory& memory, Use use) {
    std::uint64_t word = 0;
    for (std::size_t index = 0; index + 1 < sizeof ModuleRecord::name; ++index) {
        const std::uint64_t skew = (address + index) % 8;
        if ((index == 0 || skew == 0) && !memory.read(address + index - skew, word)) return;
        const auto character = static_cast<char>(word >> (8 * skew));
        if (character == 0) return;
        use(index, character);
    }
}

ModuleId identify(std::uint64_t start, std::uint64_t name, Memory& memory) {
    std::uint64_t identity = 0, word = 0;
    for (std::size_t index = 0; index < ModuleRecord::words; ++index) {
        if (!memory.read(start + 8 * index, word)) return no_module;
        identity = mixed(identity, word);
    }
    // Two builds with no build id can start with the same bytes.
    read_name(name, memory, [&](std::size_t, char character) { identity = identity * 131 + character; });
    identity = mixed(identity, 0) | (1ULL << 63);

    for (std::size_t probe = 0; probe < longest_probe; ++probe) {
        const auto module = static_cast<ModuleId>(1 + (identity + probe) % (module_limit - 1));
        ModuleRecord& record = records[module];
        std::uint64_t found = record.identity.load(std::memory_order_relaxed);
        if (found == 0 && record.identity.compare_exchange_strong(found, identity)) {
            record.first_start = start;
            for (std::size_t index = 0; index < ModuleRecord::words; ++index) {
                memory.read(start + 8 * index, record.head[index]);
            }
            read_name(name, memory, [&](std::size_t index, char character) { record.name[index] = character; });
            record.ready.store(true, std::memory_order_release);
            ++records_filled;
            return module;
        }
        if (found == identity) return module;
    }
    return no_module;
}

}  // namespace

bool prepare_modules() {
    records = static_cast<ModuleRecord*>(map_pages(module_limit * sizeof(ModuleRecord)));
    return records != nullptr;
}

void add_permanent_module(Mapping mapping, std::uint64_t name) {
    Memory memory;
    mapping.module = identify(mapping.start, name, memory);
    if (permanent_count < permanent.size()) permanent[permanent_count++] = mapping;
}

Mapping find_mapping(std::uint64_t address, Memory& memory) {
    for (std::size_t index = 0; index < permanent_count; ++index) {
        if (permanent[index].holds(address)) return permanent[index];
    }
    dl_find_object found;
    if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return {};

    Mapping mapping{.start = reinterpret_cast<std::uint64_t>(found.dlfo_map_start),
                    .end = reinterpret_cast<std::uint64_t>(found.dlfo_map_end),
                    .unwind_table = reinterpret_cast<std::uint64_t>(found.dlfo_eh_frame)};
    // A wild address can lie in a library that another thread is unloading.
    const auto entry = reinterpret_cast<std::uint64_t>(found.dlfo_link_map);
    std::uint64_t name = 0;
    if (!memory.read(entry + offsetof(link_map, l_addr), mapping.bias)) return {};
    if (!memory.read(entry + offsetof(link_map, l_name), name)) return {};
    mapping.module = identify(mapping.start, name, memory);
    return mapping;
}

unsigned module_count() { return records_filled.load(std::memory_order_relaxed); }

const ModuleRecord* module_record(ModuleId module) {
    return records[module].ready.load(std::memory_order_acquire) ? &records[module] : nullptr;
}

}  // namespace wick::capture
