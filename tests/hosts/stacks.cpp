// Programs whose stacks are nearly full, tiny, very deep or left by a jump.
#include <alloca.h>
#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <climits>
#include <csetjmp>

#include "host.hpp"

namespace hosts {
namespace {

// Computes with only `spare` bytes of the current thread's stack left.
[[gnu::noinline]] void compute_near_stack_end(size_t spare) {
    pthread_attr_t attributes;
    void* lowest = nullptr;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);

    const auto left = static_cast<size_t>(static_cast<char*>(__builtin_frame_address(0)) - static_cast<char*>(lowest));
    check(left > spare, "stack is smaller than requested");
    void* used = alloca(left - spare);
    keep(used);
    compute(2'000'000);
    keep(used);
}

void run_on_minimal_stack(size_t spare) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, static_cast<size_t>(PTHREAD_STACK_MIN));
    auto body = [](void* bytes) -> void* {
        while (running()) compute_near_stack_end(*static_cast<size_t*>(bytes));
        return nullptr;
    };
    pthread_t thread;
    check(pthread_create(&thread, &attributes, body, &spare) == 0, "pthread_create fails");
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

HOST_CASE(small_stack, "plain") { run_on_minimal_stack(6 * KiB); }
HOST_CASE(full_stack, "plain") { run_on_minimal_stack(1 * KiB); }

// The thread is at the end of its stack before there is a profile.
HOST_CASE(full_stack_first, "plain opens_late") {
    auto threads = start_threads(2, [] { run_on_minimal_stack(1 * KiB); });
    compute_for(0.02);
    open_profile();
    compute_until_deadline();
}

// Where wick comes by dlopen, it cannot give earlier threads a signal stack before their first sample.
HOST_CASE(small_stack_then_plugin, "plain own_wick") {
    const auto signal_frame = static_cast<size_t>(sysconf(_SC_MINSIGSTKSZ));
    auto threads = start_threads(2, [&] {
        while (running()) compute_near_stack_end(signal_frame + 512);
    });
    const Plugin plugin(HOSTS_WICK_PLUGIN);
    while (running()) check(plugin.call("profile_work", 10'000), "the plugin's profile is empty");
}

void run_fibers(size_t stack_size) {
    struct Fiber {
        GuardedMemory* stack;
        ucontext_t context;
        long turns;
    };
    static ucontext_t scheduler;
    static Fiber* current;

    std::array<Fiber, 16> fibers{};
    for (Fiber& fiber : fibers) {
        fiber.stack = new GuardedMemory(stack_size);
        getcontext(&fiber.context);
        fiber.context.uc_stack = {.ss_sp = fiber.stack->data(), .ss_flags = 0, .ss_size = stack_size};
        auto body = [] {
            for (;;) {
                descend(4, [] { compute(500); });
                ++current->turns;
                swapcontext(&current->context, &scheduler);
            }
        };
        makecontext(&fiber.context, body, 0);
    }
    long rounds = 0;
    for (; running(); ++rounds) {
        for (Fiber& fiber : fibers) {
            current = &fiber;
            swapcontext(&scheduler, &fiber.context);
        }
    }
    for (Fiber& fiber : fibers) {
        check(fiber.turns == rounds, "fiber misses a turn");
        delete fiber.stack;
    }
}

HOST_CASE(fibers, "plain seams") { run_fibers(64 * KiB); }
HOST_CASE(small_fibers, "plain seams") { run_fibers(page_size()); }

HOST_CASE(deep_recursion, "cut") {
    while (running()) check(descend(20'000, [] { compute(500'000); }) == 20'000, "wrong depth");
}

// An over-aligned local beside alloca makes GCC find the caller's frame through memory.
[[gnu::noinline]] void compute_realigned(size_t size) {
    alignas(128) std::array<char, 128> aligned;
    void *fixed = aligned.data(), *varying = alloca(size);
    keep(fixed), keep(varying);
    compute();
    keep(fixed), keep(varying);
}

HOST_CASE(realigned_stack) {
    for (size_t size = 1; running(); size = size % 500 + 1) compute_realigned(size);
}

HOST_CASE(long_jumps, "seams") {
    static jmp_buf target;
    static long thrown, landed;
    while (running()) {
        if (setjmp(target) == 0) {
            descend(6, [] {
                if (++thrown > 0) longjmp(target, 1);
            });
        } else {
            ++landed;
        }
    }
    check(thrown == landed, "jump is lost");
}

// Spends its time inside the vDSO.
HOST_CASE(clock_loop) {
    for (double last = now(); running();) {
        const double next = now();
        check(next >= last, "clock runs backwards");
        last = next;
    }
}

}  // namespace
}  // namespace hosts
