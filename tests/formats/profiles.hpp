// Profiles to test the formats with, and ways to compare them.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>

#include "formats/input.hpp"
#include "formats/remarks.hpp"
#include "model/data.hpp"

namespace wick::test {

// A small recording as the sampler would make it, with something in every field. version-1.pb.gz holds it.
model::Data example_profile();

enum class Names : std::uint8_t { plain, any_bytes };

// Every field is random, within what `Data` allows.
model::Data random_profile(std::uint64_t seed, Names names);

// The name of a field in which the two differ, or nothing.
std::string difference(const model::Data& a, const model::Data& b);

// "main;parse" to its own value. Stacks with none are left out.
using Totals = std::map<std::string, double>;
Totals totals_of(const model::Data& data, std::size_t metric = 0);

using Writer = void (*)(const model::Data&, std::ostream&);
std::string written(Writer write, const model::Data& data);

// In pieces of up to `piece` bytes, as a pipe gives them.
formats::Source source_of(std::string_view bytes, std::size_t piece = std::string_view::npos);

model::Data read_bytes(std::string_view bytes, formats::Remarks& remarks);
model::Data read_bytes(std::string_view bytes);

}  // namespace wick::test
