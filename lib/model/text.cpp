#include "model/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "model/units.hpp"

namespace wick::model {
namespace {

struct Scale {
    double size;
    std::string_view symbol;
};

// Three significant digits, in the largest unit that fits.
std::string scaled(double value, const std::array<Scale, 4>& scales) {
    Scale scale = scales.front();
    for (const Scale& larger : scales) {
        if (std::abs(value) >= larger.size * 0.9995) scale = larger;
    }
    const double number = value / scale.size;
    const double size = std::abs(number);
    if (size >= 99.95 || (scale.size == 1 && number == std::round(number))) {
        return fmt::format("{} {}", with_commas(std::round(number)), scale.symbol);
    }
    return fmt::format("{:.{}f} {}", number, size >= 9.995 ? 1 : 2, scale.symbol);
}

std::string duration(std::chrono::nanoseconds time) { return amount(static_cast<double>(time.count()), "nanoseconds"); }

std::string count(std::uint64_t number) { return with_commas(static_cast<double>(number)); }

}  // namespace

std::string with_commas(double number) {
    // A small fraction keeps two digits. What lies below the sixth place is left over from rounding.
    int decimals = 2;
    while (decimals < 6 && std::abs(number) < std::pow(10, 1 - decimals)) ++decimals;
    std::string text = fmt::format("{:.{}f}", number, decimals);
    const std::size_t point = text.find('.');
    if (point == std::string::npos) return text;
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
    const std::size_t sign = text.front() == '-' ? 1 : 0;
    for (std::size_t end = point; end > sign + 3; end -= 3) text.insert(end - 3, ",");
    return text;
}

std::string amount(double value, std::string_view unit) {
    if (const double size = nanoseconds_in(unit); size > 0) {
        return scaled(value * size, {{{1, "ns"}, {1e3, "µs"}, {1e6, "ms"}, {1e9, "s"}}});
    }
    if (unit == "bytes") return scaled(value, {{{1, "B"}, {0x1p10, "KiB"}, {0x1p20, "MiB"}, {0x1p30, "GiB"}}});
    if (unit.empty() || unit == "count") return with_commas(value);
    return fmt::format("{} {}", with_commas(value), unit);
}

std::string trust_line(const Data& data) {
    if (!data.trust) return {};
    const Trust& trust = *data.trust;
    if (trust.rate == 0) return fmt::format("{}", fmt::join(trust.notes, "; "));
    const std::string_view clock = trust.clock == Clock::cpu ? "CPU" : "wall";
    const double achieved = trust.achieved_rate();
    std::string line =
        fmt::format("{} Hz asked, {} achieved; {} sampled of {} {} time; {} sample{}: ", with_commas(trust.rate),
                    with_commas(achieved < 10 ? achieved : std::round(achieved)), duration(trust.sampled),
                    duration(trust.used), clock, count(trust.samples), trust.samples == 1 ? "" : "s");
    line += fmt::format("{} dropped, {} cut, {} incomplete, {} unnamed", count(trust.dropped), count(trust.cut),
                        count(trust.incomplete), count(trust.unnamed));
    // With a few periods to its name, a run can fall between the samples.
    const double periods = std::chrono::duration<double>(trust.used).count() * std::min(trust.rate, 100);
    if (trust.samples == 0 && periods < 5) line += "; too short to sample: run longer or raise the rate";
    for (const std::string& note : trust.notes) line += "; " + note;
    return line;
}

}  // namespace wick::model
