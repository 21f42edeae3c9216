// All that wick knows of the processor: its registers, its system calls and a few of its instructions.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <type_traits>

#if !defined(__x86_64__)
#error "wick runs on x86-64 alone. A port replaces lib/capture/x86_64.*"
#endif

namespace wick::capture {

class Memory;

// DWARF's numbers, which libunwind shares.
constexpr std::uint8_t base_register = 3;   // RBX: the loader's trampolines keep their frame in it.
constexpr std::uint8_t first_argument = 5;  // RDI: vfork keeps its return address in it.
constexpr std::uint8_t frame_pointer = 6;
constexpr std::uint8_t stack_pointer = 7;
constexpr std::uint8_t instruction_pointer = 16;
constexpr std::uint8_t register_count = 17;

// What a walk carries from frame to frame, besides the stack and instruction pointers.
constexpr std::array<std::uint8_t, 2> kept_registers{frame_pointer, base_register};

struct Registers {
    std::array<std::uint64_t, register_count> values;
    std::uint32_t known = 0;

    // Clang would copy this much by calling memcpy, which sanitizers intercept.
    Registers() = default;
    [[gnu::always_inline]] Registers(const Registers& other) { *this = other; }
    [[gnu::always_inline]] Registers& operator=(const Registers& other) {
        for (unsigned number = 0; number < register_count; ++number) values[number] = other.values[number];
        known = other.known;
        return *this;
    }

    [[nodiscard]] bool has(unsigned number) const { return ((known >> number) & 1) != 0; }
    [[nodiscard]] std::uint64_t sp() const { return values[stack_pointer]; }
    [[nodiscard]] std::uint64_t ip() const { return values[instruction_pointer]; }
    void set(unsigned number, std::uint64_t value) {
        values[number] = value;
        known |= 1U << number;
    }
};

Registers registers_of(const ucontext_t& context);

// A system call that leaves errno alone and that no library can intercept. Returns the result or minus the error.
template <class... Arguments>
[[gnu::always_inline]] inline long system_call(long number, Arguments... arguments) {
    [[maybe_unused]] constexpr auto word = []<class T>(T value) {
        if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
            return reinterpret_cast<long>(value);
        } else {
            return static_cast<long>(value);
        }
    };
    const std::array<long, 6> words{word(arguments)...};
    register long fourth asm("r10") = words[3];
    register long fifth asm("r8") = words[4];
    register long sixth asm("r9") = words[5];
    asm volatile("syscall"
                 : "+a"(number)
                 : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
                 : "rcx", "r11", "memory");
    return number;
}

// The time stamp counter. Unlike the kernel's clock, it does not wait for earlier instructions.
inline std::uint64_t read_cycles() { return __builtin_ia32_rdtsc(); }

// Calls `function` on the stack that ends at `top`.
extern "C" void wick_call_on_stack(void* argument, void (*function)(void*), void* top);

// The instruction that ends where a return address points.
struct Call {
    bool found = false;
    std::uint64_t target = 0;  // 0 for an indirect call.
};
Call call_before(std::uint64_t return_address, Memory& memory);

// Whether `address` follows a call, or is the code that a signal handler returns to.
bool is_return_address(std::uint64_t address, Memory& memory);

// Whether the instruction at `address` is `ud2` or `hlt`.
bool is_trap(std::uint64_t address, Memory& memory);

// Whether the code at `address` is a PLT stub, which jumps to a function through the global offset table.
bool is_plt_stub(std::uint64_t address, Memory& memory);

// Whether the function at `start` has a standard prologue that sets the frame pointer, and then lowers the stack
// pointer by exactly `size` bytes.
bool has_frame_of_size(std::uint64_t start, std::uint64_t size, Memory& memory);

// If `registers` have the values with which the kernel enters a signal handler, returns the signal's number, or else 0.
int get_entered_signal(const Registers& registers);

// Replaces `registers`, which are those of a signal handler's entry, by those of the code that the signal interrupted.
bool load_interrupted_registers(Registers& registers, Memory& memory);

// A function that keeps a frame pointer saves its caller's there, right below the return address.
constexpr std::uint64_t frame_record_size = 16;

// Between that record and its locals, a function saves registers and pads its frame by this much at most.
constexpr std::uint64_t saved_registers_size = 48;

// The stack pointer is a multiple of this before each call.
constexpr std::uint64_t stack_alignment = 16;

// The room for locals that the function at `start` makes before it reaches `reached`. 0 if it makes none.
std::uint64_t size_of_locals(std::uint64_t start, std::uint64_t reached, Memory& memory);

// What the first function of a fiber returns to, given a context that makecontext has just filled.
inline std::uint64_t first_return_address(const ucontext_t& fiber) {
    return *reinterpret_cast<const std::uint64_t*>(fiber.uc_mcontext.gregs[REG_RSP]);
}

}  // namespace wick::capture
