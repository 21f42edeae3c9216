// Recognizes `perf script` text, and the fields that it was printed with.
#pragma once

#include <optional>
#include <string_view>

#include "formats/perf_lines.hpp"

namespace wick::formats {

// Returns the fields of the records in `head`, the start of a text, or nothing if it has no records. Throws `Error` if
// a number in the headers could be either a tid or a period.
std::optional<PerfFields> detect_perf_fields(std::string_view head);

// Whether a text that starts with `head` is from `perf script`. Throws as `detect_perf_fields` does.
bool is_perf_script(std::string_view head);

}  // namespace wick::formats
