#include "scope/continuous.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <utility>

#include <wick/background.hpp>
#include <wick/continuous.hpp>
#include <wick/error.hpp>

#include "sampler/sampler.hpp"
#include "sampler/signals.hpp"
#include "scope/exception_text.hpp"
#include "scope/open_profile.hpp"
#include "scope/pump.hpp"
#include "scope/request.hpp"

// Most programs do not define it.
extern "C" [[gnu::weak]] const bool wick_ignores_environment;

namespace wick {

using std::chrono::steady_clock;

namespace scope {

struct Running {
    sampler::Request request;
    Origin origin;
    std::shared_ptr<Pump> pump;
    unsigned generation = os::process_generation;
    // A child reads `all_running` with no lock, so only the process that started it lets go of this.
    std::shared_ptr<Running> keeper;

    [[nodiscard]] Pump::Source open() const {
        return [profile = std::make_shared<OpenProfile>(request, origin, std::nullopt)](bool last) {
            return last ? profile->stop() : profile->take();
        };
    }

    void wait_until_stopped(Pump::Time deadline) {
        pump->wait_until_stopped(deadline);
        if (generation == os::process_generation) std::exchange(keeper, nullptr);
    }
};

namespace {

constinit std::array<std::atomic<Running*>, 16> all_running;
constinit std::atomic<bool> forks_are_followed;

bool replace(Running* old, Running* next) {
    for (auto& entry : all_running) {
        if (Running* found = old; entry.compare_exchange_strong(found, next)) return true;
    }
    return false;
}

// A thread that the collector started would lack the host's standard error, so the fork's handler starts these.
void start_pumps_in_child() {
    for (const Running* running : all_running) {
        if (running != nullptr) running->pump->start_in_child();
    }
}

void reopen_profiles() {
    for (const Running* running : all_running) {
        if (running != nullptr && running->generation != os::process_generation) {
            running->pump->set_source(running->open());
        }
    }
}

void follow_forks() {
    if (forks_are_followed.exchange(true)) return;
    pthread_atfork(Pump::before_fork, Pump::after_fork_in_parent, start_pumps_in_child);
    sampler::restart_in_children(reopen_profiles);
}

Feed rotation_in_environment(const std::string& path) {
    Rotation rotation{path};
    if (const auto every = setting("WICK_EVERY")) rotation.every = parse_every("WICK_EVERY", *every);
    if (const auto keep = setting("WICK_KEEP")) rotation.keep = parse_keep("WICK_KEEP", *keep);
    return rotate(rotation);
}

}  // namespace

bool is_environment_ignored() { return &wick_ignores_environment != nullptr; }

void feeds_from_environment() {
    Continuous::start_from_environment("WICK_ROTATE", rotation_in_environment);
    for (const char* variable : {"WICK_PUSH", "WICK_SERVE"}) {
        if (!setting(variable) || dlsym(RTLD_DEFAULT, "wick_remote_entries") != nullptr) continue;
        dlerror();
        Continuous::start_from_environment(variable, [](const std::string&) -> Feed {
            throw Error("wick::remote is not loaded: link it, or use wick run");
        });
    }
}

}  // namespace scope

Continuous::Continuous() = default;

Continuous::Continuous(Feed feed, const Options& options) {
    if (options.threads != Threads::all || options.paused) {
        throw Error("a continuous profile is of the whole process: threads must be all, and paused false");
    }
    const auto running = std::make_shared<scope::Running>(scope::Running{
        scope::request_for(options), {options.name.empty() ? program_invocation_short_name : options.name}});
    running->pump = std::make_shared<scope::Pump>(std::move(feed), running->origin.name);
    scope::follow_forks();
    scope::Pump::start(running->pump, running->open());
    running->keeper = running;
    if (!scope::replace(nullptr, running.get())) {
        running->pump->ask_to_stop();
        running->wait_until_stopped(steady_clock::now() + scope::Pump::patience);
        throw Error("16 continuous profiles are running already");
    }
    running_ = running;
}

Continuous::Continuous(Continuous&& other) noexcept = default;

Continuous& Continuous::operator=(Continuous&& other) noexcept {
    Continuous ending(std::move(other));
    std::swap(running_, ending.running_);
    return *this;
}

Continuous::~Continuous() { stop(); }

void Continuous::stop() noexcept {
    if (!running_ || !sampler::state_is_ours() || !scope::replace(running_.get(), nullptr)) return;
    running_->pump->ask_to_stop();
    running_->wait_until_stopped(steady_clock::now() + scope::Pump::patience);
}

void Continuous::detach() noexcept { running_ = nullptr; }

void Continuous::stop_all() noexcept {
    if (!sampler::state_is_ours()) return;
    std::array<scope::Running*, scope::all_running.size()> stopping{};
    for (std::size_t index = 0; index < stopping.size(); ++index) {
        stopping[index] = scope::all_running[index].exchange(nullptr);
        if (stopping[index] != nullptr) stopping[index]->pump->ask_to_stop();
    }
    const auto deadline = steady_clock::now() + scope::Pump::patience;
    for (scope::Running* running : stopping) {
        if (running != nullptr) running->wait_until_stopped(deadline);
    }
}

void Continuous::start_from_environment(const char* variable, Feed (*make)(const std::string&)) noexcept {
    const int error = errno;
    try {
        const std::optional<std::string> value = setting(variable);
        if (value && !scope::is_environment_ignored()) Continuous(make(*value), options_from_environment()).detach();
    } catch (...) {
        // A fixed buffer, since the failure may be a lack of memory.
        std::array<char, 8192> message{};
        std::snprintf(message.data(), message.size(), "%.8000s; the program runs without %s",
                      scope::describe_current_exception().c_str(), variable);
        notify(message.data());
    }
    errno = error;
}

}  // namespace wick
