#include "capture/handler.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>

namespace wick::capture {

constinit Shared shared{};

namespace {

constexpr std::uint64_t stack_needed = 80 << 10;

// After a costly walk the handler rests, so that it never takes more than a fifth of a thread's time.
constexpr std::int64_t rest_for_each_nanosecond = 4;
constexpr std::size_t costly_depth = 256;

// A walk that outlasts the period of a perf event would let its signals pile up, and a full queue kills the process.
constexpr std::int64_t slow_walk = 50'000, longest_rest_after_slow_walk = 1'000'000;

[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned threads_found_at_last_search = 0;

struct Signal {
    ThreadSlot& slot;
    Source source;
    const siginfo_t& info;
    ucontext_t& context;
};

// `source_count` for a signal that is not wick's.
Source source_of(const ThreadSlot& slot, const siginfo_t& info) {
    if (info.si_code == SI_TIMER) return info.si_value.sival_ptr == &slot ? tick_timer : source_count;
    for (Source source = fine_clock; source < source_count; ++source) {
        for (const auto& descriptor : slot.counters[source].descriptors) {
            if (descriptor.load(std::memory_order_acquire) == info.si_fd) return source;
        }
    }
    return source_count;
}

void count_perf_signal(ThreadSlot& slot, Source source) {
    ThreadSlot::Counter& counter = slot.counters[source];
    const std::uint32_t count = counter.signal_count.fetch_add(1, std::memory_order_relaxed) + 1;
    if (source < first_event || count != counter.wakeup_signal_count.load(std::memory_order_relaxed)) return;
    shared.counters_are_due = true;
    wake_collector();
}

std::int64_t weigh_tick(ThreadSlot& slot, const siginfo_t& info) {
    if (info.si_timerid != slot.timer.id.load(std::memory_order_acquire)) return 0;
    const std::int64_t weight = slot.timer.period.load(std::memory_order_relaxed) * (std::int64_t{info.si_overrun} + 1);
    slot.timer.answered.fetch_add(weight, std::memory_order_relaxed);
    return weight;
}

bool fine_sample_is_pending() {
    std::uint64_t pending = 0;
    system_call(SYS_rt_sigpending, &pending, sizeof pending);
    return (pending >> (reserved_signal - 1) & 1) != 0;
}

// The fine clock sees user mode alone, so beside it the tick timer stands for the kernel's time alone.
std::int64_t weigh(const Signal& signal, const Registers& registers, std::int64_t time) {
    ThreadSlot& slot = signal.slot;
    ThreadSlot::Private& own = slot.handler;
    const std::int64_t period =
        slot.counters[std::max(signal.source, fine_clock)].period.load(std::memory_order_relaxed);
    if (signal.source >= first_event) return period;

    const std::uint64_t place = registers.ip() ^ (registers.sp() << 16);
    const std::int64_t since_fine = place == own.last_fine_place ? time - own.last_fine_time : INT64_MAX;
    if (signal.source == fine_clock) {
        const bool is_first = own.last_fine_time == 0;
        own.last_fine_place = place;
        own.last_fine_time = time;
        // Signals that queued up while they were blocked tell nothing of where the time went.
        if (since_fine < period / 8) return 0;
        // A sample stands for the time around it, and the first for all that came before as well.
        return is_first ? period + period / 2 : period;
    }

    const std::int64_t weight = weigh_tick(slot, signal.info);
    if (period == 0) return weight;
    const std::int64_t kernel_time = ticked_kernel_time(slot.tid.load(std::memory_order_relaxed));
    const std::int64_t seen = slot.kernel_time_seen.load(std::memory_order_relaxed);
    if (kernel_time <= seen) return 0;
    slot.kernel_time_seen.store(kernel_time, std::memory_order_relaxed);
    // A tick that hit the delivery of a fine sample is inside the period which that sample stands for. Either signal
    // may come first.
    return since_fine < period || fine_sample_is_pending() ? 0 : kernel_time - seen;
}

void take_sample(const Signal& signal) {
    ThreadSlot& slot = signal.slot;
    slot.handler.recent_rules.prefetch();
    shared.ring.prefetch();
    __builtin_prefetch(&slot.context);
    const Registers registers = registers_of(signal.context);
    const std::int64_t time = now(), own_weight = weigh(signal, registers, time);
    std::int64_t& weight = slot.handler.owed[signal.source];
    weight += own_weight;
    if (own_weight == 0 || time < slot.handler.rest_until) return;

    Memory memory;
    Memory::Copies copies;
    memory.keep_in_reserve(copies);
    if (registers.sp() >= slot.stack_low) memory.trust(registers.sp(), slot.stack_high);
    const unsigned known_modules = module_count();
    Trace trace;
    walk(registers, memory, trace, {slot.stack_low, slot.stack_high});

    slot.handler.recent_rules.remember(trace.places());

    const std::uint32_t context_size = slot.context.size.load(std::memory_order_acquire);
    const SampleRecord record{
        .source = signal.source,
        .cut = trace.is_cut(),
        .whole = trace.is_whole(),
        .depth = static_cast<std::uint16_t>(trace.places().size()),
        .context_size = static_cast<std::uint16_t>(context_size),
        .thread = slot.serial.load(std::memory_order_relaxed),
        .tid = slot.tid.load(std::memory_order_relaxed),
        .time = time,
        .weight = weight,
        .paused = shared.paused.load(std::memory_order_relaxed) | slot.paused.load(std::memory_order_relaxed)};
    if (!push_record({words_of(record), trace.places(), {slot.context.words.data(), (context_size + 7) / 8}})) {
        slot.dropped_weight[signal.source].fetch_add(weight, std::memory_order_relaxed);
        slot.dropped.fetch_add(1, std::memory_order_release);
    }
    weight = 0;
    // A library's file has to be got hold of before it can be deleted.
    if (module_count() != known_modules) wake_collector();
    const std::int64_t end = now(), cost = end - time;
    if (trace.places().size() > costly_depth || !trace.is_whole()) {
        slot.handler.rest_until = end + cost * rest_for_each_nanosecond;
    } else if (cost > slow_walk) {
        slot.handler.rest_until = end + std::min(cost, longest_rest_after_slow_walk);
    }
}

[[gnu::noinline]] void take_sample_keeping_errno(void* signal) {
    const int error = errno;
    take_sample(*static_cast<const Signal*>(signal));
    errno = error;
}

// A thread that has given its slot back gets the signals of perf events until the collector closes them. Among many
// threads a search takes longer than their period, so it is not repeated until it can succeed.
void search_for_own_slot() {
    const unsigned found = shared.threads_found.load(std::memory_order_acquire);
    if (found == threads_found_at_last_search) return;
    threads_found_at_last_search = found;
    this_thread_slot = find_slot(static_cast<pid_t>(system_call(SYS_gettid)));
}

// wick takes SIGPROF only from the default action, which ends the process. One that is not wick's still has to.
void obey_foreign_sigprof(const siginfo_t& info) {
    for (const ThreadSlot* slot = shared.slots.load(std::memory_order_acquire); slot != nullptr; slot = slot->next) {
        if (info.si_code == SI_TIMER && info.si_value.sival_ptr == slot) return;
    }
    Action action;
    system_call(SYS_rt_sigaction, SIGPROF, nullptr, &action, sizeof action.mask);
    // Otherwise a handler of the host's is passing on its own signal.
    if (action.handler != handle_signal) return;
    action = {};
    system_call(SYS_rt_sigaction, SIGPROF, &action, nullptr, sizeof action.mask);
    system_call(SYS_tkill, system_call(SYS_gettid), SIGPROF);
}

}  // namespace

void handle_signal(int signal, siginfo_t* info, void* context) {
    // POLL_HUP marks the signal at which a perf event reaches its signal limit.
    const bool may_be_ours = info->si_code == SI_TIMER || info->si_code == POLL_IN || info->si_code == POLL_HUP;
    if (may_be_ours && this_thread_slot == nullptr) search_for_own_slot();
    ThreadSlot* slot = may_be_ours ? this_thread_slot : nullptr;
    const Source source = slot != nullptr ? source_of(*slot, *info) : source_count;
    if (source == source_count) {
        const Handler next = shared.next_handler.load(std::memory_order_acquire);
        if (signal == reserved_signal && next != nullptr) next(signal, info, context);
        if (signal == SIGPROF) obey_foreign_sigprof(*info);
        return;
    }
    slot->handler.busy = true;
    if (source != tick_timer) count_perf_signal(*slot, source);

    Signal received{*slot, source, *info, *static_cast<ucontext_t*>(context)};
    const stack_t own_stack = slot->signal_stack();
    const auto room = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(&received) -
                                                 reinterpret_cast<std::uintptr_t>(own_stack.ss_sp));
    if (room >= own_stack.ss_size) {
        // The return from the handler installs what the context holds.
        if (received.context.uc_stack.ss_size == 0) received.context.uc_stack = own_stack;
        wick_call_on_stack(&received, take_sample_keeping_errno, slot);
    } else if (room >= stack_needed) {
        take_sample_keeping_errno(&received);
    }
    slot->handler.busy = false;
}

std::int64_t now() {
    timespec time{};
    shared.clock(CLOCK_MONOTONIC, &time);
    return nanoseconds(time);
}

void wake_collector() {
    if (shared.doorbell.exchange(1) == 0) system_call(SYS_futex, &shared.doorbell, FUTEX_WAKE_PRIVATE, 1);
}

bool push_record(std::initializer_list<Ring::Words> parts) {
    const bool pushed = shared.ring.push(parts);
    if (shared.ring.pushed() - shared.ring.popped() > shared.ring.storage().size() / 4) wake_collector();
    return pushed;
}

ThreadSlot* find_slot(pid_t tid) {
    ThreadSlot* slot = shared.slots.load(std::memory_order_acquire);
    while (slot != nullptr && slot->tid.load(std::memory_order_acquire) != tid) slot = slot->next;
    return slot;
}

}  // namespace wick::capture
