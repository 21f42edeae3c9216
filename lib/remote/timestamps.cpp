#include "timestamps.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstddef>

#include <wick/error.hpp>

namespace wick::remote {
namespace {

using namespace std::chrono_literals;

// A slot holds the latest reserved millisecond that is congruent to its index.
using Slot = std::atomic<std::int64_t>;
static_assert(Slot::is_always_lock_free);
constexpr std::size_t slot_count = 4096;
constexpr std::int64_t nanoseconds_per_millisecond = 1'000'000;

Slot* get_slots() {
    static void* const mapping =
        mmap(nullptr, slot_count * sizeof(Slot), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return mapping != MAP_FAILED ? static_cast<Slot*>(mapping) : nullptr;
}

// At load time, so that workers share the table even if each starts its own feed after the fork.
[[gnu::constructor]] void map_slots() {
    const int saved_errno = errno;
    get_slots();
    errno = saved_errno;
}

}  // namespace

std::int64_t reserve_timestamp(std::int64_t timestamp_ns) {
    Slot* const slots = get_slots();
    if (slots == nullptr) throw Error("cannot push: mmap of the shared timestamp table failed");
    // A later reservation dates from before the system clock was set back, and is ignored.
    const std::int64_t horizon_ms = (std::chrono::system_clock::now() + 1min).time_since_epoch() / 1ms;
    for (std::int64_t candidate_ms = timestamp_ns / nanoseconds_per_millisecond;; ++candidate_ms) {
        Slot& slot = slots[static_cast<std::size_t>(candidate_ms) % slot_count];
        // A slot that holds a later millisecond may have held this one.
        std::int64_t reserved_ms = slot;
        const bool is_free = reserved_ms < candidate_ms || (reserved_ms > horizon_ms && reserved_ms != candidate_ms);
        if (is_free && slot.compare_exchange_strong(reserved_ms, candidate_ms)) {
            return candidate_ms * nanoseconds_per_millisecond;
        }
    }
}

}  // namespace wick::remote
