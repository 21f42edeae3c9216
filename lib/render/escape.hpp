// Keeps users' text as text.
#pragma once

#include <string>
#include <string_view>

namespace wick::render {

// Valid UTF-8 on one line, safe on a terminal. Bad bytes become U+FFFD, and control characters their visible signs.
std::string plain_text(std::string_view text);

// `plain_text`, for an element or a quoted attribute of XML or HTML.
std::string xml_text(std::string_view text);

// JSON with the same meaning that can stand inside <script>: it has no `<`, `>` or `&`.
std::string json_for_script(std::string_view json);

}  // namespace wick::render
