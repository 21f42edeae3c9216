// Which signal the timers raise. It is SIGPROF until the host shows any interest in that. Then wick hands it back for
// good and moves to glibc's reserved signal, which perf events always use.
#pragma once

#include "sampler/slot.hpp"

namespace wick::sampler {

enum class Cause : std::uint8_t {
    host_uses_sigprof = 1,
    small_signal_stack = 2,  // The host's handlers on it have no room for wick's signal on top.
    no_hooks = 4,            // So wick would not see the host take SIGPROF in time.
};

// Call it before the first timer is armed, and after the first thread was created: glibc then installs its handler.
void install_handlers();

// Safe in a signal handler.
void step_aside(Cause cause);
bool stepped_aside_for(Cause cause);

// Steps aside if the host has taken SIGPROF in a way that passes by the hooks.
void check_sigprof_handler();

// What a signal stack of the host's has room for. A disabled one lacks nothing.
enum class Room : std::uint8_t { for_no_signal, for_one_signal, enough };
Room room_on(const stack_t& stack);

// Decides between wick's signal stack and `wanted`, which the host has just set or disabled on the calling thread.
void settle_signal_stack(Slot& slot, const stack_t& wanted, const SlotLock& lock);

// Puts wick's signal stack in place of the host's on the calling thread, which is about to exit. Programs free theirs
// without disabling it, since they expect no more signals.
void retire_host_signal_stack();

// The host's sigaction, as if wick were not there.
using SetAction = int (*)(int, const struct sigaction*, struct sigaction*);
int set_host_action(SetAction set, int signal, const struct sigaction* action, struct sigaction* old);

// False in the child of a vfork or of a bare clone, whose memory holds another process's state.
bool state_is_ours();
void claim_state();

}  // namespace wick::sampler
