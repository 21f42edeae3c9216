// All of a `Data`, in a field of a pprof file that other readers skip. pprof's own fields have no room for a timeline,
// steps or fractions, so they hold the sums that other tools want, and wick reads this field alone.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "model/data.hpp"

namespace wick::formats {

// Raise it when a file would be misread by the code before. A new field that old code can do without needs no raise.
constexpr std::uint64_t saved_form_version = 1;

// `table_index` gives the place of a string in pprof's string table, which the two parts share.
std::string encode_saved_form(const model::Data& data,
                              const std::function<std::uint64_t(model::StringId)>& table_index);

// Throws `Error` for a later version, and for tables that do not fit together.
model::Data decode_saved_form(std::string_view message, std::span<const std::string_view> table);

}  // namespace wick::formats
