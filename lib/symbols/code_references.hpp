// Finds the x86-64 instructions that refer to a code address. It matches bytes and does not decode instruction
// lengths, so a caller must check each target against known function starts.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace wick::symbols {

struct CodeReference {
    enum class Kind { call, relative_load, absolute_load };
    Kind kind;
    std::uint64_t source;  // An address inside the instruction.
    std::uint64_t target;
};

// Calls `visit` with each `CodeReference` in `code`, whose first byte is at `code_address`.
template <class Visit>
void for_each_code_reference(std::string_view code, std::uint64_t code_address, Visit visit) {
    using Kind = CodeReference::Kind;
    for (std::size_t index = 1; index + sizeof(std::int32_t) <= code.size(); ++index) {
        std::int32_t operand = 0;
        std::memcpy(&operand, &code[index], sizeof operand);
        const std::uint64_t source = code_address + index;
        const std::uint64_t relative_target = source + sizeof operand + operand;
        const auto previous = static_cast<unsigned char>(code[index - 1]);
        if (previous == 0xe8) {  // call rel32
            visit(CodeReference{Kind::call, source, relative_target});
        } else if ((previous & 0xc7) == 0x05 && index > 1 && code[index - 2] == '\x8d') {  // lea rel32(%rip), %reg
            visit(CodeReference{Kind::relative_load, source, relative_target});
        } else if ((previous & 0xf8) == 0xb8) {  // mov $imm, %reg
            visit(CodeReference{Kind::absolute_load, source, static_cast<std::uint32_t>(operand)});
        }
    }
}

}  // namespace wick::symbols
