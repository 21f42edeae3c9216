#include "sampler/hooks.hpp"

#include "os/own_thread.hpp"
#include "sampler/lone_calls.hpp"
#include "sampler/next.hpp"
#include "sampler/sampler.hpp"
#include "sampler/signals.hpp"

// What glibc gives C++ runtimes for thread-local destructors, which `exit` runs before all else.
extern "C" int __cxa_thread_atexit_impl(void (*function)(void*), void* argument, void* in_library);

namespace wick::sampler {
namespace {

using SetMask = int(int, const sigset_t*, sigset_t*);
using SetHandler = sighandler_t(int, sighandler_t);

constinit Next<std::remove_pointer_t<CreateThread>> next_pthread_create("pthread_create");
constinit Next<std::remove_pointer_t<SetAction>> next_sigaction("sigaction");
constinit Next<SetHandler> next_signal("signal"), next_sysv_signal("__sysv_signal"), next_sigset("sigset");
constinit Next<SetMask> next_sigprocmask("sigprocmask"), next_pthread_sigmask("pthread_sigmask");
constinit Next<int(const stack_t*, stack_t*)> next_sigaltstack("sigaltstack");

std::atomic<bool> active, in_effect;
// Another library's constructor may run first, and start a thread that collects all signals.
std::atomic<bool> sigprof_was_blocked;
// Its address marks the call by which wick tries its own hook.
sigset_t trial;

bool called_by_host() { return active.load(std::memory_order_acquire) && !os::acting_for_wick; }

int set_mask(SetMask* next, int how, const sigset_t* mask, sigset_t* old) {
    if (old == &trial) in_effect = true;
    if (mask != nullptr && how != SIG_UNBLOCK && !os::acting_for_wick && (mask->__val[0] & signal_bit(SIGPROF)) != 0) {
        if (!active) sigprof_was_blocked = true;
        if (active) step_aside(Cause::host_uses_sigprof);
    }
    return next(how, mask, old);
}

sighandler_t set_handler(SetHandler* next, int signal, sighandler_t handler) {
    if (signal == SIGPROF && called_by_host()) step_aside(Cause::host_uses_sigprof);
    const sighandler_t old = next(signal, handler);
    // The child of a vfork has inherited wick's handler.
    return reinterpret_cast<void*>(old) == reinterpret_cast<void*>(capture::handle_signal) ? SIG_DFL : old;
}

}  // namespace

void activate() {
    if (active) return;
    next_pthread_create.get(), next_sigaction.get(), next_signal.get(), next_sysv_signal.get(), next_sigset.get();
    next_sigprocmask.get(), next_pthread_sigmask.get(), next_sigaltstack.get();
    prepare_lone_calls();
    reinterpret_cast<SetMask*>(dlsym(RTLD_DEFAULT, "pthread_sigmask"))(SIG_BLOCK, nullptr, &trial);

    claim_state();
    os::prepare_own_threads();
    prepare_slots();
    prepare_sampler();
    active.store(true, std::memory_order_release);
    if (in_effect) {
        adopt_this_thread();
        __cxa_thread_atexit_impl([](void*) { retire_host_signal_stack(); }, nullptr, &active);
        if (sigprof_was_blocked) step_aside(Cause::host_uses_sigprof);
    } else {
        step_aside(Cause::no_hooks);
    }
}

bool hooks_are_in_effect() { return in_effect; }

WICK_HOOK int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                             void* argument) noexcept {
    if (!called_by_host() || !state_is_ours()) return next_pthread_create.get()(thread, attributes, routine, argument);
    return create_host_thread(next_pthread_create.get(), thread, attributes, routine, argument);
}

WICK_HOOK int sigaction(int signal, const struct sigaction* action, struct sigaction* old) noexcept {
    if (!called_by_host()) return next_sigaction.get()(signal, action, old);
    return set_host_action(next_sigaction.get(), signal, action, old);
}

WICK_HOOK sighandler_t signal(int signal, sighandler_t handler) noexcept {
    return set_handler(next_signal.get(), signal, handler);
}

// What `signal` means in strict ISO C.
WICK_HOOK sighandler_t __sysv_signal(int signal, sighandler_t handler) noexcept {
    return set_handler(next_sysv_signal.get(), signal, handler);
}

WICK_HOOK sighandler_t sigset(int signal, sighandler_t handler) noexcept {
    return set_handler(next_sigset.get(), signal, handler);
}

WICK_HOOK int sigprocmask(int how, const sigset_t* mask, sigset_t* old) noexcept {
    return set_mask(next_sigprocmask.get(), how, mask, old);
}

WICK_HOOK int pthread_sigmask(int how, const sigset_t* mask, sigset_t* old) noexcept {
    return set_mask(next_pthread_sigmask.get(), how, mask, old);
}

WICK_HOOK int sigaltstack(const stack_t* stack, stack_t* old) noexcept {
    const bool ours = called_by_host() && state_is_ours();
    const Room room = ours && stack != nullptr ? room_on(*stack) : Room::enough;
    if (room == Room::for_one_signal) step_aside(Cause::small_signal_stack);
    // Only in need, since a sanitizer comes here first on each new thread, and on wick's own too.
    Slot* slot = room == Room::for_no_signal ? adopt_this_thread() : ours ? own_slot() : nullptr;
    if (slot == nullptr) return next_sigaltstack.get()(stack, old);

    const stack_t wanted = stack != nullptr ? *stack : stack_t{};
    const SlotLock lock;
    if (next_sigaltstack.get()(stack, old) != 0) return -1;
    if (old != nullptr && old->ss_sp == slot->signal_stack().ss_sp) *old = slot->hidden_stack;
    if (stack != nullptr) settle_signal_stack(*slot, wanted, lock);
    return 0;
}

}  // namespace wick::sampler
