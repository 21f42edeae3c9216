#include "render/colors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "render/labels.hpp"

namespace wick::render {
namespace {

double channel(Color color, int shift) { return (color.rgb >> shift) & 0xff; }

// Evenly spaced stops.
Color along(std::initializer_list<std::uint32_t> stops, double position) {
    const double place = std::clamp(position, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
    const std::size_t index = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    return blend(Color(stops.begin()[index]), Color(stops.begin()[index + 1]), place - static_cast<double>(index));
}

bool has(std::string_view name, std::string_view part) { return name.find(part) != std::string_view::npos; }

// The palettes for mixed languages pick a hue by the look of the name, with the meanings that flamegraph.pl gives them.
std::string_view hue_of(std::string_view palette, std::string_view name) {
    const char mark = annotation(name);
    if (palette == "chain") return mark == 'w' ? "aqua" : "blue";
    if (palette == "wakeup") return "aqua";
    if (palette == "mem") return "green";
    if (palette == "io") return "blue";
    if (palette != "java" && palette != "js" && palette != "perl") return palette;
    if (mark == 'k') return "orange";
    if (palette == "java") {
        if (mark == 'i') return "aqua";
        if (mark == 'j' || has(name, "/") || has(name, ":::")) return "green";
    } else if (palette == "js") {
        if (mark == 'j') return has(name, "/") ? "green" : "aqua";
        if (has(name, "/") && has(name, ".js")) return "green";
        if (has(name, ":") && !has(name, "::")) return "aqua";
    } else if (!has(name, "::") && (has(name, "Perl") || has(name, ".pl"))) {
        return "green";
    }
    return has(name, "::") ? "yellow" : "red";
}

}  // namespace

std::string Color::css() const { return fmt::format("#{:06x}", rgb); }

bool Color::is_dark() const {
    return 0.3 * channel(*this, 16) + 0.59 * channel(*this, 8) + 0.11 * channel(*this, 0) < 120;
}

Color blend(Color from, Color to, double share) {
    Color result;
    for (const int shift : {16, 8, 0}) {
        const double mixed = std::lerp(channel(from, shift), channel(to, shift), share);
        result.rgb |= static_cast<std::uint32_t>(std::lround(mixed)) << shift;
    }
    return result;
}

double shade_of(std::string_view name, bool by_start) {
    // FNV-1a, because std::hash may differ between builds.
    const auto spread = [](std::string_view text) {
        std::uint32_t hash = 2166136261;
        for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619;
        return static_cast<double>((hash * 2654435769U) >> 22) / 1023;
    };
    name = without_annotation(name);
    return by_start ? 0.9 * spread(name.substr(0, 3)) + 0.1 * spread(name) : spread(name);
}

Color owner_color(model::Owner owner, double shade) {
    switch (owner) {
        case model::Owner::user:
            return along({0xf7a052, 0xfbb55e, 0xfdcb74}, shade);
        case model::Owner::library:
            return along({0x93c0e8, 0xb4d6f2}, shade);
        case model::Owner::system:
            return along({0xc3c8d2, 0xd6dae1}, shade);
        case model::Owner::marker:
            return Color(0xf1f2f5);
        case model::Owner::unknown:
            break;
    }
    return along({0xf2917a, 0xf7a668, 0xfabd66, 0xf9d67e}, shade);
}

Color state_color(State state, double shade) {
    constexpr std::array<std::uint32_t, 5> colors{0xf7a24f, 0xf5e37a, 0xd08fc0, 0x84c3ee, 0xd3d8df};
    return blend(Color(colors.at(static_cast<std::size_t>(state))), Color(0xffffff), 0.16 * shade);
}

Color palette_color(std::string_view palette, std::string_view name, double shade) {
    if (name == "-" || name == "--") return Color(0xb4b9c2);
    const std::string_view hue = hue_of(palette, name);
    if (hue == "hot") return along({0xf0705a, 0xf7973f, 0xf8d648}, shade);
    if (hue == "red") return along({0xee7f78, 0xf8aba2}, shade);
    if (hue == "green") return along({0x74c47c, 0xb0e09a}, shade);
    if (hue == "blue") return along({0x8aa9ee, 0xb5cdf8}, shade);
    if (hue == "aqua") return along({0x68c6cc, 0xa3e2df}, shade);
    if (hue == "yellow") return along({0xe0c94e, 0xf4e583}, shade);
    if (hue == "purple") return along({0xc293e0, 0xe0baf0}, shade);
    if (hue == "orange") return along({0xf2994a, 0xfbbd76}, shade);
    switch (annotation(name)) {
        case 'k':
            return owner_color(model::Owner::system, shade);
        case 'j':
            return along({0x7fc9b4, 0xa2dac6}, shade);
        case 'i':
            return along({0xbfe5d8, 0xd3eee2}, shade);
        case 'w':
            return owner_color(model::Owner::library, shade);
        default:
            return owner_color(model::Owner::unknown, shade);
    }
}

Color diff_color(double change) {
    if (change == 0) return unsure_color;
    return change > 0 ? along({0xfbcfc4, 0xee6f5e}, change) : along({0xc4def6, 0x5c9fe0}, -change);
}

Color ratio_color(double position) {
    return along({0x5fa3dd, 0x80c6ec, 0xa9e4c6, 0xfaee9c, 0xfbc873, 0xf6985d, 0xec6c5a}, position);
}

std::string_view owner_name(model::Owner owner) {
    constexpr std::array<std::string_view, 5> names{"other code", "your code", "libraries", "system", "not code"};
    return names.at(static_cast<std::size_t>(owner));
}

std::string_view state_name(State state) {
    constexpr std::array<std::string_view, 5> names{"running", "waiting for a CPU", "lock", "I/O", "sleep"};
    return names.at(static_cast<std::size_t>(state));
}

}  // namespace wick::render
