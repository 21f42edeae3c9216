// State that the child of a fork must not inherit, since another thread may have been changing it or holding its lock.
#pragma once

#include <sched.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <new>

namespace wick::os {

// Even, and greater in each child.
inline constinit std::atomic<unsigned> process_generation = 2;

inline void begin_new_process() { process_generation += 2; }

// For an object that is never destroyed. A host's LeakSanitizer would report what it points to, and fail the process.
void abandon(const void* object, std::size_t size);

inline void abandon(const void* allocation) { abandon(static_cast<const void*>(&allocation), sizeof allocation); }

// An object that is made at its first use in each process, with no allocation of its own. It is never destroyed, so
// it can be used while the process exits. A child abandons its parent's.
template <class T>
class PerProcess {
public:
    T& operator*() {
        const unsigned current = process_generation.load(std::memory_order_relaxed), making = current + 1;
        for (unsigned found = 0; (found = generation_.load(std::memory_order_acquire)) != current;) {
            if (found == making || !generation_.compare_exchange_strong(found, making)) {
                sched_yield();
                continue;
            }
            if (found != 0) abandon(storage_.data(), storage_.size());
            new (storage_.data()) T();
            generation_.store(current, std::memory_order_release);
        }
        return *std::launder(reinterpret_cast<T*>(storage_.data()));
    }
    T* operator->() { return &**this; }

private:
    std::atomic<unsigned> generation_ = 0;
    alignas(T) std::array<std::byte, sizeof(T)> storage_{};
};

}  // namespace wick::os
