#include "symbols/syscall_wrappers.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>
#include <vector>

#include "symbols/code_references.hpp"

namespace wick::symbols {
namespace {

// `__syscall_cancel`, `__internal_syscall_cancel` and `__syscall_cancel_arch`.
constexpr int max_call_depth = 3;

// Returns the sorted start addresses in the search table of .eh_frame_hdr, which survives stripping.
std::vector<std::uint64_t> read_function_starts(const Section& section) {
    // Version 1, with 32-bit table entries that are relative to the section.
    constexpr std::string_view encodings = "\x01\x1b\x03\x3b";
    constexpr std::size_t header_size = 12, entry_size = 8;
    const std::string_view table = get_contents(section);
    std::vector<std::uint64_t> starts;
    if (!table.starts_with(encodings)) return starts;
    for (std::size_t offset = header_size; offset + entry_size <= table.size(); offset += entry_size) {
        std::int32_t relative_start = 0;
        std::memcpy(&relative_start, &table[offset], sizeof relative_start);
        starts.push_back(section.header.sh_addr + relative_start);
    }
    std::ranges::sort(starts);
    return starts;
}

}  // namespace

RangeIndex<std::uint64_t> find_syscall_wrappers(const ElfFile& file, SymbolTable& symbols) {
    std::vector<std::uint64_t> starts;
    std::string_view text;
    std::uint64_t text_address = 0;
    for (const Section& section : file.sections()) {
        if (section.name == ".eh_frame_hdr") starts = read_function_starts(section);
        if (section.name == ".text") text = get_contents(section), text_address = section.header.sh_addr;
    }
    // Empty unless a function in .text starts at `address`.
    const auto get_function_code = [&](std::uint64_t address) {
        if (address - text_address >= text.size() || !std::ranges::binary_search(starts, address)) {
            return std::string_view();
        }
        const auto next = std::ranges::upper_bound(starts, address);
        return text.substr(address - text_address, next != starts.end() ? *next - address : text.size());
    };

    std::set<std::uint64_t> callers;
    symbols.for_each([&](const SymbolTable::Symbol& symbol) {
        if (std::string_view(symbol.name) == "read") callers.insert(symbol.address);
    });
    RangeIndex<std::uint64_t> wrappers;
    for (int depth = 0; depth < max_call_depth; ++depth) {
        for (const std::uint64_t caller : std::exchange(callers, {})) {
            for_each_code_reference(get_function_code(caller), caller, [&](const CodeReference& reference) {
                if (reference.kind != CodeReference::Kind::call) return;
                const SymbolTable::Symbol* callee = symbols.find_symbol(reference.target);
                if (callee != nullptr && callee->binding != STB_LOCAL) return;
                const std::uint64_t start = reference.target;
                wrappers.add(start, start + get_function_code(start).size(), start);
                callers.insert(start);
            });
        }
    }
    wrappers.sort();
    return wrappers;
}

}  // namespace wick::symbols
