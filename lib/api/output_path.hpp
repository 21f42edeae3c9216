// The patterns in the path of an output.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <string_view>

namespace wick::api {

// Replaces %p by `pid`, %t by `time` in UTC (20240131T235959Z), %n by `name` and %% by a percent sign. A name that is
// no safe file name as it stands is made one, with a checksum that keeps it distinct. Throws `Error` for any other %.
std::filesystem::path expand_path(const std::filesystem::path& pattern, std::string_view name, pid_t pid,
                                  std::chrono::system_clock::time_point time);

// The pattern that expands to `path`.
std::filesystem::path as_pattern(const std::filesystem::path& path);

// Puts `text` before the extension that picks the format, such as `.pb.gz`.
std::filesystem::path before_extension(const std::filesystem::path& pattern, const std::string& text);

// The pattern for a series: `app.svg` becomes `app.%t.svg`. One that has a %t stays as it is.
std::filesystem::path with_time(const std::filesystem::path& pattern);

// The pattern for a child process: `app.svg` becomes `app.%p.svg`. One that has a %p stays as it is.
std::filesystem::path with_pid(const std::filesystem::path& pattern);

}  // namespace wick::api
