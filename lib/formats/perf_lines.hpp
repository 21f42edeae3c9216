// The kinds of line that `perf script` prints, taken apart. All views point into the line.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wick::formats {

// The fields that `perf script -F` selected, of those that a header stores.
struct PerfFields {
    bool has_comm = false, has_tid = false, has_time = false, has_period = false, has_event = false;

    auto operator<=>(const PerfFields&) const = default;
};

// [comm] [[pid/]tid] [[cpu]] [misc] [tod] [time:] [period] [event:] [rest]
struct PerfHeader {
    std::string_view comm;
    std::string_view task;  // From the start of the line to the end of the comm or tid.
    std::int64_t pid = 0;
    std::optional<std::int64_t> tid;
    std::optional<std::int64_t> time;  // Nanoseconds.
    std::optional<std::uint64_t> period;
    std::string_view event;
    std::string_view rest;   // The data address, the arguments of a tracepoint, and `frame`.
    std::string_view frame;  // The one frame of a record with no call graph, if `rest` has one in perf's columns.

    // With less, it could as well be folded text, or a frame.
    [[nodiscard]] bool is_certain() const { return time || (tid && !event.empty()); }

    [[nodiscard]] PerfFields get_fields() const {
        return {!comm.empty(), tid.has_value(), time.has_value(), period.has_value(), !event.empty()};
    }
};

// address symbol[+0xoffset] [(module)]
struct PerfFrame {
    std::string_view symbol, module;
};

// What `-F +srcline` puts below a frame: file:line [(inlined)]
struct PerfSource {
    std::string_view file;
    std::uint32_t line = 0;
    bool inlined = false;
};

// If `line` can be split into fields in several ways, prefers the one that gives `expected`.
std::optional<PerfHeader> parse_perf_header(std::string_view line, std::optional<PerfFields> expected = std::nullopt);
std::optional<PerfFrame> parse_perf_frame(std::string_view line);
std::optional<PerfSource> parse_perf_source(std::string_view line);

// `symbol` up to the list of its parameters, if it ends in one.
std::string_view without_parameters(std::string_view symbol);

}  // namespace wick::formats
