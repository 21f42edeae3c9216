#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <wick/drawing.hpp>
#include <wick/export.hpp>
#include <wick/options.hpp>
#include <wick/recording.hpp>

namespace wick {

namespace scope {
struct Running;
}

/// One interval of a continuous profile. Pieces follow each other with no gap, and no sample is in two.
struct Piece {
    Recording recording;                         ///< What one process recorded, or under `Program` all of them.
    std::chrono::steady_clock::time_point from;  ///< The tick before it. Forked children tick with their parent.
    std::chrono::steady_clock::time_point to;    ///< The tick that ends it, or that would have ended the last one.
    bool last = false;                           ///< The profile is stopping, or the process is exiting.
};

/// Takes the pieces of one process, on a thread of wick's own that has the program's descriptors. While it runs, the
/// next piece grows. The newest error that it has thrown goes to standard error, once a minute and at the end.
using Outlet = std::function<void(const Piece&)>;

/// Where a continuous profile goes, and how often. `rotate`, `remote::push` and `remote::serve` make one.
struct Feed {
    /// From 1 ms to a day.
    std::chrono::nanoseconds every = std::chrono::seconds(60);

    /// Called as the profile starts, which throws what this throws, and again before each forked child's first piece.
    /// `name` is `Options::name`, or else the program's.
    std::function<Outlet(const std::string& name, bool forked)> open;
};

/// Profiles the whole process into a feed until it is stopped or destroyed, or the process exits. Each forked child
/// goes on with a profile of its own. Up to 16 can run at once.
class WICK_API Continuous {
public:
    /// One that is not running.
    Continuous();

    /// Starts profiling. Throws `Error` for a bad option, or if the feed cannot be opened.
    [[nodiscard]] explicit Continuous(Feed feed, const Options& options = {});

    /// Leaves `other` not running.
    Continuous(Continuous&& other) noexcept;

    /// Stops this one, and takes over `other`.
    Continuous& operator=(Continuous&& other) noexcept;

    /// Stops it.
    ~Continuous();

    /// Hands over the last piece of this process, and waits up to 10 seconds for the outlet to take it.
    void stop() noexcept;

    /// Lets the profile run on without this object, until the process exits.
    void detach() noexcept;

    /// Stops all of this process's, as its exit does. It is for a program that is about to call `_exit` or `exec`, and
    /// for an exit handler that has to come before a library that an outlet uses is shut down.
    static void stop_all() noexcept;

    /// If the environment sets `variable`, starts what `make` gives for its value, with `options_from_environment`. A
    /// failure goes to standard error, and the program runs on.
    static void start_from_environment(const char* variable, Feed (*make)(const std::string& value)) noexcept;

private:
    std::shared_ptr<scope::Running> running_;
};

/// A series of files, one for each interval.
struct Rotation {
    /// As for `Recording::save`. Unless it has a `%t`, the time goes before the extension. A forked child adds its pid.
    std::filesystem::path path;
    std::chrono::nanoseconds every = std::chrono::seconds(60);  ///< The time in each file.
    std::size_t keep = 60;  ///< The newest intervals whose files stay, from 1 to 100,000.
    Drawing drawing = {};   ///< For the formats that are pictures.
};

/// The feed that writes a series of files. It deletes only those that wick wrote for the same path, in this run or an
/// earlier one, and that have not changed since. Throws `Error` for a bad value.
WICK_API Feed rotate(const Rotation& rotation);

/// `Rotation::keep` as users type it. The `Error` for a bad one calls it `option`.
WICK_API std::size_t parse_keep(std::string_view option, std::string_view text);

/// `Feed::every` as users type it: see `parse_time`. The `Error` for a bad one calls it `option`.
WICK_API std::chrono::nanoseconds parse_every(std::string_view option, std::string_view text);

}  // namespace wick

/// A program that defines this ignores `WICK_OUTPUT` and `Continuous::start_from_environment`, as the `wick`
/// command does.
extern "C" WICK_API const bool wick_ignores_environment;
