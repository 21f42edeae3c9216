#include "sampler/counters.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "os/own_thread.hpp"
#include "os/proc.hpp"

namespace wick::sampler {
namespace {

constexpr double nanoseconds_per_second = capture::second;

// A perf event cannot start at a random phase, so it would never see a thread that lives less than a period. A young
// thread therefore gets a short period, of random length.
constexpr double longest_first_period = 250e3;

// The time constant of the recent event rate, in CPU seconds.
constexpr double recent_rate_window = 0.25;

// From this many undelivered signals on, /proc is checked for whether the thread blocks them.
constexpr std::int64_t backlog_threshold = 8;

std::int64_t period_for(double events_each_second, int rate, Random& random) {
    return std::max<std::int64_t>(1, std::llround(events_each_second / rate * (0.9 + 0.2 * random.fraction())));
}

// The other half is left to the program and to the user's other processes.
std::int64_t get_signal_pool_size() { return os::get_pending_signal_limit() / 2; }

// The clock can have no signal limit, so the queue has to hold what all cores can send in four collection cycles.
bool can_queue_clock_signals(int rate) {
    const auto core_count = static_cast<std::int64_t>(os::processor_count());
    return rate * core_count / 10 <= os::get_pending_signal_limit();
}

}  // namespace

void CounterLimits::refresh_max_rate() {
    const std::int64_t time = capture::now();
    if (time < max_rate_read_time + capture::second / 10) return;
    max_rate_read_time = time;
    max_rate = os::read_max_sampling_rate();
}

Counter::Counter(Slot& slot, const Thread& thread, capture::Source source, CounterLimits& limits)
    : slot_(slot),
      serial_(thread.serial),
      tid_(thread.tid),
      source_(source),
      limits_(limits),
      handled_signal_count_(slot.counters[source].signal_count) {
    if (!is_clock()) ++limits_.event_counter_count;
}

Counter::~Counter() {
    sampler_ = {};
    publish_sampler();
    if (!is_clock()) --limits_.event_counter_count;
    limits_.reserved_signal_count -= signal_limit_;
}

int Counter::open(const CounterPlan& plan, Random& random) {
    event_ = plan.event;
    rate_ = plan.rate;
    std::int64_t period = 0;
    if (is_clock()) {
        const double limit = std::max(std::min(nanoseconds_per_second / rate_, longest_first_period),
                                      nanoseconds_per_second / limits_.max_rate);
        period = std::llround(limit * (0.6 + 0.4 * random.fraction()));
    } else {
        if (const int error = total_counter_.open(event_, tid_, 0, 0)) return error;
        if (const int error = total_counter_.start()) return error;
        period = period_for(event_.usual_rate, rate_, random);
    }
    if (const int error = replace_sampler(period)) return error;
    return sampler_.is_near_descriptor_limit() || total_counter_.is_near_descriptor_limit() ? EMFILE : 0;
}

double Counter::measure_total() {
    const std::optional<os::PerfCount> count = total_counter_.read();
    if (!count || !total_counter_.is_open()) return 0;
    count_scale_ = count->scale_since(total_count_);
    const double event_count = static_cast<double>(count->value - total_count_.value) * count_scale_;
    // A thread's event is enabled only while the thread runs.
    const double cpu_seconds =
        static_cast<double>(count->time_enabled - total_count_.time_enabled) / nanoseconds_per_second;
    recent_event_count_ = recent_event_count_ * std::exp(-cpu_seconds / recent_rate_window) + event_count;
    event_count_ += event_count;
    total_count_ = *count;
    return event_count;
}

double Counter::measure_sampled() {
    const std::optional<os::PerfCount> count = sampler_.read();
    if (!count || !sampler_.is_open()) return 0;
    const double scale = count->scale_since(sampler_count_);
    const double event_count = static_cast<double>(count->value - sampler_count_.value) * scale;
    sample_scale_ = std::max(1.0, scale);
    const std::int64_t previous_overflow_count = get_overflow_count();
    sampler_count_ = *count;
    queued_signal_count_ += get_overflow_count() - previous_overflow_count;
    return event_count;
}

void Counter::measure() {
    // In this order, events between the two reads are not mistaken for missed ones.
    const double event_count = measure_total();
    const double sampled_count = measure_sampled();
    if (is_clock()) return;
    account.measure(event_count);
    missed_event_count_ += event_count - sampled_count;

    // Multiplexed counts are estimates, which differ even if nothing was missed.
    const bool is_multiplexed = count_scale_ == 0 || std::max(count_scale_, sample_scale_) > 1.01;
    if (sampler_.is_open() && is_multiplexed && !is_near_signal_limit()) missed_event_count_ = 0;
    if (missed_event_count_ <= (sampler_.is_open() ? period() : 0)) return;
    const bool is_blocked = is_suspended_ || (sampler_.is_open() && check_signal_backlog());
    unsampled_events_[is_blocked ? Gap::signals_blocked : Gap::throttled] += missed_event_count_;
    account.measure(-std::exchange(missed_event_count_, 0));
}

bool Counter::check_signal_backlog() {
    const std::uint32_t handled_count = slot_.counters[source_].signal_count;
    queued_signal_count_ -= handled_count - std::exchange(handled_signal_count_, handled_count);
    queued_signal_count_ = std::max<std::int64_t>(0, queued_signal_count_);
    const std::int64_t threshold = is_clock() ? backlog_threshold : std::min(backlog_threshold, signal_limit_);
    if (!is_suspended_ && queued_signal_count_ < threshold) return false;
    // The estimate is too high for the clock, which sends no signal when its period ends in the kernel.
    const bool is_estimate_reliable = !is_clock() && !is_suspended_;
    const bool is_blocked =
        os::has_blocked_pending_signal(tid_, capture::reserved_signal).value_or(is_estimate_reliable);
    if (is_blocked && !slot_.handler.busy) return true;
    queued_signal_count_ = 0;
    return false;
}

void Counter::suspend() {
    if (is_suspended_) return;
    measure();
    is_suspended_ = true;
    // The handler will discard the queued signals. They stay reserved, since they fill the queue until then.
    sampler_ = {};
    publish_sampler();
    const double discarded_count = std::min(static_cast<double>(queued_signal_count_) * period(), account.debt());
    if (is_clock() || discarded_count <= 0) return;
    unsampled_events_[Gap::signals_blocked] += discarded_count;
    account.measure(-discarded_count);
}

int Counter::adapt(const CounterPlan& plan, std::int64_t cpu, Random& random) {
    rate_ = plan.rate;
    if (is_clock()) {
        if (first_cpu_ < 0) first_cpu_ = cpu;
        const bool is_young = static_cast<double>(cpu - first_cpu_) / nanoseconds_per_second * rate_ < 8;
        if (!is_suspended_ && (rate_ == settled_rate_ || is_young)) return 0;
        settled_rate_ = rate_;
        return replace_sampler(drifting(capture::second / rate_, random));
    }

    const double cpu_seconds = static_cast<double>(total_count_.time_enabled) / nanoseconds_per_second;
    if (cpu_seconds >= 0.005) measured_rate_ = event_count_ / cpu_seconds;
    // The average keeps the period long through a quiet phase, and the recent rate ends a signal storm after one.
    const double event_rate = std::max(
        {measured_rate_, recent_event_count_ / recent_rate_window, event_.usual_rate / (1 + 100 * cpu_seconds)});
    const std::int64_t period = period_for(event_rate, rate_, random);
    const bool period_fits = period * 2 < requested_period_ * 3 && requested_period_ * 2 < period * 3;
    if (!period_fits || !sampler_.is_open() || is_near_signal_limit() || signal_limit_ > 2 * get_signal_share()) {
        return replace_sampler(period);
    }
    schedule_wakeup();
    return 0;
}

std::int64_t Counter::get_overflow_count() const { return static_cast<std::int64_t>(sampler_count_.value) / period_; }

// Each core type has only its part of the limit, so this is a quarter of it at most.
bool Counter::is_near_signal_limit() const { return get_overflow_count() * 4 >= signal_limit_; }

std::int64_t Counter::get_signal_share() const {
    return std::max<std::int64_t>(1, get_signal_pool_size() / (2 * limits_.event_counter_count));
}

// An event is never modified. PERF_EVENT_IOC_PERIOD makes a software event overflow at once, so the next event would
// get a whole period's weight. A second PERF_EVENT_IOC_REFRESH races with the kernel disabling the event.
int Counter::replace_sampler(std::int64_t period) {
    requested_period_ = period;
    os::PerfCounter sampler;
    const int open_error = os::open_with_supported_period(period, [&](std::int64_t candidate) {
        return sampler.open(event_, tid_, candidate, capture::reserved_signal);
    });
    if (open_error != 0) return open_error;
    if (is_clock() && !can_queue_clock_signals(rate_)) return EOVERFLOW;

    if (period_ != 0) measure();
    if (!is_clock()) {
        limits_.reserved_signal_count -= signal_limit_;
        const std::int64_t available_count = get_signal_pool_size() - limits_.reserved_signal_count;
        const std::int64_t requested_count = std::max(256, rate_ / 5);
        signal_limit_ = std::max<std::int64_t>(1, std::min({requested_count, get_signal_share(), available_count}));
        limits_.reserved_signal_count += signal_limit_;
    } else if (!sampler_.is_open()) {
        slot_.kernel_time_seen = capture::ticked_kernel_time(tid_);
    }
    // The old event is closed last, since that is slow. The handler discards its signals from here on.
    std::swap(sampler_, sampler);
    sampler_count_ = {};
    missed_event_count_ = 0;
    period_ = period;
    is_suspended_ = false;
    publish_sampler();
    schedule_wakeup();
    const int start_error = sampler_.start(static_cast<int>(signal_limit_));
    if (start_error != 0) {
        sampler_ = {};
        publish_sampler();
    }
    return start_error;
}

void Counter::publish_sampler() {
    const SlotLock lock;
    if (slot_.serial != serial_) return;
    Slot::Counter& shared = slot_.counters[source_];
    // The source may have been another event's.
    if (shared.period.exchange(sampler_.is_open() ? period_ : 0) == 0) slot_.handler.owed[source_] = 0;
    const auto& opened = sampler_.descriptors();
    for (std::size_t index = 0; index < shared.descriptors.size(); ++index) {
        shared.descriptors[index] = index < opened.size() ? opened[index].get() : -1;
    }
}

// The handler wakes the collector after four times the signals that one collection cycle should bring.
void Counter::schedule_wakeup() {
    if (is_clock()) return;
    const std::int64_t count = std::clamp<std::int64_t>(signal_limit_ / 4, 1, std::max(16, rate_ / 10));
    Slot::Counter& shared = slot_.counters[source_];
    shared.wakeup_signal_count = shared.signal_count + static_cast<std::uint32_t>(count);
}

}  // namespace wick::sampler
