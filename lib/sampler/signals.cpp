#include "sampler/signals.hpp"

#include <unistd.h>

#include "sampler/timers.hpp"

namespace wick::sampler {
namespace {

using capture::Action;
using capture::reserved_signal;
using capture::system_call;

// On less than this, a handler of the host's may not leave room for another signal.
constexpr std::size_t roomy_signal_stack = 128 << 10;

std::atomic<unsigned> causes;
std::atomic<pid_t> owner;
bool installed = false;

Action action_for(int signal) {
    Action action;
    system_call(SYS_rt_sigaction, signal, nullptr, &action, sizeof action.mask);
    return action;
}

void set_action(int signal, const Action& action) {
    system_call(SYS_rt_sigaction, signal, &action, nullptr, sizeof action.mask);
}

bool handles(int signal) { return action_for(signal).handler == capture::handle_signal; }

void keep_out_of_host_handlers() {
    for (int signal = 1; signal < NSIG; ++signal) {
        Action action = action_for(signal);
        // Setting an action that ignores the signal would discard a pending one.
        if ((action.flags & SA_ONSTACK) == 0 || reinterpret_cast<std::uintptr_t>(action.handler) <= 1) continue;
        action.mask |= signal_bit(reserved_signal);
        set_action(signal, action);
    }
}

void step_aside(Cause cause, const SlotLock& lock) {
    if (stepped_aside_for(cause)) return;
    if (timer_signal() == SIGPROF) change_timer_signal(reserved_signal, lock);
    if (installed && handles(SIGPROF)) {
        // Ignoring it first discards the pending ones, which the default action would die of.
        set_action(SIGPROF, {.handler = reinterpret_cast<capture::Handler>(1)});
        set_action(SIGPROF, {});
    }
    if (installed && cause == Cause::small_signal_stack) keep_out_of_host_handlers();
    // Last, since another thread that sees it goes on to use SIGPROF without taking the lock.
    causes |= static_cast<unsigned>(cause);
}

}  // namespace

void install_handlers() {
    const SlotLock lock;
    if (installed) return;
    if (action_for(SIGPROF).handler != nullptr) step_aside(Cause::host_uses_sigprof, lock);

    // glibc's own action has the flags that are needed, and a restorer with unwind data.
    Action action = action_for(reserved_signal);
    capture::shared.next_handler = action.handler;
    action.handler = capture::handle_signal;
    action.flags |= SA_ONSTACK | SA_SIGINFO | SA_RESTART;
    action.mask = ~std::uint64_t{0};
    set_action(reserved_signal, action);
    if (timer_signal() == SIGPROF) set_action(SIGPROF, action);
    if (stepped_aside_for(Cause::small_signal_stack)) keep_out_of_host_handlers();
    installed = true;
}

void step_aside(Cause cause) {
    if (!stepped_aside_for(cause) && state_is_ours()) step_aside(cause, SlotLock());
}

bool stepped_aside_for(Cause cause) { return (causes & static_cast<unsigned>(cause)) != 0; }

void check_sigprof_handler() {
    const auto is_replaced = [] { return timer_signal() == SIGPROF && !handles(SIGPROF); };
    if (!is_replaced() || !state_is_ours()) return;
    // The collector's first round may come before the handlers.
    const SlotLock lock;
    if (installed && is_replaced()) step_aside(Cause::host_uses_sigprof, lock);
}

Room room_on(const stack_t& stack) {
    if ((stack.ss_flags & SS_DISABLE) != 0 || stack.ss_size >= roomy_signal_stack) return Room::enough;
    // The kernel accepts a stack that is too small for its own frame, and kills the process at the first signal.
    const auto frame = static_cast<std::size_t>(sysconf(_SC_MINSIGSTKSZ));
    return stack.ss_size < frame + 512 ? Room::for_no_signal : Room::for_one_signal;
}

void settle_signal_stack(Slot& slot, const stack_t& wanted, const SlotLock& lock) {
    const stack_t own = slot.signal_stack();
    if (wanted.ss_sp == own.ss_sp) return;
    const bool disabled = (wanted.ss_flags & SS_DISABLE) != 0;
    if (disabled || room_on(wanted) == Room::for_no_signal) {
        slot.hidden_stack = disabled ? stack_t{.ss_flags = SS_DISABLE} : wanted;
        system_call(SYS_sigaltstack, &own, nullptr);
    } else if (room_on(wanted) == Room::for_one_signal) {
        step_aside(Cause::small_signal_stack, lock);
    }
}

void retire_host_signal_stack() {
    Slot* slot = state_is_ours() ? own_slot() : nullptr;
    if (slot == nullptr) return;
    const SlotLock lock;
    const stack_t own = slot->signal_stack();
    stack_t former{};
    if (system_call(SYS_sigaltstack, &own, &former) == 0 && former.ss_sp != own.ss_sp) slot->hidden_stack = former;
}

int set_host_action(SetAction set, int signal, const struct sigaction* action, struct sigaction* old) {
    if (signal == SIGPROF && action != nullptr) step_aside(Cause::host_uses_sigprof);
    int result = 0;
    if (action != nullptr && (action->sa_flags & SA_ONSTACK) != 0 && state_is_ours()) {
        struct sigaction changed = *action;
        const SlotLock lock;
        if (installed && stepped_aside_for(Cause::small_signal_stack)) {
            changed.sa_mask.__val[0] |= signal_bit(reserved_signal);
        }
        result = set(signal, &changed, old);
    } else {
        result = set(signal, action, old);
    }
    if (result != 0 || old == nullptr) return result;
    // wick takes SIGPROF only from the default action.
    if (old->sa_sigaction == capture::handle_signal) *old = {};
    old->sa_mask.__val[0] &= ~signal_bit(reserved_signal);
    return 0;
}

bool state_is_ours() { return owner == system_call(SYS_getpid); }

void claim_state() { owner = static_cast<pid_t>(system_call(SYS_getpid)); }

}  // namespace wick::sampler
