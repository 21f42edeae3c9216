// Names come from symbol tables, the kernel and other tools' files, so they can hold any bytes, or none.
#pragma once

#include <boost/nowide/utf/convert.hpp>

#include <string>
#include <string_view>

namespace wick::formats {

// Stands in where a format has no way to show nothing.
constexpr std::string_view unknown_name = "[unknown]";

// With U+FFFD in place of what is not UTF-8.
inline std::string valid_utf8(std::string_view text) {
    return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

}  // namespace wick::formats
