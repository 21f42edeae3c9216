// What the readers share in turning other tools' names and numbers into a `Data`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/builder.hpp"

namespace wick::formats {

// What a bare name tells: the kernel's end in `_[k]`, and wick's markers have fixed names.
model::Owner owner_by_name(std::string_view name);

// What follows the last slash.
std::string_view file_name(std::string_view path);

// For code that has no name: `[libfoo.so]`.
std::string name_by_module(std::string_view module);

// Moves the metric at `index` to the front, so that it gives widths. Cycles over instructions go before it, as a ratio.
void lead_with(model::Data& data, std::size_t index);

// For tables by other tools' ids, which are often aligned addresses.
struct NumberHash {
    std::size_t operator()(std::uint64_t number) const { return ((number ^ number >> 32) * 0x9e3779b97f4a7c15) >> 32; }
};

// The observations behind a count. One with a fraction was measured, and has none.
std::uint64_t hits_of_count(double count);

// Throws `Error` if a stack of `depth` frames, or one more in `data`, is past a limit.
void check_stack(const model::Data& data, std::size_t depth);

// Throws `Error` if `count` metrics are past the limit.
void check_metrics(std::size_t count);

// Throws the `Error` for a file in none of the formats. `sign` is what shows it.
[[noreturn]] void refuse_foreign(std::string_view sign);

}  // namespace wick::formats
