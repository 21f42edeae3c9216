// Gzip, by zlib.
#pragma once

#include <string>
#include <string_view>

#include "formats/input.hpp"

namespace wick::formats {

constexpr std::string_view gzip_magic = "\x1f\x8b";

// The content of gzip members that follow each other. The source throws `Error` for a damaged or cut stream, and for
// one that expands past the limit.
Source gunzip(Source packed);

// Takes up to `limits::whole_size`. The same bytes always give the same result.
std::string gzip(std::string_view bytes);

}  // namespace wick::formats
