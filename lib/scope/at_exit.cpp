#include "scope/at_exit.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <set>

#include <wick/background.hpp>
#include <wick/continuous.hpp>
#include <wick/error.hpp>
#include <wick/profile.hpp>

#include "api/output_path.hpp"
#include "os/per_process.hpp"
#include "os/standard_error.hpp"
#include "sampler/hooks.hpp"
#include "sampler/sampler.hpp"
#include "sampler/signals.hpp"
#include "scope/continuous.hpp"
#include "scope/request.hpp"

namespace wick {
namespace scope {
namespace {

struct Pending {
    std::mutex mutex;
    std::set<std::shared_ptr<OpenProfile>> profiles;
};
os::PerProcess<Pending> pending;

// A call of `profile_until_exit`. They form a list that never changes but at its front, so a child can trust it.
struct Dump {
    sampler::Request request;
    std::string name;
    Output output;
    const Dump* earlier = nullptr;
};
std::atomic<const Dump*> dumps;

void open_dump(const Dump& dump, bool is_child) {
    Output output = dump.output;
    if (is_child) output = {api::with_pid(output.path), output.drawing, true};
    finish_at_exit(std::make_shared<OpenProfile>(dump.request, Origin{dump.name}, std::move(output)));
}

void reopen_dumps() {
    for (const Dump* dump = dumps; dump != nullptr; dump = dump->earlier) open_dump(*dump, true);
}

void start_dump(const std::filesystem::path& path, const Options& options, const Drawing& drawing, bool is_child) {
    auto dump =
        std::make_unique<Dump>(Dump{request_for(options), options.name, Output::checked(path, drawing, options.name)});
    open_dump(*dump, is_child);
    if (options.threads == Threads::current) return;
    for (dump->earlier = dumps; !dumps.compare_exchange_weak(dump->earlier, dump.get());) {
    }
    std::ignore = dump.release();
    sampler::restart_in_children(reopen_dumps);
}

// WICK_OUTPUT is inherited, so the first process to use it signs it. Those after it are children.
bool is_signed_by_another(const std::string& path) {
    constexpr const char* variable = "WICK_OUTPUT_OWNER";
    const std::string owner = std::to_string(getpid()) + ":" + path;
    const char* found = std::getenv(variable);
    if (found != nullptr && found != owner && std::string_view(found).ends_with(":" + path)) return true;
    setenv(variable, owner.c_str(), 1);
    return false;
}

[[gnu::constructor]] void load() {
    const int error = errno;
    os::record_standard_error();
    sampler::activate();
    const char* path = secure_getenv("WICK_OUTPUT");
    try {
        if (path != nullptr && *path != '\0' && !is_environment_ignored()) {
            start_dump(path, options_from_environment(), {}, is_signed_by_another(path));
        }
    } catch (const std::exception& failure) {
        notify(std::string(failure.what()) + "; the program runs unprofiled");
    }
    feeds_from_environment();
    errno = error;
}

// This runs after the program's own destructors and exit handlers, so their time is in the profile.
[[gnu::destructor]] void unload() {
    if (!sampler::state_is_ours()) return;
    std::unique_lock lock(pending->mutex);
    const auto profiles = std::exchange(pending->profiles, {});
    lock.unlock();
    for (const auto& profile : profiles) profile->finish();
    Continuous::stop_all();
}

}  // namespace

void finish_at_exit(std::shared_ptr<OpenProfile> profile) {
    const std::lock_guard lock(pending->mutex);
    pending->profiles.insert(std::move(profile));
}

void cancel_finish_at_exit(const std::shared_ptr<OpenProfile>& profile) {
    const std::lock_guard lock(pending->mutex);
    pending->profiles.erase(profile);
}

}  // namespace scope

void profile_until_exit(const std::filesystem::path& path, const Options& options, const Drawing& drawing) {
    scope::start_dump(path, options, drawing, false);
}

}  // namespace wick
