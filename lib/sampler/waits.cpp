#include "sampler/waits.hpp"

#include <algorithm>
#include <utility>

#include "os/proc.hpp"
#include "sampler/watched.hpp"

namespace wick::sampler {
namespace {

// A reading takes two files from /proc, so a thread that stays runnable gets one at this interval at most.
constexpr std::int64_t min_reading_interval = capture::second / 250;

std::optional<SchedulerReading> read_scheduler_counters(pid_t tid, std::int64_t time, std::int64_t cpu_time) {
    const std::optional<os::SchedulerStatus> status = os::read_scheduler_status(tid);
    if (!status) return {};
    return SchedulerReading{time,
                            cpu_time,
                            os::run_delay(tid),
                            status->voluntary_switches,
                            status->involuntary_switches,
                            status->is_runnable};
}

SchedulerReading get_first_reading(const Watched& thread, bool is_new) {
    if (is_new) return {.time = thread.start_time, .cpu_time = thread.start_cpu, .run_delay = 0};
    const std::int64_t time = capture::now(), cpu_time = capture::read_thread_clock(thread.info.tid);
    return read_scheduler_counters(thread.info.tid, time, cpu_time)
        .value_or(SchedulerReading{.time = time, .cpu_time = cpu_time, .is_runnable = false});
}

}  // namespace

Waits::Waits(Watched& thread, bool is_new, std::int64_t last_poll)
    : thread_(thread),
      splitter_(get_first_reading(thread, is_new)),
      looked_at_(splitter_.get_last_reading().time),
      seen_cpu_(splitter_.get_last_reading().cpu_time) {
    // A poll finds few of the threads that live less than a period, so it stands for the whole period.
    if (is_new && last_poll != 0) looked_at_ = std::min(looked_at_, last_poll);
}

void Waits::look(std::int64_t period, bool ends_round, capture::Memory::Copies& copies, Batch& batch) {
    const std::int64_t time = capture::now();
    const std::int64_t cpu = thread_.slot != nullptr ? capture::read_thread_clock(thread_.info.tid) : -1;
    if (cpu < 0) return;
    const std::int64_t gap = time - std::exchange(looked_at_, time);
    const bool has_run = std::exchange(seen_cpu_, cpu) != cpu;
    const std::uint64_t paused = capture::shared.paused | thread_.slot->paused;
    const SchedulerReading& last_reading = splitter_.get_last_reading();

    if (is_blocked_ && !has_run) {
        if (paused != current_.record.paused) flush(batch);
        still_for_ += gap;
        current_.record.weight += gap;
        if (const auto reading = ends_round ? read_scheduler() : std::nullopt) record_reading(*reading);
    } else {
        Observation* ended_wait = is_blocked_ ? &batch.observations[append_current_wait(batch)] : nullptr;
        const bool is_still_queued = last_reading.is_runnable && last_reading.cpu_time == cpu;
        still_for_ = 0;
        is_blocked_ = !is_still_queued && !thread_.slot->waits_for_collector && walk_if_blocked(copies);
        current_.record.weight = is_blocked_ ? gap : 0;
        const bool is_due = ends_round || time - last_reading.time >= min_reading_interval;
        const auto reading = is_due || is_blocked_ || ended_wait != nullptr ? read_scheduler() : std::nullopt;
        if (reading) compute_transition_weights(*reading, gap, period, ended_wait);
    }
    current_.record.time = time;
    current_.record.paused = paused;
}

void Waits::end_thread(const capture::ThreadEndRecord& record, std::int64_t period, Batch& batch) {
    Observation* ended_wait = is_blocked_ ? &batch.observations[append_current_wait(batch)] : nullptr;
    is_blocked_ = false;
    if (record.time <= looked_at_) return;
    const std::int64_t gap = record.time - std::exchange(looked_at_, record.time);
    compute_transition_weights({.time = record.time,
                                .cpu_time = record.cpu,
                                .voluntary_switches = record.voluntary_switches,
                                .involuntary_switches = record.involuntary_switches},
                               gap, period, ended_wait);
}

std::optional<SchedulerReading> Waits::read_scheduler() const {
    std::optional<SchedulerReading> reading = splitter_.get_last_reading();
    // The counters change only if the thread runs.
    if (reading->cpu_time != seen_cpu_) reading = read_scheduler_counters(thread_.info.tid, looked_at_, seen_cpu_);
    if (!reading) return {};
    reading->time = looked_at_;
    reading->is_runnable &= !is_blocked_;
    return reading;
}

OffCpuSplit Waits::record_reading(const SchedulerReading& reading) {
    const OffCpuSplit split = splitter_.split_interval(reading);
    blocked.measure(static_cast<double>(split.blocked));
    wakeup_delays_.add_delay(reading.time, split.wakeup_delay);
    preemption_delays_.add_delay(reading.time, split.preemption_delay);
    return split;
}

// For a poll that finds that the thread has run. It may have left `ended_wait`, and may have entered `current_`.
void Waits::compute_transition_weights(const SchedulerReading& reading, std::int64_t gap, std::int64_t period,
                                       Observation* ended_wait) {
    const std::int64_t unread_time = reading.time - gap - splitter_.get_last_reading().time;
    const OffCpuSplit split = record_reading(reading);
    // A woken thread looks blocked until it runs, so the polls have counted its delay as part of the wait.
    std::int64_t correction = -split.wakeup_delay / std::max<std::int64_t>(1, split.wakeup_count);

    if (gap > 2 * period) {
        // This poll is late, and would stand for too much. The waits at its two ends share the blocked time. Polls on
        // time count a wait from half a period before its start to half a period before its end.
        std::int64_t share = gap / 2;
        if (!split.has_unobserved_wait) {
            const std::int64_t blocked_time = split.blocked - (ended_wait != nullptr ? unread_time : 0);
            share = is_blocked_ && ended_wait != nullptr ? blocked_time / 2 : blocked_time;
            correction = 0;
        }
        correction += share - period / 2;
        if (is_blocked_) current_.record.weight = std::max<std::int64_t>(0, share) + period / 2;
    }
    if (ended_wait == nullptr) return;
    ended_wait->record.weight = std::max<std::int64_t>(0, ended_wait->record.weight + correction);
    ended_wait->record.time += correction > 0 ? correction : 0;
}

bool Waits::walk_if_blocked(capture::Memory::Copies& copies) {
    const std::optional<os::BlockedThread> found = os::find_blocked(thread_.info.tid);
    if (!found) return false;
    // Reading the file has waited for the thread to leave the processor.
    const std::int64_t cpu = capture::read_thread_clock(thread_.info.tid);
    if (cpu != seen_cpu_) return false;

    capture::Registers registers{};
    registers.set(capture::stack_pointer, found->stack_pointer);
    registers.set(capture::instruction_pointer, found->instruction_pointer);
    registers.set(capture::first_argument, found->first_argument);
    capture::Memory memory(copies);
    capture::Trace trace;
    capture::walk(registers, memory, trace, {thread_.slot->stack_low, thread_.slot->stack_high});

    const detail::StepStack& context = thread_.slot->context;
    const std::uint32_t context_size = context.size.load(std::memory_order_acquire);
    words_.assign(trace.places().begin(), trace.places().end());
    // Through the kernel as well, since the thread may be writing it again.
    for (std::size_t index = 0; index * 8 < context_size; ++index) {
        memory.read(reinterpret_cast<std::uint64_t>(&context.words[index]), words_.emplace_back());
    }
    current_ = {.record = {.cut = trace.is_cut(),
                           .whole = trace.is_whole(),
                           .depth = static_cast<std::uint16_t>(trace.places().size()),
                           .context_size = static_cast<std::uint16_t>(context_size)},
                .thread = &thread_,
                .state = found->state};
    // If it has run meanwhile, its stack may have changed under the walk.
    return capture::read_thread_clock(thread_.info.tid) == cpu;
}

std::size_t Waits::append_current_wait(Batch& batch) {
    current_.offset = batch.words.size();
    batch.words.insert(batch.words.end(), words_.begin(), words_.end());
    batch.observations.push_back(current_);
    current_.record.weight = 0;
    return batch.observations.size() - 1;
}

void Waits::flush(Batch& batch) {
    if (current_.record.weight != 0) append_current_wait(batch);
}

std::int64_t Waits::skip_stopped_time(std::int64_t duration) {
    const std::int64_t cpu = thread_.slot != nullptr ? capture::read_thread_clock(thread_.info.tid) : -1;
    // A stop wakes every thread that it affects, so one that has not run is still in its wait.
    if (cpu < 0 || (is_blocked_ && cpu == seen_cpu_)) return 0;
    const std::int64_t off_cpu_time = capture::now() - looked_at_ - (cpu - seen_cpu_);
    const std::int64_t skipped_time = std::clamp<std::int64_t>(off_cpu_time, 0, duration);
    looked_at_ += skipped_time;
    splitter_.skip_time(skipped_time);
    return skipped_time;
}

void Waits::add_stack_source(const Observation& observation) {
    if (observation.is_cpu_time()) preemption_delays_.add_stack_source(observation);
    if (observation.state != State::running) wakeup_delays_.add_stack_source(observation);
}

void Waits::resolve_delay_stacks(Batch& batch) {
    wakeup_delays_.resolve_stacks(batch);
    preemption_delays_.resolve_stacks(batch);
}

std::int64_t Waits::take_delay_without_stack() {
    return wakeup_delays_.take_unresolved_duration() + preemption_delays_.take_unresolved_duration();
}

}  // namespace wick::sampler
