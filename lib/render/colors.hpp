// The colours of boxes. All are light enough for dark text, and those that carry a meaning differ in lightness or along
// blue and yellow, which colour-blind people see.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/data.hpp"

namespace wick::render {

struct Color {
    constexpr explicit Color(std::uint32_t value = 0) : rgb(value) {}

    // "#rrggbb"
    [[nodiscard]] std::string css() const;
    [[nodiscard]] bool is_dark() const;

    bool operator==(const Color&) const = default;

    std::uint32_t rgb;
};

// From `from` at 0 to `to` at 1.
Color blend(Color from, Color to, double share);

// A diff's change within noise, or a ratio with too few samples.
constexpr Color unsure_color{0xdcdfe4};

// The values of `Drawing::colors`.
constexpr std::array<std::string_view, 15> palettes{"hot",  "mem",  "io",     "wakeup", "chain",
                                                    "java", "js",   "perl",   "red",    "green",
                                                    "blue", "aqua", "yellow", "purple", "orange"};

// Where a name lies in its range of colours, from 0 to 1. `by_start` is `Drawing::hash`.
double shade_of(std::string_view name, bool by_start = false);

// Without a shade, these give the legend's colour.
Color owner_color(model::Owner owner, double shade = 0.5);
Color state_color(State state, double shade = 0.5);
// An empty `palette` is wick's own for code whose owner is unknown.
Color palette_color(std::string_view palette, std::string_view name, double shade = 0.5);

// From -1, deep blue, for code that shrank most, to 1, deep red. A change that is not 0 is never pale enough to miss.
Color diff_color(double change);
// From 0, blue, at the low end of a `model::RatioScale`, to 1, red.
Color ratio_color(double position);

// The legend's words.
std::string_view owner_name(model::Owner owner);
std::string_view state_name(State state);

}  // namespace wick::render
