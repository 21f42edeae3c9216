#include "sampler/slot.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <new>

#include "sampler/signals.hpp"
#include "sampler/timers.hpp"

extern "C" void* __libc_stack_end;

namespace wick::detail {

static constinit StepStack no_stack{};
[[gnu::tls_model("initial-exec")]] __thread StepStack* own_stack = &no_stack;

}  // namespace wick::detail

namespace wick::sampler {

std::atomic<bool> new_threads_wait;

namespace {

using capture::page_size;
using capture::system_call;

pthread_key_t end_of_thread;
bool has_key = false;
Slot* unused_slots = nullptr;
int found_count = 0;
std::atomic<bool> main_ended;
// /proc lists a thread for a while after it has reported its end.
std::array<pid_t, 256> recently_ended_tids;
std::size_t ended_thread_count = 0;

pid_t own_tid() { return static_cast<pid_t>(system_call(SYS_gettid)); }

Slot* take_slot(const SlotLock&) {
    if (Slot* slot = unused_slots) {
        unused_slots = slot->next_unused;
        return slot;
    }
    auto* pages = static_cast<char*>(capture::map_pages(page_size + Slot::signal_stack_size + sizeof(Slot)));
    if (pages == nullptr) return nullptr;
    system_call(SYS_mprotect, pages, page_size, PROT_NONE);
    auto* slot = new (pages + page_size + Slot::signal_stack_size) Slot;
    slot->next = capture::shared.slots.load(std::memory_order_relaxed);
    capture::shared.slots.store(slot, std::memory_order_release);
    return slot;
}

void set_found(Slot& slot, bool found) {
    found_count += static_cast<int>(found) - static_cast<int>(slot.found);
    slot.found = found;
}

void forget_profiles(Slot& slot) {
    slot.own_period = 0;
    slot.paused = 0;
    slot.pause_bits = 0;
}

void give_back(Slot& slot, const SlotLock& lock) {
    disarm(slot, lock);
    slot.tid = 0;
    set_found(slot, false);
    forget_profiles(slot);
    slot.stack_low = slot.stack_high = 0;
    slot.hidden_stack = {.ss_flags = SS_DISABLE};
    slot.context.size = 0;
    slot.context.mode = StepMode::unused;
    slot.handler = {};
    slot.next_unused = unused_slots;
    unused_slots = &slot;
}

void learn_main_stack(Slot& slot) {
    rlimit limit{};
    system_call(SYS_getrlimit, RLIMIT_STACK, &limit);
    // The arguments and the environment lie above, and count against the limit with up to a quarter of it.
    slot.stack_high = reinterpret_cast<std::uint64_t>(__libc_stack_end);
    slot.stack_low = slot.stack_high - std::min<rlim_t>(limit.rlim_cur, 64 << 20) / 4 * 3;
}

// Gives the calling thread `spare`, unless the collector or a hook has been quicker to give it a slot.
Slot* enter(Slot* spare, std::size_t stack_size) {
    const pid_t tid = own_tid();
    Slot* slot = nullptr;
    bool blocks_sigprof = false;
    {
        const SlotLock lock;
        slot = found_count > 0 ? static_cast<Slot*>(capture::find_slot(tid)) : own_slot();
        if (slot != nullptr && spare != nullptr) give_back(*spare, lock);
        if (slot == nullptr) slot = spare != nullptr ? spare : take_slot(lock);
        if (slot == nullptr) return nullptr;

        set_found(*slot, !has_key);
        if (stack_size != 0) {
            // glibc keeps a thread's descriptor in the last page of its stack.
            slot->stack_high = pthread_self();
            slot->stack_low = slot->stack_high - stack_size + page_size;
        } else if (tid == system_call(SYS_getpid)) {
            learn_main_stack(*slot);
        }
        capture::this_thread_slot = slot;
        slot->tid = tid;
        stack_t current{};
        system_call(SYS_sigaltstack, nullptr, &current);
        settle_signal_stack(*slot, current, lock);
        blocks_sigprof = lock.thread_blocks(SIGPROF);
        arm(*slot, lock);
    }
    if (blocks_sigprof) step_aside(Cause::host_uses_sigprof);
    if (has_key) pthread_setspecific(end_of_thread, slot);
    return slot;
}

void wait_for_perf_events(Slot& slot) {
    const std::uint32_t serial = slot.serial;
    if (!new_threads_wait || serial == 0) return;
    slot.waits_for_collector = true;
    capture::wake_collector();
    const std::int64_t deadline = capture::now() + capture::second / 50;
    for (std::uint32_t tended = 0; (tended = slot.tended) != serial && wait_on(slot.tended, tended, deadline);) {
    }
    slot.waits_for_collector = false;
}

struct Start {
    void* (*routine)(void*);
    void* argument;
};

[[gnu::noinline]] Start begin_thread(Slot& reserved) {
    const Start start{reserved.routine, reserved.argument};
    wait_for_perf_events(*enter(&reserved, reserved.stack_size));
    return start;
}

// It ends in a jump, so that it leaves no frame in the host's stacks.
void* run_host_thread(void* slot) {
    const Start start = begin_thread(*static_cast<Slot*>(slot));
    return start.routine(start.argument);
}

void end_thread(void*) {
    Slot* slot = own_slot();
    if (slot == nullptr) return;
    const SlotLock lock;
    const pid_t tid = slot->tid;
    if (const std::uint32_t serial = slot->serial; serial != 0) {
        rusage usage{};
        system_call(SYS_getrusage, RUSAGE_THREAD, &usage);
        capture::ThreadEndRecord record{.signal_blocked = lock.thread_blocks(timer_signal()),
                                        .timer_error = static_cast<std::uint8_t>(slot->timer_error),
                                        .thread = serial,
                                        .tid = tid,
                                        .start_time = slot->start_time,
                                        .start_cpu = slot->start_cpu,
                                        .time = capture::now(),
                                        .cpu = capture::read_thread_clock(tid),
                                        .voluntary_switches = usage.ru_nvcsw,
                                        .involuntary_switches = usage.ru_nivcsw};
        system_call(SYS_prctl, PR_GET_NAME, record.name.data());
        capture::push_record({capture::words_of(record)});
    }
    if (tid == system_call(SYS_getpid)) main_ended = true;
    recently_ended_tids[ended_thread_count++ % recently_ended_tids.size()] = tid;

    stack_t current{};
    system_call(SYS_sigaltstack, nullptr, &current);
    const stack_t none{.ss_flags = SS_DISABLE};
    if (current.ss_sp == slot->signal_stack().ss_sp) system_call(SYS_sigaltstack, &none, nullptr);
    capture::this_thread_slot = nullptr;
    detail::own_stack = &detail::no_stack;
    give_back(*slot, lock);
}

}  // namespace

void prepare_slots() { has_key = pthread_key_create(&end_of_thread, end_thread) == 0; }

int create_host_thread(CreateThread create, pthread_t* thread, const pthread_attr_t* attributes,
                       void* (*routine)(void*), void* argument) {
    Slot* slot = take_slot(SlotLock());
    if (slot == nullptr) return create(thread, attributes, routine, argument);
    slot->routine = routine;
    slot->argument = argument;
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes != nullptr ? attributes : &defaults, &slot->stack_size);
    pthread_attr_destroy(&defaults);

    const int error = create(thread, attributes, run_host_thread, slot);
    if (error != 0) give_back(*slot, SlotLock());
    return error;
}

Slot* adopt_this_thread() {
    Slot* slot = own_slot();
    return slot != nullptr && !slot->found ? slot : enter(nullptr, 0);
}

Slot* adopt_found_thread(pid_t tid) {
    const SlotLock lock;
    Slot* slot = capture::find_slot(tid) == nullptr ? take_slot(lock) : nullptr;
    if (slot == nullptr) return nullptr;
    set_found(*slot, true);
    if (tid == system_call(SYS_getpid)) learn_main_stack(*slot);
    slot->tid = tid;
    ++capture::shared.threads_found;
    arm(*slot, lock);
    return std::ranges::count(recently_ended_tids, tid) == 0 ? slot : nullptr;
}

void release_if_ended(Slot& slot) {
    const SlotLock lock;
    if (slot.tid != 0 && capture::read_thread_clock(slot.tid) < 0) give_back(slot, lock);
}

bool main_thread_has_ended() { return main_ended; }

void keep_only_own_slot_in_child() {
    SlotLock::release_in_child();
    new_threads_wait = false;
    main_ended = false;
    unused_slots = nullptr;
    Slot* slot = own_slot();
    capture::shared.slots = slot;
    found_count = slot != nullptr && slot->found ? 1 : 0;
    if (slot == nullptr) return;
    slot->next = nullptr;
    slot->tid = own_tid();
    slot->handler = {};
    forget_profiles(*slot);
    slot->context.mode = StepMode::unused;
    slot->steps.forget_in_child();
    // The timer stayed with the parent, and its number may come to mean one of the host's.
    slot->timer.id = -1;
    disarm(*slot, SlotLock());
}

}  // namespace wick::sampler
