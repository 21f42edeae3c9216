#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include <wick/export.hpp>
#include <wick/recording.hpp>

namespace wick {

/// A profile that has been read, and what its reader has to say about the input.
struct Reading {
    Recording recording;                      ///< All that could be read.
    std::vector<std::uint64_t> unread_lines;  ///< The lines of a text that were left out, counted from 1.
    std::vector<std::string> warnings;        ///< To show to the user, a line each. They cover `unread_lines`.
};

/// Reads folded text, `perf script` text, pprof, speedscope or stackprof JSON, gzipped or not. The content tells the
/// format. Throws `Error`, with the path and the cause, for a file that is foreign, damaged, mostly unreadable or past
/// a limit.
WICK_API Reading read(const std::filesystem::path& path);

/// The same, from a stream, up to its end. Messages call it `name`.
WICK_API Reading read(std::istream& in, std::string_view name = "standard input");

}  // namespace wick
