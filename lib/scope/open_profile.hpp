// A profile of this process, from its start until it is saved.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <unordered_map>

#include <wick/drawing.hpp>

#include "sampler/subscription.hpp"
#include "scope/naming.hpp"

namespace wick::scope {

struct Output {
    std::filesystem::path path;  // Absolute, since the host may change its directory.
    Drawing drawing;
    bool unless_empty = false;

    // Throws `Error` if a save is sure to fail.
    static Output checked(const std::filesystem::path& path, const Drawing& drawing, std::string_view name);
};

class OpenProfile final : sampler::Sink {
public:
    // Starts sampling, or throws `Error`.
    OpenProfile(sampler::Request request, Origin origin, std::optional<Output> output);
    ~OpenProfile() override;

    sampler::Subscription& subscription() { return subscription_; }
    Recording take();
    Recording stop();

    // Stops, and saves if there is an output and that has not been done. A failure goes to standard error.
    void finish() noexcept;

private:
    void sample(const sampler::Sample& sample) override;
    void step(const sampler::StepRun& run, const sampler::Thread& thread) override;
    void thread_changed(const sampler::Thread& thread, bool ended) override;
    void note(std::string_view text) override { raw_.note(text); }
    void progress(const sampler::Progress& progress) override { raw_.add(progress); }
    bool round_ended(bool urgent) override;

    std::uint32_t index_of(const sampler::Thread& thread);
    RawProfile hand_over();
    void stop_sampling();
    Recording name(RawProfile&& raw) const;

    // The sampler's lock guards these.
    RawProfile raw_;
    std::unordered_map<std::uint32_t, std::uint32_t> threads_;
    std::size_t held_modules_ = 0;
    bool first_piece_ = true;

    sampler::Subscription subscription_;
    Origin origin_;
    std::recursive_mutex mutex_;
    std::optional<Output> output_;
    bool sampling_ = true;
    std::optional<Recording> last_;
};

// False after a failure, which goes to standard error with where the profile is instead.
bool save_or_rescue(const Recording& recording, const Output& output) noexcept;

}  // namespace wick::scope
