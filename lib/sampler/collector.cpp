#include "sampler/collector.hpp"

#include <cstring>

#include "os/proc.hpp"
#include "sampler/hooks.hpp"
#include "sampler/signals.hpp"
#include "sampler/timers.hpp"

namespace wick::sampler {
namespace {

using capture::second;
using capture::Source;

constexpr std::int64_t millisecond = second / 1000;
// A look at a still thread costs about a microsecond, so this many are 1% of a core.
constexpr std::int64_t looks_each_second = 10'000;

template <class Record>
Record record_at(const std::uint64_t* words) {
    Record record;
    std::memcpy(static_cast<void*>(&record), words, sizeof record);
    return record;
}

double grain_of(const Observation& observation) {
    return static_cast<double>(observation.record.source == capture::tick_timer ? observation.thread->grain
                                                                                : observation.record.weight);
}

// The fine clock misses little of user mode. What it lacks is the kernel's time, which the ticks stand for, and on a
// crowded machine a thread can be switched out before most of them.
double most_growth_of(const Observation& observation) {
    if (observation.record.source == capture::fine_clock) return 0.05;
    return observation.thread->counters[capture::fine_clock] ? 4 : Account::usual_growth;
}

}  // namespace

std::int64_t Collector::round_interval() const {
    if (roster_.has_counters() || !hooks_are_in_effect()) return 25 * millisecond;
    if (roster_.has_streams()) return 125 * millisecond;
    return roster_.wall_period() != 0 ? 250 * millisecond : second;
}

std::int64_t Collector::work(bool asked) {
    const capture::Ring& ring = capture::shared.ring;
    const bool filling = ring.pushed() - ring.popped() > ring.storage().size() / 8;
    const unsigned modules = capture::module_count();
    const bool has_new_modules = std::exchange(known_modules_, modules) != modules;
    const bool counters_are_due = capture::shared.counters_are_due.exchange(false);
    const bool round_is_due =
        asked || filling || has_new_modules || counters_are_due || capture::now() >= last_round_ + round_interval();
    gap_detector_.detect_process_stop(roster_,
                                      std::max(flush_end_time_, std::min(last_round_ + round_interval(), next_poll_)));
    if (round_is_due) roster_.search();
    roster_.tend(last_poll_);

    const std::int64_t time = capture::now(), wall_period = roster_.wall_period();
    if (wall_period == 0) last_poll_ = 0;
    if (wall_period != 0 && (round_is_due || time >= next_poll_)) poll(time, round_is_due);
    if (round_is_due) {
        last_round_ = time;
        gap_detector_.check_proc_files(roster_);
        gap_detector_.check_signal_handler();
        check_sigprof_handler();
        round(true, asked);
        for (Subscription* subscription : std::vector(roster_.subscriptions())) {
            if (subscription->start() == never) continue;
            if (subscription->request().streamed) report_progress(*subscription);
            if (!subscription->sink().round_ended(asked)) roster_.remove(*subscription);
        }
        // A sink may block during a flush, which is no stop of the process.
        if (asked) flush_end_time_ = capture::now();
    }
    if (roster_.subscriptions().empty()) return never;
    return std::min(last_round_ + round_interval(), wall_period != 0 ? next_poll_ : never);
}

void Collector::poll(std::int64_t time, bool everyone) {
    const std::int64_t period = roster_.wall_period();
    if (!copies_) copies_ = std::make_unique<capture::Memory::Copies>();
    // Where threads are many, one that has long been still is looked at less often, and in the end in rounds alone.
    const bool backs_off = std::ssize(roster_.threads()) * second > looks_each_second * period;
    const auto is_lively = [&](const Watched& thread) { return !backs_off || thread.waits->still_for() < second; };
    if (everyone || polled_version_ != roster_.version()) {
        polled_.clear();
        for (auto& [serial, thread] : roster_.threads()) {
            if (!thread.waits || thread.slot == nullptr) continue;
            if (everyone) thread.waits->look(period, true, *copies_, batch_);
            if (is_lively(thread)) polled_.push_back(&thread);
        }
        polled_version_ = roster_.version();
    }
    for (Watched* thread : everyone ? std::span<Watched*>() : polled_) {
        Waits& waits = *thread->waits;
        if (!backs_off || time - waits.looked_at() >= waits.still_for() / 4)
            waits.look(period, false, *copies_, batch_);
    }
    last_poll_ = time;
    // At random, so that work which repeats at the period cannot hide.
    next_poll_ = time + period / 2 + random_.up_to(period);
}

void Collector::round(bool on_collector, bool is_flush_requested) {
    roster_.update();
    read_ring();
    for (auto& [serial, thread] : roster_.threads()) {
        if (thread.waits && (on_collector || thread.slot == nullptr)) thread.waits->flush(batch_);
    }
    bool shares_samples = false;
    for (Observation& observation : batch_.observations) {
        Watched& thread = *observation.thread;
        thread.sampled_this_round = true;
        if (thread.waits) thread.waits->add_stack_source(observation);
        if (!observation.is_cpu_time()) continue;
        remove_blocked_time(observation);
        thread.cpu_weight_this_round += static_cast<double>(observation.record.weight);
        shares_samples |= !thread.has_own_account;
    }

    // Threads that show no sign of life are read once a second, where they are many.
    const std::int64_t time = capture::now();
    const bool is_full = !on_collector || roster_.threads().size() <= 32 || time >= last_full_round_ + second;
    if (is_full && on_collector) last_full_round_ = time;
    shared_grain_ = 0;
    for (auto& [serial, thread] : roster_.threads()) {
        const bool is_due = thread.cpu_weight_this_round > 0 || (shares_samples && !thread.has_own_account);
        if (is_full || is_due || thread.slot == nullptr) measure_cpu(thread, on_collector);
        measure(thread, on_collector);
    }

    for (const Observation& observation : batch_.observations) {
        Watched& thread = *observation.thread;
        const auto weight = static_cast<double>(observation.record.weight);
        if (observation.is_cpu_time()) {
            cpu_account(thread).expect(weight, grain_of(observation));
        } else if (observation.state != State::running) {
            if (thread.waits) thread.waits->blocked.expect(weight, 1);
        } else if (Counter* counter = thread.counters[observation.record.source].get()) {
            counter->account.expect(weight * counter->scale(), 1);
        }
    }
    for (auto& [serial, thread] : roster_.threads()) {
        if (thread.waits) resolve_run_queue_delays(thread, is_flush_requested);
        if (on_collector) refresh_name(thread, time);
    }
    for (const Observation& observation : batch_.observations) settle(observation);
    batch_.clear();
    // `wick run` ends its intervals without asking the program, so each round reports the open steps to it.
    for (Subscription* subscription : roster_.subscriptions())
        subscription->deliver_steps(roster_.threads(), subscription->request().streamed);

    shared_account_.close(static_cast<double>(shared_grain_));
    for (auto entry = roster_.threads().begin(); entry != roster_.threads().end();) {
        close(entry->second, on_collector);
        entry = retire(entry->second, on_collector) ? roster_.forget(entry) : std::next(entry);
    }
}

void Collector::read_ring() {
    capture::Ring& ring = capture::shared.ring;
    // A writer that was preempted holds up the records behind its own, so it gets a moment to finish.
    for (std::int64_t patience = 200, end = static_cast<std::int64_t>(ring.pushed());
         static_cast<std::int64_t>(ring.popped()) < end;) {
        const std::size_t size = ring.front_size(), offset = batch_.words.size();
        if (size == 0) {
            const timespec moment{0, 100'000};
            if (--patience == 0) return;
            capture::system_call(SYS_nanosleep, &moment, nullptr);
            continue;
        }
        batch_.words.resize(offset + size);
        const std::uint64_t* words = &batch_.words[offset];
        ring.pop(&batch_.words[offset]);
        switch (record_at<capture::RecordKind>(words)) {
            case capture::RecordKind::sample: {
                const auto record = record_at<capture::SampleRecord>(words);
                if (record.thread == 0) break;
                batch_.observations.push_back(
                    {record, &roster_.find(record.thread, record.tid), offset + sizeof record / 8});
                break;
            }
            case capture::RecordKind::thread_end:
                end_thread(record_at<capture::ThreadEndRecord>(words));
                break;
        }
    }
}

void Collector::end_thread(const capture::ThreadEndRecord& record) {
    Watched& thread = roster_.find(record.thread, record.tid);
    if (thread.start_time == 0) thread.measured_cpu = thread.start_cpu = record.start_cpu;
    thread.info.name = record.name.data();
    thread.slot = nullptr;
    thread.start_time = record.start_time;
    thread.end_time = record.time;
    thread.final_cpu = record.cpu;
    thread.reported_end = true;
    thread.blocks_signal = record.signal_blocked;
    // A thread can end before its first poll.
    if (!thread.waits && roster_.is_new_to_wall_clock(thread) && gap_detector_.can_read_blocked_stacks()) {
        thread.waits = std::make_unique<Waits>(thread, true, 0);
    }
    if (thread.waits) thread.waits->end_thread(record, roster_.wall_period(), batch_);
    thread.unsampled.timer_error = record.timer_error;
}

void Collector::measure_cpu(Watched& thread, bool on_collector) {
    if (thread.slot != nullptr) thread.grain = thread.slot->timer.period;
    if (thread.grain == 0) thread.grain = std::max(common_period(), tick_length());
    const std::int64_t cpu = thread.reported_end      ? thread.final_cpu
                             : thread.slot != nullptr ? capture::read_thread_clock(thread.info.tid)
                                                      : -1;
    // A thread that has vanished leaves its last samples as they are.
    const auto used = cpu < 0 ? static_cast<std::int64_t>(thread.cpu_weight_this_round) : cpu - thread.measured_cpu;
    thread.measured_cpu += used;
    thread.name_is_stale |= used > 0;
    if (used > 0 && thread.slot != nullptr) roster_.check_tick_aliasing(thread);
    thread.has_own_account |= thread.measured_cpu - thread.start_cpu >= 8 * thread.grain;
    if (!thread.has_own_account) shared_grain_ = std::max(shared_grain_, thread.grain);
    cpu_account(thread).measure(static_cast<double>(used) - gap_detector_.deliver_cpu_gaps(roster_, thread, used));
    gap_detector_.deliver_off_cpu_gap(roster_, thread, used, on_collector);
}

// Books what a full ring has lost, and the events.
void Collector::measure(Watched& thread, bool on_collector) {
    if (const std::uint64_t dropped =
            thread.slot != nullptr && thread.slot->dropped != 0 ? thread.slot->dropped.exchange(0) : 0) {
        for (Subscription* subscription : roster_.subscriptions()) {
            if (subscription->covers(thread)) subscription->count_dropped(dropped);
        }
        for (Source source = 0; source < capture::source_count; ++source) {
            const auto weight = static_cast<double>(thread.slot->dropped_weight[source].exchange(0));
            if (source < capture::first_event) cpu_account(thread).measure(-weight);
            if (source >= capture::first_event && thread.counters[source])
                thread.counters[source]->account.measure(-weight);
            deliver_gap(roster_, Gap::ring_full, thread, source, weight);
        }
    }
    for (Source source = capture::fine_clock; on_collector && source < capture::source_count; ++source) {
        Counter* counter = thread.counters[source].get();
        if (counter == nullptr) continue;
        counter->measure();
        for (const auto& [gap, count] : counter->take_unsampled_events())
            deliver_gap(roster_, gap, thread, source, count);
        if (counter->count_scale() == 0)
            roster_.note(thread, source, "at times an event got no hardware counter, and is missing");
        if (std::max(counter->scale(), counter->count_scale()) > 1.05)
            roster_.note(thread, source, "events took turns on the hardware, and are scaled up");
    }
}

void Collector::resolve_run_queue_delays(Watched& thread, bool is_flush_requested) {
    thread.waits->resolve_delay_stacks(batch_);
    if (!is_flush_requested && thread.slot != nullptr) return;
    deliver_gap(roster_, Gap::queued_without_stack, thread, capture::tick_timer,
                static_cast<double>(thread.waits->take_delay_without_stack()));
}

void Collector::settle(const Observation& observation) {
    Watched& thread = *observation.thread;
    const capture::SampleRecord& record = observation.record;
    const auto raw = static_cast<double>(record.weight);
    Sample sample = batch_.sample_of(observation);
    double weight = raw;

    if (observation.is_cpu_time()) {
        // A thread that has ended has no later sample to make up a difference.
        const std::int64_t own_grain = thread.reported_end ? 0 : thread.grain;
        const auto coarsest = static_cast<double>(thread.has_own_account ? own_grain : shared_grain_);
        weight = cpu_account(thread).settle(raw, grain_of(observation), coarsest, most_growth_of(observation));
    } else if (observation.state != State::running) {
        const auto period = static_cast<double>(std::max<std::int64_t>(1, roster_.wall_period()));
        // Run-queue delay is exact. For a thread that has ended, the kernel no longer tells it from blocked time.
        const bool is_corrected = observation.state != State::runnable && thread.waits && thread.slot != nullptr;
        if (is_corrected) weight = thread.waits->blocked.settle(raw, 1, period);
        sample.hits = UINT32_MAX;
    } else if (Counter* counter = thread.counters[record.source].get()) {
        weight = counter->account.settle(raw * counter->scale(), 1, counter->period());
    }
    deliver(sample, thread, record.source, weight, record.paused);
}

void Collector::close(Watched& thread, bool on_collector) {
    thread.account.close(static_cast<double>(thread.grain));
    if (thread.waits) thread.waits->blocked.close(static_cast<double>(roster_.wall_period()));
    for (const auto& counter : thread.counters) {
        if (counter) counter->account.close(counter->period());
    }
    if (on_collector) roster_.adapt_counters(thread);
    thread.sampled_this_round = false;
    thread.cpu_weight_this_round = 0;
}

// True if the thread is done with.
bool Collector::retire(Watched& thread, bool on_collector) {
    if (thread.slot != nullptr) return false;
    if (thread.end_time == never) thread.end_time = capture::now();
    const bool has_counters = std::ranges::any_of(thread.counters, [](const auto& counter) { return !!counter; });
    // A thread's last record may come a round after its slot was given back.
    if ((has_counters && !on_collector) || (!thread.reported_end && ++thread.rounds_gone < 2)) return false;
    for (Source source = capture::first_event; source < capture::source_count; ++source) {
        const Gap gap = thread.blocks_signal ? Gap::signals_blocked : Gap::too_brief;
        if (thread.counters[source]) deliver_gap(roster_, gap, thread, source, thread.counters[source]->account.debt());
    }
    for (Subscription* subscription : roster_.subscriptions()) subscription->thread_ended(thread);
    return true;
}

void Collector::refresh_name(Watched& thread, std::int64_t time) {
    const bool is_first = thread.sampled_this_round && thread.named_at == 0;
    const bool is_due = thread.name_is_stale && thread.named_at != 0 && time >= thread.named_at + second;
    if (thread.slot == nullptr || !(is_first || is_due)) return;
    thread.named_at = time;
    thread.name_is_stale = false;
    std::optional<std::string> name = os::thread_name(thread.info.tid);
    if (!name || *name == thread.info.name) return;
    thread.info.name = std::move(*name);
    for (Subscription* subscription : roster_.subscriptions()) subscription->sink().thread_changed(thread.info, false);
}

void Collector::deliver(const Sample& sample, const Watched& thread, Source source, double weight,
                        std::uint64_t paused) {
    for (Subscription* subscription : roster_.subscriptions())
        subscription->deliver(sample, thread, source, weight, paused);
}

void Collector::report_progress(Subscription& subscription) {
    const std::int64_t time = subscription.latest();
    if (subscription.request().clock == Clock::wall) {
        for (const auto& [serial, thread] : roster_.threads()) subscription.count_life(thread, time);
    }
    if (stepped_aside_for(Cause::host_uses_sigprof)) {
        subscription.sink().note("wick left SIGPROF to the program and used another signal");
    }
    if (stepped_aside_for(Cause::small_signal_stack)) {
        subscription.sink().note(
            "handlers on the program's small signal stack count as the code that they interrupted");
    }
    if (has_coarse_cpu_clocks() && subscription.takes(capture::tick_timer)) {
        subscription.sink().note("CPU clocks advance in steps of 10 ms, as under gVisor, so short times are imprecise");
    }
    subscription.report_progress(time);
}

}  // namespace wick::sampler
