// The fixture's libraries, and their frames in a form that tests can compare.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

#include "symbols/module.hpp"

namespace wick::test {

using Path = std::filesystem::path;
using Addresses = std::vector<std::uint64_t>;

// Such as "gcc-dwarf5". It is not there if its compiler is not.
Path fixture(const std::string& variant);

// As the sampler would describe the file if it were loaded now.
symbols::ModuleSource source_of(const Path& file);

// The lines that a command prints.
std::vector<std::string> output_of(const std::string& command);
// Those lines, each read as a hexadecimal number, and sorted.
Addresses addresses_from(const std::string& command);
// Where `PROBE(name)` stands.
std::uint64_t probe(const Path& file, const std::string& name);
// All but the padding.
Addresses instructions(const Path& file);
// The number of the line in a source of the fixture that holds `text`.
unsigned line_of(const std::string& source, const std::string& text);

struct Named {
    std::string name;
    std::string full_name;
    std::string file;
    unsigned line = 0;
    model::Owner owner{};
    bool inlined = false;

    bool operator==(const Named&) const = default;
};
std::ostream& operator<<(std::ostream& out, const Named& frame);
using Frames = std::vector<Named>;

std::vector<Frames> frames_at(symbols::Module& module, const Addresses& addresses);
Frames frames_at(symbols::Module& module, std::uint64_t address);
// The frames' names, joined by semicolons.
std::string names_at(symbols::Module& module, std::uint64_t address);

}  // namespace wick::test
