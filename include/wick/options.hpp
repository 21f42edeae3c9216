#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <wick/clock.hpp>
#include <wick/export.hpp>

namespace wick {

/// Whose time a profile measures.
enum class Threads : std::uint8_t {
    all,      ///< Every thread of the process, also those that start later.
    current,  ///< The thread that opens the profile.
};

/// What to sample. A bad value gets an `Error` that names it and what is valid.
struct Options {
    int rate = 99;                   ///< Samples for each second of each thread, from 1 to 10,000.
    Clock clock = Clock::cpu;        ///< The kind of time.
    Threads threads = Threads::all;  ///< Whose time.
    bool cpi = false;                ///< Short for `event = "cycles", per = "instructions"`.
    std::string event = {};          ///< What widths count in place of time: a perf event such as "cache-misses".
    std::string per = {};            ///< Colours by `event` over this: another event, or "cpu" for CPU time.
    std::string name = {};           ///< The title, and a path's `%n`. By default, where the profile was opened.
    bool paused = false;             ///< Starts paused, for a first `resume()`.
};

/// A rate as users type it. The `Error` for a bad one calls it `option`.
WICK_API int parse_rate(std::string_view option, std::string_view text);

/// "cpu" or "wall". The `Error` for anything else calls it `option`.
WICK_API Clock parse_clock(std::string_view option, std::string_view text);

/// "1.5" or "1.5s", "250ms", "40us", "2m" or "1h". The `Error` for anything else calls it `option`.
WICK_API std::chrono::nanoseconds parse_time(std::string_view option, std::string_view text);

/// An environment variable, unless it is empty or the program is setuid.
WICK_API std::optional<std::string> setting(const char* variable);

/// The options that `WICK_RATE` and `WICK_CLOCK` give. Throws `Error` for a bad value.
WICK_API Options options_from_environment();

}  // namespace wick
