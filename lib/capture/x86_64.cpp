#include "capture/x86_64.hpp"

#include <csignal>
#include <cstddef>

#include "capture/memory.hpp"

asm(R"(
    .pushsection .text
    .globl wick_call_on_stack
    .hidden wick_call_on_stack
    .type wick_call_on_stack, @function
wick_call_on_stack:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size wick_call_on_stack, . - wick_call_on_stack
    .popsection
)");

namespace wick::capture {
namespace {

// The length of `call r/m64`, from its opcode on, given the two bytes after the opcode.
unsigned indirect_call_length(unsigned mod_rm, unsigned sib) {
    const unsigned mode = mod_rm >> 6, base = mod_rm & 7;
    if (mode == 3) return 2;
    const unsigned length = base == 4 ? 3 : 2;
    if (mode == 1) return length + 1;
    return mode == 2 || base == 5 || (base == 4 && (sib & 7) == 5) ? length + 4 : length;
}

// The index in `gregs` of each DWARF register.
constexpr std::array<std::uint8_t, register_count> context_indexes{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                                   REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                                   REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
constexpr std::uint8_t accumulator = 0;     // RAX
constexpr std::uint8_t third_argument = 1;  // RDX

// Reads the first 8 bytes of the function at `address` into `code`, and advances `address` past an `endbr64`.
bool read_function_entry(std::uint64_t& address, std::uint64_t& code, Memory& memory) {
    if (!memory.read(address, code)) return false;
    if (static_cast<std::uint32_t>(code) != 0xfa1e0ff3) return true;
    address += 4;
    return memory.read(address, code);
}

}  // namespace

Registers registers_of(const ucontext_t& context) {
    Registers registers;
    for (unsigned number = 0; number < register_count; ++number) {
        registers.set(number, static_cast<std::uint64_t>(context.uc_mcontext.gregs[context_indexes[number]]));
    }
    return registers;
}

Call call_before(std::uint64_t return_address, Memory& memory) {
    std::uint64_t code = 0;
    if (!memory.read(return_address - 8, code)) return {};
    const auto back = [code](unsigned distance) { return distance == 0 ? 0 : (code >> (64 - 8 * distance)) & 0xff; };
    if (back(5) == 0xe8) {
        return {true, return_address + static_cast<std::uint64_t>(static_cast<std::int64_t>(code) >> 32)};
    }
    for (unsigned length = 2; length <= 7; ++length) {
        const bool is_call = back(length) == 0xff && (back(length - 1) & 0x38) == 0x10;
        if (is_call && indirect_call_length(back(length - 1), back(length - 2)) == length) return {true, 0};
    }
    return {};
}

bool is_return_address(std::uint64_t address, Memory& memory) {
    constexpr std::uint64_t user_space_end = 1ULL << 47;
    constexpr std::uint64_t sigreturn_code = 0x0f0000000fc0c748;  // mov $SYS_rt_sigreturn, %rax; syscall
    if (address < page_size || address >= user_space_end) return false;
    std::uint64_t code = 0;
    return call_before(address, memory).found || (memory.read(address, code) && code == sigreturn_code);
}

bool is_trap(std::uint64_t address, Memory& memory) {
    std::uint64_t code = 0;
    return memory.read(address, code) && ((code & 0xffff) == 0x0b0f || (code & 0xff) == 0xf4);
}

bool is_plt_stub(std::uint64_t address, Memory& memory) {
    std::uint64_t code = 0;
    if (!read_function_entry(address, code, memory)) return false;
    if ((code & 0xff) == 0xf2) code >>= 8;  // The prefix `bnd`.
    return (code & 0xffff) == 0x25ff;       // jmp *slot(%rip)
}

bool has_frame_of_size(std::uint64_t start, std::uint64_t size, Memory& memory) {
    constexpr std::uint32_t set_frame_pointer = 0xe5894855;  // push %rbp; mov %rsp, %rbp
    std::uint64_t code = 0;
    if (!read_function_entry(start, code, memory) || static_cast<std::uint32_t>(code) != set_frame_pointer)
        return false;
    std::uint64_t address = start + sizeof set_frame_pointer;
    for (std::uint64_t pushed = 0; pushed <= saved_registers_size && memory.read(address, code); pushed += 8) {
        const std::uint64_t operation = code & 0xffffff, operand = code >> 24;
        if (operation == 0xec8148) return size == pushed + (operand & 0xffffffff);  // sub $imm32, %rsp
        if (operation == 0xec8348) return size == pushed + (operand & 0xff);        // sub $imm8, %rsp
        if ((code & 0xf8) == 0x50) {                                                // push %rax to %rdi
            address += 1;
        } else if ((code & 0xf8ff) == 0x5041) {  // push %r8 to %r15
            address += 2;
        } else {
            return size == pushed;
        }
    }
    return false;
}

// The kernel passes the context, which lies right above the return address, whether or not SA_SIGINFO is set.
int get_entered_signal(const Registers& registers) {
    const bool is_entry = registers.has(third_argument) && registers.values[third_argument] == registers.sp() + 8 &&
                          registers.has(accumulator) && registers.values[accumulator] == 0 &&
                          registers.has(first_argument) && registers.values[first_argument] < NSIG;
    return is_entry ? static_cast<int>(registers.values[first_argument]) : 0;
}

bool load_interrupted_registers(Registers& registers, Memory& memory) {
    const std::uint64_t saved_registers = registers.values[third_argument] + offsetof(ucontext_t, uc_mcontext.gregs);
    Registers interrupted;
    for (unsigned number = 0; number < register_count; ++number) {
        std::uint64_t value = 0;
        if (!memory.read(saved_registers + context_indexes[number] * sizeof(greg_t), value)) return false;
        interrupted.set(number, value);
    }
    registers = interrupted;
    return true;
}

std::uint64_t size_of_locals(std::uint64_t start, std::uint64_t reached, Memory& memory) {
    constexpr std::uint64_t longest_prologue = 96;
    std::uint64_t code = 0;
    for (std::uint64_t at = start; at < reached && at < start + longest_prologue && memory.read(at, code); ++at) {
        const std::uint64_t operation = code & 0xffffff, operand = code >> 24;
        if (operation == 0xec8148) return operand & 0x7fffffff;  // sub $imm32, %rsp
        // Eight bytes are padding, which also comes before a call with arguments on the stack.
        if (operation == 0xec8348) return (operand & 0x7f) > 8 ? operand & 0x7f : 0;  // sub $imm8, %rsp
        if (operation == 0xc48348 && (operand & 0xff) == 0x80) return 128;            // add $-128, %rsp
    }
    return 0;
}

}  // namespace wick::capture
