#include "os/per_process.hpp"

#include <sys/mman.h>

extern "C" [[gnu::weak]] void __lsan_register_root_region(const void* start, std::size_t size);

namespace wick::os {

// Not by memcpy, which the sanitizer checks: a stack has gaps that it has poisoned.
[[gnu::no_sanitize_address]] void abandon(const void* object, std::size_t size) {
    if (__lsan_register_root_region == nullptr) return;
    void* copy = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED) return;
    const auto* bytes = static_cast<const volatile char*>(object);
    for (std::size_t index = 0; index < size; ++index) static_cast<char*>(copy)[index] = bytes[index];
    __lsan_register_root_region(copy, size);
}

}  // namespace wick::os
