#include "capture/thread_slot.hpp"

#include <sys/syscall.h>

#include "capture/x86_64.hpp"

namespace wick::capture {

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadSlot* this_thread_slot = nullptr;

std::int64_t read_thread_clock(pid_t tid, ThreadClock clock) {
    timespec time{};
    return system_call(SYS_clock_gettime, thread_clock_id(tid, clock), &time) == 0 ? nanoseconds(time) : -1;
}

std::int64_t ticked_kernel_time(pid_t tid) {
    // In this order, a tick between the two reads cannot pass for one in the kernel.
    const std::int64_t all = read_thread_clock(tid, ThreadClock::ticked);
    return all - read_thread_clock(tid, ThreadClock::ticked_in_user_mode);
}

}  // namespace wick::capture
