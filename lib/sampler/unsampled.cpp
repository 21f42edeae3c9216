#include "sampler/unsampled.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <utility>

#include "os/own_thread.hpp"
#include "os/proc.hpp"
#include "sampler/signals.hpp"
#include "sampler/timers.hpp"

namespace wick::sampler {
namespace {

constexpr std::int64_t min_read_interval = capture::second / 100;
// Shorter stalls of the collector can have other causes, such as a wait for the sampler's lock.
constexpr std::int64_t min_stop_duration = capture::second / 20;
// Timer periods of CPU time with no sample, after which a cause is searched for.
constexpr std::int64_t unsampled_period_threshold = 6;

bool is_handler_installed(int signal) {
    capture::Action action;
    capture::system_call(SYS_rt_sigaction, signal, nullptr, &action, sizeof action.mask);
    return action.handler == capture::handle_signal;
}

bool is_timer_signal_blocked(const Watched& thread, int signal) {
    if (!signal_is_overdue(*thread.slot)) return false;
    // Starting a thread would briefly unblock the reserved signal in the caller.
    if (thread.slot == own_slot()) return SlotLock().thread_blocks(signal);
    bool is_blocked = false;
    os::run_aside([&] { is_blocked = os::thread_blocks(thread.info.tid, signal); });
    return is_blocked && signal_is_overdue(*thread.slot);
}

State get_thread_state(Gap gap) {
    if (gap == Gap::queued_without_stack) return State::runnable;
    return gap == Gap::process_stopped || gap == Gap::wait_unreadable ? State::sleep : State::running;
}

void warn_wall_clock_profiles(const Roster& roster, std::string_view text) {
    for (const Subscription* subscription : roster.subscriptions()) {
        if (subscription->request().clock == Clock::wall) subscription->sink().note(text);
    }
}

}  // namespace

void deliver_gap(const Roster& roster, Gap gap, const Watched& thread, capture::Source source, double weight,
                 std::int64_t time) {
    const std::uint64_t paused = capture::shared.paused | (thread.slot != nullptr ? thread.slot->paused.load() : 0);
    const Sample sample{.time = std::min(time, thread.end_time), .state = get_thread_state(gap), .gap = gap};
    for (Subscription* subscription : roster.subscriptions()) {
        // A thread's wall time counts from its discovery.
        if (gap == Gap::found_late && subscription->request().clock == Clock::wall) continue;
        subscription->deliver(sample, thread, source, weight, paused);
    }
}

void remove_blocked_time(Observation& observation) {
    Watched& thread = *observation.thread;
    const std::int64_t delivered_cpu = std::exchange(thread.unsampled.delivered_blocked_cpu, 0);
    if (delivered_cpu == 0) return;
    if (!thread.reported_end) thread.blocks_signal = false;
    const std::int64_t blocked_cpu = std::max<std::int64_t>(0, observation.record.weight - thread.grain);
    observation.record.weight -= blocked_cpu;
    thread.unsampled.undelivered_blocked_cpu = std::max<std::int64_t>(0, blocked_cpu - delivered_cpu);
}

void GapDetector::detect_process_stop(Roster& roster, std::int64_t deadline) {
    const std::int64_t time = capture::now();
    if (roster.wall_period() == 0) collector_tid_ = 0;
    if (roster.wall_period() == 0 || time < collector_read_time_ + min_read_interval) return;
    const pid_t tid = gettid();
    const std::int64_t active_time = capture::read_thread_clock(tid) + os::run_delay(tid).value_or(0);
    const std::int64_t stop_duration = time - std::max(deadline, std::exchange(collector_read_time_, time)) -
                                       (active_time - std::exchange(collector_active_time_, active_time));
    if (std::exchange(collector_tid_, tid) != tid || stop_duration < min_stop_duration) return;
    for (auto& [serial, thread] : roster.threads()) {
        if (!thread.waits) continue;
        const std::int64_t skipped_time = thread.waits->skip_stopped_time(stop_duration);
        thread.unsampled.off_cpu_time -= can_read_blocked_stacks_ ? 0 : skipped_time;
        deliver_gap(roster, Gap::process_stopped, thread, capture::tick_timer, static_cast<double>(skipped_time));
    }
}

void GapDetector::check_signal_handler() {
    // wick changes the timers' signal before it gives up the handler.
    const int signal = timer_signal();
    is_handler_replaced_ = !is_handler_installed(signal) && timer_signal() == signal;
    is_handler_bypassed_ &= is_handler_replaced_;
    // Now, since the timers are about to be replaced, which resets this state.
    is_any_signal_overdue_ = false;
    if (is_handler_replaced_)
        for_each_slot([&](const Slot& slot) { is_any_signal_overdue_ |= slot.serial != 0 && signal_is_overdue(slot); });
}

void GapDetector::check_proc_files(const Roster& roster) {
    can_read_blocked_stacks_ = roster.wall_period() == 0 || os::can_read_syscall_file();
    if (!can_read_blocked_stacks_) {
        warn_wall_clock_profiles(roster,
                                 "blocked threads have no stacks, since /proc/PID/task/TID/syscall is unreadable");
    }
    if (roster.wall_period() != 0 && !os::run_delay(gettid())) {
        warn_wall_clock_profiles(roster,
                                 "run-queue delay is not measured, since /proc/PID/task/TID/schedstat is unreadable");
    }
}

Gap GapDetector::find_cpu_gap_cause(const Roster& roster, Watched& thread) {
    if (thread.slot != nullptr) thread.unsampled.timer_error = thread.slot->timer_error;
    if (const int error = thread.unsampled.timer_error) {
        roster.note(
            thread, capture::tick_timer,
            std::string("some threads had no timer, since timer_create failed: ") +
                (error == EAGAIN ? "the limit on pending signals (`ulimit -i`) was reached" : std::strerror(error)));
        if (thread.slot != nullptr) retry_timer(*thread.slot, SlotLock());
        return Gap::no_timer;
    }
    if (thread.cpu_weight_this_round > 0) is_handler_bypassed_ = false;
    is_handler_bypassed_ |= is_any_signal_overdue_;
    if (is_handler_bypassed_) return Gap::handler_replaced;
    if (thread.slot != nullptr && thread.unsampled.cpu > unsampled_period_threshold * thread.grain) {
        const int signal = timer_signal();
        thread.blocks_signal = is_timer_signal_blocked(thread, signal);
        if (thread.blocks_signal && signal == SIGPROF) step_aside(Cause::host_uses_sigprof);
    }
    return thread.blocks_signal ? Gap::signals_blocked : Gap::none;
}

double GapDetector::deliver_cpu_gaps(const Roster& roster, Watched& thread, std::int64_t used) {
    UnsampledTime& unsampled = thread.unsampled;
    // Finding the cause can be slow, and a gap loses the part that lies after the end of a profile.
    const std::int64_t time = capture::now();
    const auto deliver = [&](Gap gap, std::int64_t& cpu) {
        const auto weight = static_cast<double>(std::exchange(cpu, 0));
        if (weight > 0) deliver_gap(roster, gap, thread, capture::tick_timer, weight, time);
        return weight;
    };
    // A scan can also find one of wick's threads as it exits, but that one does not go on running.
    if (thread.measured_cpu - thread.start_cpu >= thread.grain)
        deliver(Gap::found_late, unsampled.cpu_before_discovery);

    const auto sampled = static_cast<std::int64_t>(thread.cpu_weight_this_round);
    const std::int64_t missing = used - sampled - unsampled.undelivered_blocked_cpu;
    if (sampled == 0) {
        unsampled.cpu += missing;
    } else {
        unsampled.cpu = missing > unsampled_period_threshold * thread.grain ? missing : 0;
    }
    const double delivered = deliver(Gap::signals_blocked, unsampled.undelivered_blocked_cpu);
    const Gap gap = find_cpu_gap_cause(roster, thread);
    if (gap == Gap::signals_blocked) unsampled.delivered_blocked_cpu += unsampled.cpu;
    return delivered + (gap != Gap::none ? deliver(gap, unsampled.cpu) : 0);
}

void GapDetector::deliver_off_cpu_gap(const Roster& roster, Watched& thread, std::int64_t used,
                                      bool on_collector) const {
    UnsampledTime& unsampled = thread.unsampled;
    const std::int64_t time = std::min(capture::now(), thread.end_time);
    const std::int64_t elapsed = time - std::max(thread.start_time, std::exchange(unsampled.measured_at, time));
    if (can_read_blocked_stacks_ || thread.start_time == 0) {
        unsampled.run_delay.reset();
        return;
    }
    unsampled.off_cpu_time += elapsed - used;
    if (thread.waits) {
        // The run delay is delivered as runnable time. The kernel's count of it ends with the thread.
        const std::optional<std::int64_t> delay = on_collector ? os::run_delay(thread.info.tid) : std::nullopt;
        if (!delay) return;
        unsampled.off_cpu_time -= *delay - std::exchange(unsampled.run_delay, delay).value_or(*delay);
    }
    if (unsampled.off_cpu_time <= 0) return;
    deliver_gap(roster, Gap::wait_unreadable, thread, capture::tick_timer,
                static_cast<double>(std::exchange(unsampled.off_cpu_time, 0)));
}

}  // namespace wick::sampler
