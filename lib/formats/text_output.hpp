// What the writers of text share.
#pragma once

#include <fmt/format.h>

#include <iosfwd>
#include <string_view>

#include "model/data.hpp"

namespace wick::formats {

// Gathers text and hands it to a stream in large pieces. The stream's locale and flags have no say.
class TextOutput {
public:
    explicit TextOutput(std::ostream& out) : out_(out) {}

    TextOutput& operator<<(std::string_view text) {
        buffer_.append(text);
        if (buffer_.size() >= piece_size) flush();
        return *this;
    }
    // In plain decimals, as not every reader knows exponents, and without the noise that summing fractions leaves.
    TextOutput& operator<<(double number);

    void flush();

private:
    static constexpr std::size_t piece_size = 64 << 10;

    std::ostream& out_;
    fmt::memory_buffer buffer_;
};

// Throws `Error` if a width, or a side of a diff, is below zero, as a subtraction by pprof leaves them.
void refuse_negative_values(const model::Data& data, std::string_view format);

}  // namespace wick::formats
