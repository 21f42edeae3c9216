// What a reader tells the user about an input that it could read, if not all of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wick::formats {

class Remarks {
public:
    // Notes a line that is left out. `reason` is a literal.
    void skip_line(std::uint64_t number, std::string_view reason, std::string_view line);
    // As `skip_line`, but the line does not count as invalid.
    void skip_comment(std::uint64_t number, std::string_view line) { add_unread_line(number, "it is a comment", line); }
    void add(std::string message) { others_.push_back(std::move(message)); }

    // Throws `Error` if `skip_line` was called more than `max_invalid_count` times. `valid_count` is for the message.
    void check_invalid_lines(std::uint64_t valid_count, std::uint64_t max_invalid_count) const;

    [[nodiscard]] const std::vector<std::uint64_t>& unread_lines() const { return unread_lines_; }
    // The first unread lines one by one, then the rest by number, then what was added.
    [[nodiscard]] std::vector<std::string> messages() const;

private:
    void add_unread_line(std::uint64_t number, std::string_view reason, std::string_view line);

    std::uint64_t invalid_count_ = 0;
    std::string first_invalid_line_;
    std::vector<std::uint64_t> unread_lines_;
    std::vector<std::string> first_lines_, others_;
};

// The start of `text` in quotes, safe to print on a terminal.
std::string excerpt(std::string_view text);

}  // namespace wick::formats
