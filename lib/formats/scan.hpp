// Small steps in reading text. None depends on the locale.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace wick::formats {

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
constexpr bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }
constexpr bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }

constexpr std::string_view trim_end(std::string_view text) {
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

constexpr std::string_view trim(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    return trim_end(text);
}

// Takes the last word off `text`, with the blanks before it.
constexpr std::string_view take_last_word(std::string_view& text) {
    std::size_t start = text.size();
    while (start > 0 && !is_blank(text[start - 1])) --start;
    const std::string_view word = text.substr(start);
    text = trim_end(text.substr(0, start));
    return word;
}

// Takes the first line off `text`, and returns it without its newline.
constexpr std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() < text.size() ? line.size() + 1 : line.size());
    return line;
}

// The number that is all of `text`.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return number;
}

}  // namespace wick::formats
