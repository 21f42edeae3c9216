// How much room text takes, where no browser is at hand to measure it. All text here is valid UTF-8.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <wick/drawing.hpp>

namespace wick::render::svg {

class Font {
public:
    explicit Font(const Drawing& drawing, double scale = 1);

    [[nodiscard]] double size() const { return size_; }
    [[nodiscard]] double width(std::string_view text) const;

    // The text, or its start and an ellipsis, or nothing if too little of it fits.
    [[nodiscard]] std::string cut(std::string_view text, double room) const;
    // Lines that break at spaces where they can.
    [[nodiscard]] std::vector<std::string_view> wrap(std::string_view text, double room) const;

private:
    // The bytes of the longest start that fits.
    [[nodiscard]] std::size_t fitting(std::string_view text, double room) const;
    [[nodiscard]] double advance(unsigned char byte) const;

    double size_;
    double mean_width_;  // 0 for Helvetica's own widths.
};

// For CSS.
std::string_view font_family(const Drawing& drawing);

}  // namespace wick::render::svg
