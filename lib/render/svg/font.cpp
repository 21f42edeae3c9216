#include "render/svg/font.hpp"

#include <algorithm>
#include <array>

namespace wick::render::svg {
namespace {

// Thousandths of the size, from the space to the tilde. Helvetica, Arial and Liberation Sans share them.
constexpr std::array<std::uint16_t, 95> helvetica{
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};

// Enough for Verdana, and for most fixed-width fonts.
constexpr double unknown_font_width = 0.61;

constexpr std::string_view ellipsis = "…";
constexpr std::size_t least_letters = 3;

bool continues_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

}  // namespace

Font::Font(const Drawing& drawing, double scale)
    : size_(drawing.fontsize * scale),
      mean_width_(drawing.fontwidth > 0 || drawing.fonttype.empty() ? drawing.fontwidth : unknown_font_width) {}

// A letter's first byte tells its script well enough: alphabets, then ideographs and signs, then emoji.
double Font::advance(unsigned char byte) const {
    if (byte >= 0x80 && byte < 0xc0) return 0;
    if (byte >= 0xe0) return size_ * std::max(mean_width_, byte >= 0xf0 ? 1.3 : 1.0);
    if (mean_width_ > 0) return size_ * mean_width_;
    return size_ * (byte >= ' ' && byte <= '~' ? helvetica[byte - ' '] / 1000.0 : 0.68);
}

double Font::width(std::string_view text) const {
    double sum = 0;
    for (const char byte : text) sum += advance(byte);
    return sum;
}

std::size_t Font::fitting(std::string_view text, double room) const {
    std::size_t bytes = 0;
    while (bytes < text.size() && (room -= advance(text[bytes])) >= 0) ++bytes;
    return bytes;
}

std::string Font::cut(std::string_view text, double room) const {
    if (fitting(text, room) == text.size()) return std::string(text);
    const std::string_view start = text.substr(0, fitting(text, room - width(ellipsis)));
    if (start.size() - std::ranges::count_if(start, continues_letter) < least_letters) return {};
    return std::string(start).append(ellipsis);
}

std::vector<std::string_view> Font::wrap(std::string_view text, double room) const {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        std::size_t end = std::max<std::size_t>(fitting(text, room), 1);
        while (end < text.size() && continues_letter(text[end])) ++end;
        if (const std::size_t space = text.substr(0, end + 1).rfind(' '); end < text.size() && space <= end) {
            lines.push_back(text.substr(0, space));
            end = space + 1;
        } else {
            lines.push_back(text.substr(0, end));
        }
        text.remove_prefix(end);
    }
    return lines;
}

std::string_view font_family(const Drawing& drawing) {
    if (!drawing.fonttype.empty()) return drawing.fonttype;
    return "Helvetica, Arial, Liberation Sans, sans-serif";
}

}  // namespace wick::render::svg
