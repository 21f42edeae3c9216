// The syntax of a folded line. The reader looks for it, and the writer keeps names clear of it.
#pragma once

#include <algorithm>
#include <string_view>

#include "formats/input.hpp"
#include "formats/limits.hpp"
#include "formats/scan.hpp"

namespace wick::formats {

constexpr bool is_comment(std::string_view line) { return line == "#" || line.starts_with("# "); }

// With a blank before it, as flamegraph.pl reads the first count of a diff.
constexpr bool ends_in_number(std::string_view stack) {
    const std::string_view word = take_last_word(stack);
    return !stack.empty() && !word.empty() && is_digit(word.front()) &&
           std::ranges::all_of(word, [](char byte) { return is_digit(byte) || byte == '.'; }) &&
           std::ranges::count(word, '.') < 2;
}

// Takes the count off the end of `line`, if there is one and a stack before it.
inline std::optional<double> take_count(std::string_view& line) {
    std::string_view stack = line;
    const std::string_view word = take_last_word(stack);
    if (stack.empty() || (!is_digit(word.front()) && word.front() != '.')) return std::nullopt;
    const std::optional<double> count = to_number<double>(word);
    if (!count || *count > limits::value) return std::nullopt;
    line = stack;
    return count;
}

// Joined files leave their byte order marks at the start of lines.
constexpr std::string_view content_of(std::string_view line) {
    return trim(line.starts_with(utf8_mark) ? line.substr(utf8_mark.size()) : line);
}

}  // namespace wick::formats
