// How to get from a frame to its caller's, for one stretch of code.
#pragma once

#include <array>
#include <cstdint>

#include "capture/x86_64.hpp"

namespace wick::capture {

// Bases other than the registers.
constexpr std::uint8_t caller_stack = register_count;  // DWARF's canonical frame address.
constexpr std::uint8_t no_base = register_count + 1;

struct Rule {
    enum class Kind : std::uint8_t {
        none,    // The code has no unwind data that can be used.
        call,    // An ordinary frame.
        signal,  // The kernel's frame for a signal: its caller was interrupted, and may be on another stack.
        root,    // The outermost frame of a thread.
    };

    // One of the caller's registers: base plus offset, or the word at that address.
    struct Value {
        std::int16_t offset = 0;
        std::uint8_t base = no_base;
        bool loaded = false;
    };

    // The caller's stack pointer is found in the same way, and then `stack_addend` is added.
    std::int32_t stack_offset = 0;
    std::int8_t stack_addend = 0;
    std::uint8_t stack_base = no_base;
    bool stack_loaded = false;
    Kind kind = Kind::none;

    Value return_address;
    std::array<Value, kept_registers.size()> kept;
};

// A rule with the addresses that it holds for.
struct RuleRange {
    Rule rule;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t function_start = 0;
};

}  // namespace wick::capture
