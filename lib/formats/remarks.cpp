#include "formats/remarks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include <wick/error.hpp>

#include "formats/imported.hpp"
#include "formats/limits.hpp"
#include "formats/scan.hpp"

namespace wick::formats {
namespace {

constexpr std::size_t lines_shown = 10;
constexpr std::size_t numbers_shown = 50;

}  // namespace

void Remarks::skip_line(std::uint64_t number, std::string_view reason, std::string_view line) {
    if (invalid_count_++ == 0)
        first_invalid_line_ = fmt::format("line {} is {}, and {}", number, excerpt(trim(line)), reason);
    add_unread_line(number, reason, line);
}

void Remarks::check_invalid_lines(std::uint64_t valid_count, std::uint64_t max_invalid_count) const {
    if (invalid_count_ <= max_invalid_count) return;
    refuse_foreign(fmt::format("{} of {} lines cannot be read; {}", invalid_count_, invalid_count_ + valid_count,
                               first_invalid_line_));
}

void Remarks::add_unread_line(std::uint64_t number, std::string_view reason, std::string_view line) {
    unread_lines_.push_back(number);
    if (first_lines_.size() < lines_shown) {
        first_lines_.push_back(fmt::format("line {} is left out, as {}: {}", number, reason, excerpt(trim(line))));
    }
    if (unread_lines_.size() > limits::unread_lines) {
        throw Error(fmt::format("more than {} of its lines cannot be read; {}", limits::unread_lines, first_lines_[0]));
    }
}

std::vector<std::string> Remarks::messages() const {
    std::vector<std::string> all = first_lines_;
    if (const auto more = std::span(unread_lines_).subspan(first_lines_.size()); !more.empty()) {
        all.push_back(fmt::format("{} more left out: line {}{}", more.size(),
                                  fmt::join(more.first(std::min(more.size(), numbers_shown)), ", "),
                                  more.size() > numbers_shown ? ", ..." : ""));
    }
    all.insert(all.end(), others_.begin(), others_.end());
    return all;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 60;
    return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

}  // namespace wick::formats
