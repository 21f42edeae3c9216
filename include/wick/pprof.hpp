#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <wick/export.hpp>
#include <wick/recording.hpp>

namespace wick {

/// The most that one pprof body may hold. The defaults are within those of a Pyroscope server.
struct PprofLimits {
    std::size_t samples = 16'000;  ///< Counted after equal ones are summed.
    std::size_t size = 2'000'000;  ///< Bytes, before gzip.
    std::size_t depth = 1000;  ///< Calls in a stack. A deeper one keeps both ends, with `[frames cut]` between them.

    /// Set it for a server that makes a series of each set of labels, and refuses a whole body over one of them, as
    /// Pyroscope does. A sample then has no pid or tid, and at most this many of the program's own labels. A key's
    /// signs become `_`, and a value is cut at 2,048 bytes.
    std::optional<std::size_t> series_labels = {};

    /// Gives exactly one body. If the recording exceeds `samples` or `size`, line numbers are omitted, and then the
    /// lightest call paths and label sets are merged. The total stays the same, and a comment says what was merged.
    bool single_body = false;

    /// Maps each body's timestamp to the one to write, both in nanoseconds since 1970, where 0 is unknown. It is for
    /// keeping the timestamps of several recordings distinct.
    std::function<std::int64_t(std::int64_t timestamp_ns)> map_timestamp = {};
};

/// A whole pprof profile, for a server or another tool.
struct PprofBody {
    std::string gzipped;      ///< What to send.
    std::size_t samples = 0;  ///< The samples in it.
    std::size_t size = 0;     ///< Its bytes before gzip.
};

/// The recording as one or more bodies of plain pprof, which add up to it. They have no timeline: samples with the same
/// stack and labels are summed. Each starts 1 ms after the one before, so that Pyroscope takes none for a duplicate.
/// Throws `Error` if a single sample does not fit the limits.
WICK_API std::vector<PprofBody> pprof_bodies(const Recording& recording, const PprofLimits& limits = {});

}  // namespace wick
