#include "formats/text_output.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <ostream>

#include <wick/error.hpp>

namespace wick::formats {

TextOutput& TextOutput::operator<<(double number) {
    std::array<char, 400> text;  // The longest double has 309 digits, and the shortest 323 zeros.
    char* const end = text.data() + text.size();
    if (std::abs(number) < 0x1p63 && number == static_cast<double>(static_cast<std::int64_t>(number))) {
        return *this << std::string_view(text.data(), std::to_chars(text.data(), end, std::int64_t(number)).ptr);
    }
    constexpr int digits = std::numeric_limits<double>::digits10;
    std::from_chars(text.data(), std::to_chars(text.data(), end, number, std::chars_format::general, digits).ptr,
                    number);
    return *this << std::string_view(text.data(),
                                     std::to_chars(text.data(), end, number, std::chars_format::fixed).ptr);
}

void TextOutput::flush() {
    out_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    buffer_.clear();
}

void refuse_negative_values(const model::Data& data, std::string_view format) {
    for (std::size_t sample = 0; sample < data.samples.size(); ++sample) {
        for (const double value : data.values_of(sample).first(data.comparison ? 2 : 1)) {
            if (value >= 0) continue;
            throw Error(fmt::format("the profile has negative values, which {} cannot hold: save it as pprof", format));
        }
    }
}

}  // namespace wick::formats
