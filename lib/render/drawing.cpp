#include "render/drawing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include <wick/error.hpp>

#include "model/text.hpp"
#include "render/escape.hpp"

namespace wick {
namespace render {
namespace {

[[noreturn]] void refuse(std::string_view option, std::string_view valid, std::string_view value) {
    throw Error(fmt::format("{} must be {}, not \"{}\"", option, valid, plain_text(value)));
}

void check_range(std::string_view option, double value, double low, double high) {
    if (value >= low && value <= high) return;
    refuse(option, fmt::format("from {} to {}", model::with_commas(low), model::with_commas(high)),
           fmt::format("{}", value));
}

}  // namespace

double least_share(const Drawing& drawing, double pixels) {
    const std::string& text = drawing.minwidth;
    double number = -1;
    const char* const end = text.data() + text.size();
    const std::string_view unit(std::from_chars(text.data(), end, number).ptr, end);
    if (number >= 0 && number <= 100 && unit == "%") return number / 100;
    if (number >= 0 && number <= 100'000 && (unit.empty() || unit == "px")) return number / pixels;
    refuse("minwidth", "from 0 to 100,000 pixels, or from 0% to 100%", text);
}

Color background(const Drawing& drawing) {
    const std::string& name = drawing.bgcolors;
    if (name.empty()) return Color(0xffffff);
    if (name == "yellow") return Color(0xfcf8e3);
    if (name == "blue") return Color(0xedf2fc);
    if (name == "green") return Color(0xedf7ec);
    if (name == "grey" || name == "gray") return Color(0xf3f4f6);
    std::uint32_t rgb = 0;
    const char* const end = name.data() + name.size();
    if (name.size() == 7 && name[0] == '#' && std::from_chars(name.data() + 1, end, rgb, 16).ptr == end) {
        return Color(rgb);
    }
    refuse("bgcolors", "yellow, blue, green, grey or #rrggbb", name);
}

std::string heading(const model::Data& data, const Drawing& drawing) {
    if (!drawing.title.empty()) return drawing.title;
    if (!data.title.empty()) return data.title;
    if (drawing.flamechart) return "Flame Chart";
    return drawing.inverted ? "Icicle Graph" : "Flame Graph";
}

}  // namespace render

void Drawing::check() const {
    using namespace render;
    if (width) check_range("width", *width, 100, 100'000);
    check_range("height", height, 2, 1'000);
    check_range("fontsize", fontsize, 1, 200);
    check_range("fontwidth", fontwidth, 0, 5);
    if (std::isnan(total) || total < 0 || total > 1e30) refuse("total", "from 0 to 1e30", fmt::format("{}", total));
    if (std::isnan(factor) || factor <= 0 || factor > 1e30)
        refuse("factor", "above 0 and at most 1e30", fmt::format("{}", factor));
    if (!colors.empty() && std::ranges::find(palettes, colors) == palettes.end()) {
        refuse("colors", fmt::format("one of {}", fmt::join(palettes, ", ")), colors);
    }
    least_share(*this, 1);
    background(*this);
}

}  // namespace wick
