// The variables that bring wick into each program of a run. Nothing here allocates, so the child of a vfork may use it.
#pragma once

#include <alloca.h>

#include <cstddef>
#include <string_view>

namespace wick::sampler {

constexpr const char* invitation_variable = "WICK_RUN";

struct RunVariables {
    const char* preload = "";  // The library's path.
    std::string_view invitation;
    bool reachable = true;  // If not, the library is taken out, or the loader would complain on standard error.
    bool hidden = false;    // What has to be added is taken out again when the program starts.

    // The bytes that `apply` needs.
    [[nodiscard]] std::size_t room_for(char* const* environment) const;
    char** apply(char* const* environment, void* room) const;

    // Calls `use` with the changed environment.
    template <class Use>
    auto with(char* const* environment, Use use) const {
        return use(apply(environment, alloca(room_for(environment))));
    }

    // Restores this process's environment to what its parent meant it to be.
    void remove_hidden() const;
};

}  // namespace wick::sampler
