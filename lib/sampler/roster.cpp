#include "sampler/roster.hpp"

#include <unistd.h>

#include <algorithm>

#include <wick/error.hpp>

#include "os/own_thread.hpp"
#include "os/proc.hpp"
#include "sampler/timers.hpp"

namespace wick::sampler {
namespace {

using capture::Source;

void lower(std::int64_t& period, std::int64_t other) { period = period == 0 ? other : std::min(period, other); }

bool uses_counters(const Subscription& subscription) {
    const auto& metrics = subscription.request().metrics;
    return subscription.needs_fine_clock() || metrics.size() > 1 || metrics.front() != time_metric;
}

bool uses_source(const Subscription& subscription, const Watched& thread, Source source) {
    return subscription.takes(source) &&
           (source != capture::fine_clock || subscription.needs_fine_clock() || thread.is_aliased);
}

void set_own_period(Slot& slot, std::int64_t period, const SlotLock& lock) {
    slot.own_period = period;
    arm(slot, lock);
}

}  // namespace

Source Roster::source_for(const os::PerfEvent& event, const Subscription& adding) {
    Source unused = capture::source_count;
    for (Source source = capture::first_event; source < capture::source_count; ++source) {
        const auto takes = [source](const Subscription* subscription) { return subscription->takes(source); };
        if (events_[source] == event) return source;
        if (!takes(&adding) && std::ranges::none_of(subscriptions_, takes)) unused = source;
    }
    if (unused == capture::source_count) throw Error("too many kinds of event at once: the open profiles can count 8");
    events_[unused] = event;
    measured_rates_[unused] = 0;
    return unused;
}

bool Roster::add(Subscription& subscription) {
    const Request& request = subscription.request();
    for (std::size_t metric = 0; metric < request.metrics.size(); ++metric) {
        if (const std::optional<os::PerfEvent> event = os::find_perf_event(request.metrics[metric])) {
            subscription.take_from(source_for(*event, subscription), metric);
        } else {
            subscription.take_from(capture::tick_timer, metric);
            subscription.take_from(capture::fine_clock, metric);
        }
    }
    if (request.this_thread_only) {
        Slot* slot = adopt_this_thread();
        if (slot == nullptr) throw Error("cannot start profiling: there is no memory for a signal stack");
        std::int64_t period = subscription.timer_period();
        if (slot->own_period != 0) lower(period, slot->own_period);
        if (period != slot->own_period) set_own_period(*slot, period, SlotLock());
        subscription.keep_to(*slot);
    }
    const bool has_searched = request.this_thread_only || common_period() != 0;
    subscriptions_.push_back(&subscription);
    plan(nullptr, 0);
    return !has_searched || uses_counters(subscription) || request.clock == Clock::wall;
}

void Roster::remove(Subscription& subscription) {
    subscription.close_steps();
    if (std::erase(subscriptions_, &subscription) != 0) plan(subscription.slot(), subscription.serial());
}

void Roster::plan(Slot* slot, std::uint32_t serial) {
    std::int64_t common = 0, own = 0;
    bool all_wait = false, all_on_wall_clock = false;
    const bool had_work = has_counters() || wall_period_ != 0;
    wall_period_ = 0;
    has_counters_ = has_streams_ = false;
    for (const Subscription* subscription : subscriptions_) {
        const bool of_all = subscription->slot() == nullptr;
        if (of_all || subscription->serial() == serial) lower(of_all ? common : own, subscription->timer_period());
        if (subscription->request().clock == Clock::wall) lower(wall_period_, subscription->request().period());
        has_counters_ |= uses_counters(*subscription);
        has_streams_ |= subscription->request().streamed;
        all_on_wall_clock |= of_all && subscription->request().clock == Clock::wall;
        all_wait |= of_all && uses_counters(*subscription);
    }
    new_threads_wait = all_wait;
    set_common_period(common);
    wall_start_ = all_on_wall_clock ? std::min(wall_start_, capture::now()) : never;
    if (common == 0) has_scanned_ = false;
    if (slot != nullptr) {
        const SlotLock lock;
        if (slot->serial == serial) set_own_period(*slot, own, lock);
    }
    if (had_work || has_counters_ || wall_period_ != 0) {
        ++plan_version_;
        needs_tending_ = true;
        capture::wake_collector();
    }
}

void Roster::update() {
    const std::uint32_t version = sampled_threads_version;
    if (std::exchange(seen_version_, version) == version) return;
    needs_tending_ = true;
    for (auto& [serial, thread] : threads_) {
        if (thread.slot != nullptr && thread.slot->serial != serial) thread.slot = nullptr;
    }
    for_each_slot([&](Slot& slot) {
        const std::uint32_t serial = slot.serial;
        const auto known = threads_.find(serial);
        if (serial == 0 || (known != threads_.end() && known->second.slot != nullptr)) return;
        const pid_t tid = slot.tid;
        const std::int64_t time = slot.start_time, cpu = slot.start_cpu;
        if (slot.serial != serial) return;
        Watched& thread = find(serial, tid);
        thread.slot = &slot;
        thread.start_time = time;
        thread.measured_cpu = thread.start_cpu = cpu;
    });
}

Watched& Roster::find(std::uint32_t serial, pid_t tid) {
    Watched& thread = threads_[serial];
    if (thread.info.serial == 0) thread.info = {serial, tid};
    return thread;
}

void Roster::search() {
    if (common_period() == 0) return;
    const bool is_first_scan = !std::exchange(has_scanned_, true);
    std::vector<pid_t> known;
    bool found_any = false;
    for_each_slot([&](Slot& slot) {
        known.push_back(slot.tid);
        found_any |= slot.found;
    });
    if (main_thread_has_ended()) known.push_back(getpid());
    // Where a found thread has ended and another begun, the counts agree by chance.
    if (!found_any && os::count_threads() == std::ssize(known) + os::own_thread_count()) return;

    std::vector<pid_t> listed = os::list_threads();
    std::ranges::sort(known);
    std::ranges::sort(listed);
    for_each_slot([&](Slot& slot) {
        if (!std::ranges::binary_search(listed, slot.tid.load())) release_if_ended(slot);
    });
    for (const pid_t tid : listed) {
        if (std::ranges::binary_search(known, tid) || os::is_own_thread(tid)) continue;
        const Slot* slot = adopt_found_thread(tid);
        const std::uint32_t serial = slot != nullptr ? slot->serial.load() : 0;
        // The thread started after the previous scan, so all of its CPU time so far was missed.
        if (serial != 0 && !is_first_scan) find(serial, tid).unsampled.cpu_before_discovery = slot->start_cpu;
    }
}

void Roster::tend(std::int64_t last_poll) {
    update();
    if (has_counters()) counter_limits_.refresh_max_rate();
    if (!std::exchange(needs_tending_, false)) return;
    ++version_;
    random_ = Random(random_.next() + static_cast<std::uint64_t>(capture::now()));
    for (auto& [serial, thread] : threads_) {
        if (thread.slot == nullptr) {
            // Its events are still to be read, but the clock's descriptor is better freed now.
            thread.counters[capture::fine_clock].reset();
        } else if (std::exchange(thread.plan_version, plan_version_) != plan_version_) {
            tend(thread, last_poll);
            thread.slot->tended = serial;
            if (thread.slot->waits_for_collector) wake(thread.slot->tended);
        }
    }
    has_aliased_threads_ = std::ranges::any_of(threads_, [](const auto& entry) {
        return entry.second.is_aliased && entry.second.counters[capture::fine_clock] != nullptr;
    });
}

void Roster::check_tick_aliasing(Watched& thread) {
    if (thread.is_aliased || thread.plans[capture::fine_clock].rate != 0) return;
    const auto tick = static_cast<double>(tick_length());
    const std::int64_t ticked_time = capture::read_thread_clock(thread.info.tid, capture::ThreadClock::ticked);
    thread.is_aliased =
        ticked_time >= 0 && thread.aliasing_detector.detect_aliasing(static_cast<double>(thread.measured_cpu) / tick,
                                                                     static_cast<double>(ticked_time) / tick);
    if (!thread.is_aliased) return;
    has_aliased_threads_ = needs_tending_ = true;
    thread.plan_version = 0;
    capture::wake_collector();
}

void Roster::tend(Watched& thread, std::int64_t last_poll) {
    bool on_wall_clock = false;
    thread.plans = {};
    for (const Subscription* subscription : subscriptions_) {
        if (!subscription->covers(thread)) continue;
        on_wall_clock |= subscription->request().clock == Clock::wall;
        for (Source source = capture::fine_clock; source < capture::source_count; ++source) {
            const bool is_clock = source == capture::fine_clock;
            if (!uses_source(*subscription, thread, source)) continue;
            CounterPlan& plan = thread.plans[source];
            plan = {is_clock ? os::task_clock() : events_[source], std::max(plan.rate, subscription->request().rate)};
        }
    }
    for (Source source = capture::fine_clock; source < capture::source_count; ++source) {
        std::unique_ptr<Counter>& counter = thread.counters[source];
        const bool is_requested = thread.plans[source].rate != 0;
        if (counter && (!is_requested || !counter->event().is_same_event(thread.plans[source].event))) counter.reset();
        if (!counter && is_requested) open_counter(thread, source);
    }
    // With neither file, off-CPU time has no state and no stack, and the `GapDetector` delivers it.
    if (!on_wall_clock || (!thread.waits && !os::run_delay(gettid()) && !os::can_read_syscall_file())) {
        thread.waits.reset();
    } else if (!thread.waits) {
        thread.waits = std::make_unique<Waits>(thread, is_new_to_wall_clock(thread), last_poll);
    }
}

CounterPlan Roster::limit_plan(const Watched& thread, Source source) const {
    CounterPlan plan = thread.plans[source];
    if (plan.rate <= counter_limits_.max_rate) return plan;
    plan.rate = counter_limits_.max_rate;
    note(thread, source, "the sampling rate was lowered to stay below kernel.perf_event_max_sample_rate");
    return plan;
}

void Roster::open_counter(Watched& thread, Source source) {
    CounterPlan plan = limit_plan(thread, source);
    // The tick can serve this rate, so the user has not asked for a call that a sandbox may kill the process for.
    if (source == capture::fine_clock && plan.rate * tick_length() <= capture::second && os::has_seccomp_filter()) {
        return report_counter_error(thread, source, EPERM);
    }
    if (measured_rates_[source] > 0) plan.event.usual_rate = measured_rates_[source];
    auto counter = std::make_unique<Counter>(*thread.slot, thread.info, source, counter_limits_);
    const int error = counter->open(plan, random_);
    if (error == 0) thread.counters[source] = std::move(counter);
    report_counter_error(thread, source, error);
}

void Roster::report_counter_error(const Watched& thread, Source source, int error) const {
    if (error == 0 || error == ESRCH) return;
    const std::string who = thread.is_aliased && source == capture::fine_clock
                                ? "threads that run in step with the tick"
                            : error == EMFILE ? "some threads"
                                              : "threads";
    const std::string why = error == EMFILE ? "the limit on open files was reached"
                            : error == EACCES || error == EPERM || error == ENOSYS
                                ? "perf events are denied"
                                : os::explain_perf_failure(thread.plans[source].event, error);
    const std::string tick_rate = std::to_string(capture::second / tick_length());
    note(thread, source,
         source == capture::fine_clock ? who + " were sampled at the kernel's " + tick_rate + " Hz tick, since " + why
                                       : "events of " + who + " are missing, since " + why);
}

void Roster::adapt_counters(Watched& thread) {
    if (thread.slot == nullptr) return;
    // All counters stop together, or a queued signal could carry a descriptor that another one has reused.
    const bool is_blocked = std::ranges::any_of(
        thread.counters, [](const auto& counter) { return counter && counter->check_signal_backlog(); });
    for (Source source = capture::fine_clock; source < capture::source_count; ++source) {
        Counter* counter = thread.counters[source].get();
        if (counter == nullptr || thread.plans[source].rate == 0) continue;
        if (is_blocked) {
            counter->suspend();
        } else {
            report_counter_error(thread, source,
                                 counter->adapt(limit_plan(thread, source), thread.measured_cpu, random_));
        }
        if (counter->measured_rate() > 0) measured_rates_[source] = counter->measured_rate();
    }
}

void Roster::close_counters() {
    for (auto& [serial, thread] : threads_) thread.counters = {};
    ++plan_version_;
    needs_tending_ = true;
}

void Roster::note(const Watched& thread, Source source, std::string_view text) const {
    for (const Subscription* subscription : subscriptions_) {
        if (uses_source(*subscription, thread, source) && subscription->covers(thread)) subscription->sink().note(text);
    }
}

}  // namespace wick::sampler
