// Columns of numbers in the compact form that viewer/payload.js unpacks.
#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wick::render {

using Json = nlohmann::json;

// In zlib's format, and then in base64.
std::string packed_bytes(std::string_view bytes);

// As one value if they are all the same, or else in the narrowest type that holds them exactly.
Json packed_column(std::span<const double> values);

// `field` is asked for each row in turn.
template <class Rows, class Field = std::identity>
Json column_of(const Rows& rows, Field field = {}) {
    std::vector<double> values;
    values.reserve(rows.size());
    for (const auto& row : rows) values.push_back(static_cast<double>(std::invoke(field, row)));
    return packed_column(values);
}

}  // namespace wick::render
