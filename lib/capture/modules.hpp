// Which executable or library an address lies in. A module keeps its number after it is unloaded, and another that
// takes its address gets a number of its own, so nothing that is keyed by module ever goes stale.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "capture/memory.hpp"

namespace wick::capture {

using ModuleId = std::uint16_t;
constexpr ModuleId no_module = 0;
constexpr std::size_t module_limit = 4096;

// A module and an ELF virtual address in it. Code outside all modules is 0.
using Place = std::uint64_t;
constexpr Place place_in(ModuleId module, std::uint64_t address) { return (Place{module} << 48) | address; }
constexpr ModuleId module_of(Place place) { return static_cast<ModuleId>(place >> 48); }
constexpr std::uint64_t address_of(Place place) { return place & ((Place{1} << 48) - 1); }

// A module where it is loaded now.
struct Mapping {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t bias = 0;          // Its addresses in memory less those in its file.
    std::uint64_t unwind_table = 0;  // .eh_frame_hdr, or 0.
    std::uint64_t unwind_end = 0;    // Memory from the table up to here needs no check.
    ModuleId module = no_module;

    [[nodiscard]] bool holds(std::uint64_t address) const { return address - start < end - start; }
    [[nodiscard]] Place place_of(std::uint64_t address) const {
        return module == no_module ? 0 : place_in(module, address - bias);
    }
};

// What is kept of a module, to find its file by. It never changes once `ready`.
struct ModuleRecord {
    static constexpr std::size_t words = 128;

    std::atomic<std::uint64_t> identity;
    std::atomic<bool> ready;
    std::uint64_t first_start;              // Where it was first seen.
    std::array<std::uint64_t, words> head;  // The ELF header, the program headers and the build id.
    std::array<char, words * 8> name;       // As the loader has it: empty for the program, and perhaps relative.
};

// Makes room for the records. Call it once, before all else here.
bool prepare_modules();

// Spares the loader's lookup for a module that can never be unloaded. `name` points to its name. Not for handlers.
void add_permanent_module(Mapping mapping, std::uint64_t name);

// An empty mapping if the address lies in no module.
Mapping find_mapping(std::uint64_t address, Memory& memory);

// The modules that have been seen so far.
unsigned module_count();

// Null while another thread still fills it.
const ModuleRecord* module_record(ModuleId module);

}  // namespace wick::capture
