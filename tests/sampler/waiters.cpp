#include "sampler/waiters.hpp"

#include <alloca.h>

#include <array>

namespace wick::test::BUILD {

template <class T>
[[gnu::always_inline]] inline void keep(T* memory) {
    asm volatile("" : : "r"(memory) : "memory");
}

// Leaves frame records behind, where `inner` will have locals that it never writes.
[[gnu::noinline]] void decoy(int depth) {
    if (depth > 0) decoy(depth - 1);
    keep(&depth);
}

[[gnu::noinline]] void inner(const Wait& wait) {
    std::array<char, 700> unwritten;
    keep(unwritten.data());
    wait();
    keep(unwritten.data());
}

[[gnu::noinline]] void middle(const Wait& wait, std::size_t room) {
    void* scratch = alloca(room);
    keep(scratch);
    inner(wait);
    keep(scratch);
}

void outer(const Wait& wait) {
    volatile std::size_t room = 200;
    decoy(60);
    middle(wait, room);
    keep(&wait);
}

}  // namespace wick::test::BUILD
