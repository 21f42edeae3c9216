#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <utility>

#include <wick/drawing.hpp>
#include <wick/export.hpp>
#include <wick/options.hpp>
#include <wick/recording.hpp>

namespace wick {

namespace scope {
class OpenProfile;
}

/// Samples from its construction until it is stopped or destroyed. Profiles nest and overlap freely, and any thread
/// may call any member. In the child of a fork, a profile of the parent's records and saves nothing.
class WICK_API Profile {
public:
    /// Starts a profile for `stop()` or `take()`. Throws `Error` for a bad option.
    explicit Profile(const Options& options = {});

    /// Starts a profile that is saved as by `Recording::save` when its scope ends, or when the process exits before
    /// that. Throws `Error` now if `path` cannot be written.
    explicit Profile(const std::filesystem::path& path, const Options& options = {}, const Drawing& drawing = {});

    /// Leaves `other` with nothing to record or save.
    Profile(Profile&& other) noexcept;

    /// Ends this profile as its destructor does, and takes over `other`.
    Profile& operator=(Profile&& other) noexcept;

    /// Never throws. If the save fails, it says so on standard error, with where it has put the profile instead.
    ~Profile();

    /// Ends the profile and gives what it has recorded since the last `take()`. A second call gives the same.
    Recording stop();

    /// Gives what has been recorded since the start or the last call, and goes on with no gap.
    Recording take();

    /// Leaves out the time until `resume()`. Pauses do not nest. Throws `Error` if more than 48 profiles of all
    /// threads, or 16 of one thread, use pauses at once.
    void pause();

    /// Ends a pause, if there is one.
    void resume() noexcept;

private:
    std::shared_ptr<scope::OpenProfile> open_;
};

/// Profiles the call of `work`, saves the profile to `path` and passes on what `work` returns or throws.
template <class Work>
decltype(auto) profile(const std::filesystem::path& path, Work&& work, const Options& options = {},
                       const Drawing& drawing = {}) {
    const Profile scope(path, options, drawing);
    return std::invoke(std::forward<Work>(work));
}

/// Profiles from now until the process exits, and then saves to `path`. A forked child that gets samples saves a file
/// of its own, with its pid before the extension unless `path` has a `%p`. Throws as `Profile` does.
WICK_API void profile_until_exit(const std::filesystem::path& path, const Options& options = {},
                                 const Drawing& drawing = {});

}  // namespace wick
