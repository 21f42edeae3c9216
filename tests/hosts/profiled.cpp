// Linking this puts a program's case inside a Profile, which is saved to HOSTS_PROFILE. With HOSTS_UNTIL_EXIT in its
// place, the case runs under `profile_until_exit`.
#include <cstdlib>
#include <utility>

#include <wick/profile.hpp>
#include <wick/step.hpp>

#include "host.hpp"

namespace hosts {
namespace {

// No destructor ends it, as none would end one on the stack of a thread that `exit` cuts short.
wick::Profile* profile = nullptr;

}  // namespace

void open_profile() {
    const wick::Options options = wick::options_from_environment();
    if (const char* path = std::getenv("HOSTS_PROFILE")) profile = new wick::Profile(path, options);
    if (const char* path = std::getenv("HOSTS_UNTIL_EXIT")) wick::profile_until_exit(path, options);
}

void close_profile() { delete std::exchange(profile, nullptr); }

void in_step(void (*work)()) {
    const wick::Label label("kind", "host");
    const wick::Step step("work");
    wick::carry(work)();
}

}  // namespace hosts
