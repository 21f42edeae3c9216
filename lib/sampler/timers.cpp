#include "sampler/timers.hpp"

#include <algorithm>

#include "sampler/random.hpp"

namespace wick::sampler {

std::atomic<std::uint32_t> sampled_threads_version;

namespace {

using capture::system_call;

std::atomic<std::int64_t> period_for_all, tick;
std::atomic<bool> cpu_clocks_are_coarse;
std::atomic<int> signal_number = SIGPROF;
std::uint32_t last_serial = 0;

void delete_timer(Slot& slot) {
    if (const int timer = slot.timer.id.exchange(-1); timer >= 0) system_call(SYS_timer_delete, timer);
}

void replace_timer(Slot& slot) {
    delete_timer(slot);
    const pid_t tid = slot.tid;
    sigevent event{.sigev_value = {.sival_ptr = static_cast<capture::ThreadSlot*>(&slot)},
                   .sigev_signo = signal_number,
                   .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = tid;
    int timer = -1;
    const clockid_t clock = capture::thread_clock_id(tid, capture::ThreadClock::ticked);
    const auto error = static_cast<int>(-system_call(SYS_timer_create, clock, &event, &timer));
    // A thread that has ended needs no timer.
    slot.timer_error = error != 0 && capture::read_thread_clock(tid) >= 0 ? error : 0;
    if (error != 0) return;
    Random random(static_cast<std::uint64_t>(capture::now()));
    const std::int64_t period = std::max(drifting(slot.armed_period, random), tick_length());
    slot.timer.period = period;
    // A thread that has answered no signal of the last timer stays behind.
    if (slot.answered_at_reset < 0 || slot.timer.answered != slot.answered_at_reset) {
        slot.timer.answered = slot.answered_at_reset = capture::read_thread_clock(tid, capture::ThreadClock::ticked);
    }
    slot.timer.id = timer;
    // The random first expiry gives a thread that lives less than a period its fair chance of a sample.
    const itimerspec setting{capture::as_timespec(period), capture::as_timespec(random.up_to(period))};
    system_call(SYS_timer_settime, timer, 0, &setting, nullptr);
}

}  // namespace

std::int64_t tick_length() {
    if (tick.load(std::memory_order_relaxed) == 0) {
        timespec resolution{};
        system_call(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
        // No kernel has a tick this short. gVisor reports 1 ns, and advances its CPU clocks every 10 ms.
        cpu_clocks_are_coarse = capture::nanoseconds(resolution) < capture::second / 10'000;
        tick = cpu_clocks_are_coarse ? capture::second / 100 : capture::nanoseconds(resolution);
    }
    return tick.load(std::memory_order_relaxed);
}

bool has_coarse_cpu_clocks() { return tick_length() != 0 && cpu_clocks_are_coarse; }

void set_common_period(std::int64_t period) {
    if (period == period_for_all) return;
    const SlotLock lock;
    period_for_all = period;
    for_each_slot([&](Slot& slot) { arm(slot, lock); });
}

std::int64_t common_period() { return period_for_all; }

void forget_common_period_in_child() { period_for_all = 0; }

void arm(Slot& slot, const SlotLock& lock) {
    const std::int64_t common = period_for_all, own = slot.own_period;
    const std::int64_t period = common == 0 || own == 0 ? common + own : std::min(common, own);
    if (period == slot.armed_period) return;
    if (period == 0) return disarm(slot, lock);
    if (slot.armed_period == 0) {
        slot.handler.owed[capture::tick_timer] = 0;
        slot.answered_at_reset = -1;
        slot.start_time = capture::now();
        slot.start_cpu = capture::read_thread_clock(slot.tid);
        if (++last_serial == 0) ++last_serial;
        slot.serial = last_serial;
        ++sampled_threads_version;
    }
    slot.armed_period = period;
    replace_timer(slot);
}

void disarm(Slot& slot, const SlotLock&) {
    if (slot.armed_period == 0) return;
    delete_timer(slot);
    slot.armed_period = 0;
    slot.serial = 0;
    for (Slot::Counter& counter : slot.counters) {
        for (auto& descriptor : counter.descriptors) descriptor.store(-1, std::memory_order_relaxed);
        counter.period.store(0, std::memory_order_relaxed);
    }
    ++sampled_threads_version;
}

void retry_timer(Slot& slot, const SlotLock&) {
    if (slot.armed_period != 0 && slot.timer_error != 0) replace_timer(slot);
}

bool signal_is_overdue(const Slot& slot) {
    const std::int64_t ticked = capture::read_thread_clock(slot.tid, capture::ThreadClock::ticked);
    return ticked - slot.timer.answered > 3 * slot.timer.period && !slot.handler.busy;
}

int timer_signal() { return signal_number; }

void change_timer_signal(int signal, const SlotLock&) {
    signal_number = signal;
    for_each_slot([](Slot& slot) {
        if (slot.armed_period != 0) replace_timer(slot);
    });
}

}  // namespace wick::sampler
