#include "render/escape.hpp"

#include <boost/nowide/utf/convert.hpp>

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace wick::render {
namespace {

std::string replaced(std::string_view text, std::initializer_list<std::pair<char, std::string_view>> escapes) {
    std::string result;
    result.reserve(text.size());
    for (const char c : text) {
        const auto* const escape = std::ranges::find(escapes, c, [](const auto& pair) { return pair.first; });
        if (escape == escapes.end()) {
            result += c;
        } else {
            result += escape->second;
        }
    }
    return result;
}

constexpr auto is_printable_ascii = [](char c) { return c >= ' ' && c <= '~'; };

char32_t visible(char32_t c) {
    if (c < 0x20) return U'␀' + c;
    if (c == 0x7f) return U'␡';
    const bool is_control = c >= 0x80 && c < 0xa0;
    const bool turns_later_text = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    const bool xml_forbids = c == 0xfffe || c == 0xffff;
    return is_control || turns_later_text || xml_forbids ? U'\ufffd' : c;
}

}  // namespace

std::string plain_text(std::string_view text) {
    if (std::ranges::all_of(text, is_printable_ascii)) return std::string(text);
    using boost::nowide::utf::convert_string;
    std::u32string wide = convert_string<char32_t>(text.data(), text.data() + text.size());
    std::ranges::transform(wide, wide.begin(), visible);
    return convert_string<char>(wide.data(), wide.data() + wide.size());
}

std::string xml_text(std::string_view text) {
    const auto is_safe = [](char c) {
        return is_printable_ascii(c) && c != '<' && c != '>' && c != '&' && c != '"' && c != '\'';
    };
    if (std::ranges::all_of(text, is_safe)) return std::string(text);
    return replaced(plain_text(text), {{'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}, {'\'', "&#39;"}});
}

std::string json_for_script(std::string_view json) {
    return replaced(json, {{'<', "\\u003c"}, {'>', "\\u003e"}, {'&', "\\u0026"}});
}

}  // namespace wick::render
