#include "sampler/subscription.hpp"

#include <unistd.h>

#include <cmath>

#include <wick/error.hpp>

#include "os/own_thread.hpp"
#include "os/per_process.hpp"
#include "sampler/timers.hpp"

namespace wick::sampler {
namespace {

// Of a sample's mask, these bits are for profiles of all threads. Each thread gives out the rest to its own.
constexpr std::uint64_t common_bits = (std::uint64_t{1} << 48) - 1;
std::atomic<std::uint64_t> common_bits_taken;

std::uint64_t take_bit(std::atomic<std::uint64_t>& taken, std::uint64_t allowed) {
    for (std::uint64_t before = taken;;) {
        const std::uint64_t available = allowed & ~before, bit = available & -available;
        if (bit == 0)
            throw Error("too many profiles use pause() at once: 48 of all threads can, and 16 for each thread");
        if (taken.compare_exchange_weak(before, before | bit)) return bit;
    }
}

}  // namespace

Subscription::Subscription(Request request, Sink& sink)
    : request_(std::move(request)),
      sink_(sink),
      pid_(getpid()),
      process_generation_(os::process_generation),
      resampler_(request_.period(), static_cast<std::uint64_t>(capture::now())) {
    metrics_.fill(-1);
}

Subscription::~Subscription() {
    clear_pause_bit();
    if (holds_pause_bit()) (slot_ != nullptr ? slot_->pause_bits : common_bits_taken) &= ~pause_bit_;
}

bool Subscription::holds_pause_bit() const {
    // The collector may have disarmed the slot by now, so the thread is known by its id.
    return pause_bit_ != 0 && is_of_this_process() && (slot_ == nullptr || slot_->tid == tid_);
}

void Subscription::clear_pause_bit() {
    if (holds_pause_bit()) (slot_ != nullptr ? slot_->paused : capture::shared.paused) &= ~pause_bit_;
}

std::atomic<std::uint64_t>* Subscription::pause_mask() const {
    // A forked child reuses the pause bits for its own profiles. Unlike getpid(), this check needs no system call.
    if (process_generation_ != os::process_generation.load(std::memory_order_relaxed)) return nullptr;
    if (slot_ == nullptr) return &capture::shared.paused;
    return slot_->serial.load(std::memory_order_relaxed) == serial_ ? &slot_->paused : nullptr;
}

void Subscription::pause() {
    std::atomic<std::uint64_t>* mask = pause_mask();
    if (mask == nullptr) return;
    std::uint64_t bit = pause_bit_.load(std::memory_order_relaxed);
    if (bit == 0) [[unlikely]] {
        if (!is_of_this_process()) return;
        std::atomic<std::uint64_t>& taken = slot_ != nullptr ? slot_->pause_bits : common_bits_taken;
        const std::uint64_t fresh = take_bit(taken, slot_ != nullptr ? ~common_bits : common_bits);
        if (pause_bit_.compare_exchange_strong(bit, fresh)) {
            bit = fresh;
        } else {
            taken &= ~fresh;
        }
    }
    mask->fetch_or(bit, std::memory_order_relaxed);
    steps_.pause();
}

void Subscription::resume() {
    steps_.resume();
    if (auto* mask = pause_mask())
        mask->fetch_and(~pause_bit_.load(std::memory_order_relaxed), std::memory_order_relaxed);
}

bool Subscription::is_of_this_process() const { return pid_ == getpid(); }

void Subscription::keep_to(Slot& slot) {
    slot_ = &slot;
    serial_ = slot.serial;
    tid_ = slot.tid;
}

std::int64_t Subscription::timer_period() const {
    return takes(capture::tick_timer) ? request_.period() : capture::second;
}

bool Subscription::needs_fine_clock() const { return !can_drift(timer_period(), tick_length()); }

bool Subscription::needs_collector() const {
    return request_.clock == Clock::wall || request_.metrics.size() > 1 || !takes(capture::tick_timer);
}

void Subscription::read_cpu_clock() {
    if (end_ != never || request_.clock != Clock::cpu) return;
    if (slot_ == nullptr) {
        cpu_ = std::max(cpu_, os::host_cpu_time());
    } else if (slot_->serial == serial_) {
        cpu_ = std::max(cpu_, capture::read_thread_clock(tid_));
    }
}

void Subscription::begin(std::int64_t fork_time) {
    began_at_fork_ = fork_time != 0;
    if (!began_at_fork_) read_cpu_clock();
    reported_cpu_ = cpu_;
    reported_at_ = start_ = fork_time != 0 ? fork_time : capture::now();
    steps_.open(serial_, start_);
}

void Subscription::end() {
    const std::int64_t time = capture::now();
    read_cpu_clock();
    end_ = time;
}

void Subscription::deliver(Sample sample, const Watched& thread, capture::Source source, double weight,
                           std::uint64_t paused) {
    if (!covers(thread) || !takes(source) || sample.time < start_) return;
    if (sample.state != State::running && request_.clock != Clock::wall) return;
    if (sample.gap != Gap::none || sample.state != State::running) {
        // It is a stretch of time, which may reach past either end.
        const auto inside = static_cast<double>(std::min(sample.time, end_) - start_);
        const auto late = static_cast<double>(std::max<std::int64_t>(0, sample.time - end_));
        if (source < capture::first_event) weight = std::min(weight - late, inside);
        sample.time = std::min(sample.time, end_);
    }
    if (sample.time > end_ || weight <= 0) return;

    sample.metric = static_cast<std::uint8_t>(metrics_[source]);
    const bool is_paused = (paused & pause_bit_.load(std::memory_order_relaxed)) != 0;
    if (sample.metric == 0) (is_paused ? weight_paused_ : weight_running_) += weight;
    if (is_paused) return;

    sample.thread = &thread.info;
    sample.value = std::llround(weight);
    if (source < capture::first_event) {
        const std::int64_t periods = resampler_.periods_for(weight);
        sample.value = periods * request_.period();
        sample.hits = static_cast<std::uint32_t>(std::min<std::int64_t>(sample.hits, periods));
    }
    if (sample.value != 0) sink_.sample(sample);
}

void Subscription::count_life(const Watched& thread, std::int64_t until) {
    if (!covers(thread) || start_ == never) return;
    life_ +=
        std::max<std::int64_t>(0, std::min({until, end_, thread.end_time}) - std::max(reported_at_, thread.start_time));
}

void Subscription::thread_ended(const Watched& thread) {
    if (!covers(thread)) return;
    count_life(thread, thread.end_time);
    if (slot_ != nullptr && thread.end_time <= end_) cpu_ = std::max(cpu_, thread.measured_cpu);
    sink_.thread_changed(thread.info, true);
}

void Subscription::report_progress(std::int64_t time) {
    read_cpu_clock();
    auto used = static_cast<double>(request_.clock == Clock::cpu ? cpu_ - reported_cpu_ : life_);
    // A pause reads no clock, so the samples tell how much of the time was the profile's.
    if (pause_bit_ != 0) used *= weight_running_ > 0 ? weight_running_ / (weight_running_ + weight_paused_) : 0;
    sink_.progress({time, std::llround(used), std::exchange(dropped_, 0)});
    reported_at_ = time;
    reported_cpu_ = cpu_;
    life_ = 0;
    weight_running_ = weight_paused_ = 0;
}

void forget_pauses_in_child() {
    common_bits_taken = 0;
    capture::shared.paused = 0;
}

}  // namespace wick::sampler
