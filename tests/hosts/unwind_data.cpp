// Code whose unwind data is missing or wrong.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "host.hpp"

namespace hosts {
namespace {

// Sums 1..n while rbp holds `scratch`.
using SumWithScratch = uint64_t (*)(uint64_t n, uintptr_t scratch);

// Tries values that are wild, unreadable, cyclic, half readable or about to be unmapped.
void try_odd_rbp(SumWithScratch sum) {
    constexpr uint64_t n = 1'000'000;
    GuardedMemory memory(page_size());
    const auto start = reinterpret_cast<uintptr_t>(memory.data());
    const uintptr_t end = start + memory.size();
    std::fill_n(reinterpret_cast<uintptr_t*>(memory.data()), 2, start);
    for (uintptr_t scratch : {uintptr_t{0}, uintptr_t{1}, ~uintptr_t{0} / 3, start - 64, start, end - 4}) {
        check(sum(n, scratch) == n * (n + 1) / 2, "wrong sum");
    }
}

void sum_in_turn(std::initializer_list<SumWithScratch> sums) {
    while (running()) {
        for (const SumWithScratch sum : sums) try_odd_rbp(sum);
    }
}

// Generated code in an anonymous mapping has no unwind information.
SumWithScratch generate_sum() {
    constexpr unsigned char code[] = {
        0x55,              // push rbp
        0x48, 0x89, 0xf5,  // mov rbp, rsi
        0x31, 0xc0,        // xor eax, eax
        0x48, 0x01, 0xf8,  // again: add rax, rdi
        0x48, 0xff, 0xcf,  // dec rdi
        0x75, 0xf8,        // jnz again
        0x5d,              // pop rbp
        0xc3,              // ret
    };
    static GuardedMemory memory(page_size());
    memcpy(memory.data(), code, sizeof code);
    memory.protect(PROT_READ | PROT_EXEC);
    return reinterpret_cast<SumWithScratch>(memory.data());
}

HOST_CASE(jit, "plain broken_stacks") { sum_in_turn({generate_sum()}); }

// rbp is left pointing to memory that another thread keeps taking away.
void sum_with_vanishing_rbp(SumWithScratch sum) {
    GuardedMemory memory(page_size());
    auto thread = start_threads(1, [&] {
        while (running()) memory.protect(PROT_NONE), memory.protect(PROT_READ);
    });
    constexpr uint64_t n = 1'000'000;
    while (running()) check(sum(n, reinterpret_cast<uintptr_t>(memory.data())) == n * (n + 1) / 2, "wrong sum");
}

HOST_CASE(jit_beside_unmapping, "plain broken_stacks") { sum_with_vanishing_rbp(generate_sum()); }

// Defines the same sum in this program, with `directives` for its unwind data.
#define SUM_WITH_UNWIND_DATA(name, directives)                                                             \
    extern "C" uint64_t name(uint64_t, uintptr_t);                                                         \
    asm(".pushsection .text; .type " #name ", @function; " #name ": .cfi_startproc " directives            \
        "; push %rbp; mov %rsi, %rbp; xor %eax, %eax; 1: add %rdi, %rax; dec %rdi; jnz 1b; pop %rbp; ret;" \
        ".cfi_endproc; .size " #name ", . - " #name "; .popsection")

SUM_WITH_UNWIND_DATA(sum_forgetting_push, "");
SUM_WITH_UNWIND_DATA(sum_with_huge_frame, "; .cfi_def_cfa_offset 0x7ffffff0");
SUM_WITH_UNWIND_DATA(sum_with_far_return, "; .cfi_offset %rip, -0x40000000");
SUM_WITH_UNWIND_DATA(sum_trusting_rbp, "; .cfi_def_cfa %rbp, 16");
SUM_WITH_UNWIND_DATA(sum_calling_itself, "; .cfi_def_cfa_offset 0; .cfi_same_value %rip");
SUM_WITH_UNWIND_DATA(sum_as_own_signal_frame, "; .cfi_signal_frame; .cfi_def_cfa_offset 0; .cfi_same_value %rip");
SUM_WITH_UNWIND_DATA(sum_without_cfa, "simple");
SUM_WITH_UNWIND_DATA(sum_with_unknown_base, "; .cfi_def_cfa 99, 16");
SUM_WITH_UNWIND_DATA(sum_with_unknown_register, "; .cfi_register %rip, 99");
SUM_WITH_UNWIND_DATA(sum_with_unknown_column, "; .cfi_return_column 99");
// DW_CFA_restore_state, with none remembered.
SUM_WITH_UNWIND_DATA(sum_restoring_nothing, "; .cfi_escape 0x0b");
// DW_CFA_def_cfa_expression with: a skip back to itself; a push in a loop; a load from 0; a division by 0; no operand.
SUM_WITH_UNWIND_DATA(sum_with_endless_rule, "; .cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff");
SUM_WITH_UNWIND_DATA(sum_with_growing_rule, "; .cfi_escape 0x0f, 4, 0x30, 0x2f, 0xfc, 0xff");
SUM_WITH_UNWIND_DATA(sum_loading_null, "; .cfi_escape 0x0f, 2, 0x30, 0x06");
SUM_WITH_UNWIND_DATA(sum_dividing_by_zero, "; .cfi_escape 0x0f, 3, 0x31, 0x30, 0x1b");
SUM_WITH_UNWIND_DATA(sum_lacking_operands, "; .cfi_escape 0x0f, 2, 0x22, 0x22");

HOST_CASE(wrong_offsets, "plain broken_stacks") {
    sum_in_turn({sum_forgetting_push, sum_with_huge_frame, sum_with_far_return, sum_trusting_rbp, sum_calling_itself,
                 sum_as_own_signal_frame});
}

// A direct call gives the return address away.
HOST_CASE(forgotten_push, "plain") {
    constexpr uint64_t n = 1'000'000;
    while (running()) check(sum_forgetting_push(n, n) == n * (n + 1) / 2, "wrong sum");
}

HOST_CASE(printing_doubles, "plain") {
    while (running()) check(std::to_string(1e300).size() == 308, "wrong text");
}

HOST_CASE(wrong_rules, "plain broken_stacks") {
    sum_in_turn({sum_without_cfa, sum_with_unknown_base, sum_with_unknown_register, sum_with_unknown_column,
                 sum_restoring_nothing});
}

HOST_CASE(wrong_expressions, "plain broken_stacks") {
    sum_in_turn(
        {sum_with_endless_rule, sum_with_growing_rule, sum_loading_null, sum_dividing_by_zero, sum_lacking_operands});
}

HOST_CASE(wrong_base_beside_unmapping, "plain broken_stacks") { sum_with_vanishing_rbp(sum_trusting_rbp); }

}  // namespace
}  // namespace hosts
