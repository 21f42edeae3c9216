// Follows a stack from a set of registers. Whatever the registers and the stack hold, it ends and does not fault.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "capture/modules.hpp"
#include "capture/x86_64.hpp"

namespace wick::capture {

// A stack, innermost frame first. Each place lies inside the instruction that ran or that made the call.
class Trace {
public:
    // A deeper stack keeps this many frames, half from each end.
    static constexpr std::size_t capacity = 1280;

    void push(Place place) {
        places_[depth_ < capacity ? depth_ : half + (depth_ - half) % half] = place;
        ++depth_;
    }
    void keep_innermost() { depth_ = 1; }
    // Keeps the innermost `depth` frames. Fails if a frame to be removed has overwritten another.
    bool shrink(std::size_t depth) {
        if (depth != depth_ && is_cut()) return false;
        depth_ = depth;
        return true;
    }
    void finish(bool reached_root);

    [[nodiscard]] std::span<const Place> places() const { return {places_.data(), is_cut() ? capacity : depth_}; }
    [[nodiscard]] std::size_t get_depth() const { return depth_; }
    [[nodiscard]] bool is_cut() const { return depth_ > capacity; }
    [[nodiscard]] bool is_whole() const { return whole_; }

private:
    static constexpr std::size_t half = capacity / 2;

    std::size_t depth_ = 0;
    bool whole_ = false;
    std::array<Place, capacity> places_;
};

// Where stacks end although no unwind data says so. Set once, before the first walk.
struct Roots {
    std::uint64_t fiber_return = 0;  // What makecontext has a fiber's first function return to.
    std::uint64_t first_stack = 0;   // The stack pointer with which the loader runs constructors.
};
extern constinit Roots roots;

// The stack that a thread was created with. A frame outside it is on a fiber's stack or a signal stack.
struct StackBounds {
    std::uint64_t low = 0;  // Both are 0 if unknown.
    std::uint64_t high = 0;

    [[nodiscard]] bool contains(std::uint64_t address) const { return address - low < high - low; }
    [[nodiscard]] bool excludes(std::uint64_t address) const { return high != 0 && !contains(address); }
};

// Walks from `registers`, of which only the stack and instruction pointers must be known.
void walk(const Registers& registers, Memory& memory, Trace& trace, StackBounds thread_stack = {});

}  // namespace wick::capture
