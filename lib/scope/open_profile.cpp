#include "scope/open_profile.hpp"

#include <unistd.h>

#include <wick/background.hpp>
#include <wick/error.hpp>

#include "api/output_path.hpp"
#include "os/own_thread.hpp"
#include "os/proc.hpp"
#include "sampler/sampler.hpp"

namespace wick::scope {

Output Output::checked(const std::filesystem::path& path, const Drawing& drawing, std::string_view name) {
    drawing.check();
    check_output(path, name);
    if (path.is_absolute()) return {path, drawing};
    return {api::as_pattern(std::filesystem::current_path()) / path, drawing};
}

OpenProfile::OpenProfile(sampler::Request request, Origin origin, std::optional<Output> output)
    : raw_(request, 0),
      subscription_(std::move(request), *this),
      origin_(std::move(origin)),
      output_(std::move(output)) {
    sampler::subscribe(subscription_);
}

OpenProfile::~OpenProfile() { stop_sampling(); }

std::uint32_t OpenProfile::index_of(const sampler::Thread& thread) {
    const auto [found, is_new] = threads_.try_emplace(thread.serial);
    if (is_new) found->second = raw_.add_thread({getpid(), thread.tid, thread.name});
    return found->second;
}

void OpenProfile::sample(const sampler::Sample& sample) { raw_.add(sample, index_of(*sample.thread)); }

void OpenProfile::step(const sampler::StepRun& run, const sampler::Thread& thread) {
    raw_.add_step(run, index_of(thread));
}

void OpenProfile::thread_changed(const sampler::Thread& thread, bool ended) {
    const auto found = threads_.find(thread.serial);
    if (found == threads_.end()) return;
    raw_.update_thread(found->second, thread.name, ended);
    if (ended) threads_.erase(found);
}

bool OpenProfile::round_ended(bool) {
    while (held_modules_ < raw_.modules.size()) own_modules().hold(raw_.modules[held_modules_++]);
    return true;
}

RawProfile OpenProfile::hand_over() {
    if (std::exchange(first_piece_, false)) raw_.start = subscription_.start();
    threads_.clear();
    held_modules_ = 0;
    return raw_.cut();
}

Recording OpenProfile::name(RawProfile&& raw) const {
    Recording recording;
    os::run_aside([&] {
        for (RawProfile::Thread& thread : raw.threads) {
            if (thread.tid != 0 && !thread.ended) thread.name = os::thread_name(thread.tid).value_or(thread.name);
        }
        recording = name_profile(std::move(raw), own_modules(), origin_);
    });
    return recording;
}

Recording OpenProfile::take() {
    if (!subscription_.is_of_this_process()) return {};
    std::unique_lock lock(mutex_);
    if (!sampling_) return {};
    std::optional<RawProfile> raw;
    sampler::catch_up(subscription_, [&] { raw = hand_over(); });
    lock.unlock();
    return name(std::move(*raw));
}

void OpenProfile::stop_sampling() {
    if (!std::exchange(sampling_, false)) return;
    sampler::unsubscribe(subscription_);
    subscription_.clear_pause_bit();
}

Recording OpenProfile::stop() {
    if (!subscription_.is_of_this_process()) return {};
    const std::lock_guard lock(mutex_);
    stop_sampling();
    if (!last_) last_ = name(hand_over());
    return *last_;
}

void OpenProfile::finish() noexcept {
    if (!subscription_.is_of_this_process()) return;
    const std::lock_guard lock(mutex_);
    stop_sampling();
    const std::optional<Output> output = std::exchange(output_, std::nullopt);
    try {
        if (output && !(stop().empty() && output->unless_empty)) save_or_rescue(*last_, *output);
    } catch (const std::exception& error) {
        notify(error.what());
    }
}

bool save_or_rescue(const Recording& recording, const Output& output) noexcept {
    try {
        recording.save(output.path, output.drawing);
        return true;
    } catch (const std::exception& error) {
        notify(error.what());
    }
    try {
        notify("the profile is in " + recording.rescue().string() + " instead");
    } catch (const std::exception& error) {
        notify(error.what());
    }
    return false;
}

}  // namespace wick::scope
