// What the readers refuse. docs/formats.md states the same figures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wick::formats::limits {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t gibibyte = 1 << 30;

constexpr std::uint64_t streamed_size = 64 * gibibyte;  // Text that is read line by line.
constexpr std::uint64_t whole_size = 2 * gibibyte;      // What has to be in memory at once: pprof, JSON and UTF-16.
constexpr std::uint64_t line_size = 64 * mebibyte;
constexpr std::size_t stack_depth = 100'000;
constexpr std::size_t stacks = 200'000'000;  // Distinct stacks, with all their prefixes.
constexpr std::size_t metrics = 64;
constexpr std::size_t json_depth = 100;
constexpr std::size_t unread_lines = 10'000'000;

// Gzip may expand by this factor, and up to `free_expansion` by any.
constexpr std::uint64_t expansion = 500;
constexpr std::uint64_t free_expansion = 128 * mebibyte;

// Nanoseconds: 146 years, so that a difference of two times fits.
constexpr std::int64_t time = (std::int64_t{1} << 62) - 1;

// Sums of any number of such values stay finite.
constexpr double value = 1e30;

}  // namespace wick::formats::limits
