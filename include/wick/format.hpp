#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include <wick/export.hpp>

namespace wick {

/// A format that wick writes.
enum class Format : std::uint8_t {
    folded,      ///< `.folded`: one line for each stack, as flamegraph.pl reads it.
    speedscope,  ///< `.speedscope.json`: samples in time order.
    svg,         ///< `.svg`: a flame graph that zooms and searches.
    html,        ///< `.html`: the viewer, in one file.
    pprof,       ///< `.pb.gz`: pprof, which is also wick's own saved form.
    csv,         ///< `.csv`: the nested set of Grafana's flame graph panel.
};

/// The format that the extension of `path` picks. Throws `Error`, with the known extensions, if it picks none.
WICK_API Format format_of(const std::filesystem::path& path);

/// The format that is spelled `name` in `Format`. Throws `Error`, with the known names, if there is none.
WICK_API Format format_named(std::string_view name);

/// Throws the `Error` that saving a recording called `name` to `path` would throw for a bad extension, a bad `%` or a
/// place that cannot be written. It writes nothing.
WICK_API void check_output(const std::filesystem::path& path, std::string_view name = {});

/// The same for a save that names its format, so that any extension will do.
WICK_API void check_output(const std::filesystem::path& path, Format format, std::string_view name = {});

}  // namespace wick
