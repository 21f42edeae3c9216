// Pyroscope's v1 storage takes profiles of one series and one millisecond for replicas, and a query keeps only one of
// them. Uploads therefore get distinct milliseconds, across a process and all that it forks.
#pragma once

#include <cstdint>

namespace wick::remote {

// Returns the first unreserved millisecond from `timestamp_ns` on, also in nanoseconds since 1970. It takes no lock, so
// a process may be killed at any point. Throws `Error` if the shared table could not be mapped.
std::int64_t reserve_timestamp(std::int64_t timestamp_ns);

}  // namespace wick::remote
