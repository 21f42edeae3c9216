#include "symbols/openmp_regions.hpp"

#include "symbols/code_references.hpp"

namespace wick::symbols {

std::optional<std::uint64_t> OpenMpRegions::find_launch_address(std::uint64_t address) {
    // The limit ends a cycle of references.
    constexpr int max_nesting_depth = 16;
    for (int depth = 0; depth < max_nesting_depth; ++depth) {
        const SymbolTable::Symbol* symbol = symbols_.find_symbol(address);
        if (symbol == nullptr || !is_anonymous_region(symbol->name)) {
            return depth > 0 && symbol != nullptr ? std::optional(address) : std::nullopt;
        }
        if (!is_scanned_) scan_code();
        address = launch_addresses_[symbol->address];
        if (address == 0) break;
    }
    return std::nullopt;
}

void OpenMpRegions::scan_code() {
    is_scanned_ = true;
    GElf_Ehdr header;
    if (file_ == nullptr || gelf_getehdr(file_->elf(), &header) == nullptr || header.e_machine != EM_X86_64) return;
    symbols_.for_each([&](const SymbolTable::Symbol& symbol) {
        if (is_anonymous_region(symbol.name)) launch_addresses_[symbol.address] = 0;
    });
    for (const Section& section : file_->sections()) {
        if ((section.header.sh_flags & SHF_EXECINSTR) == 0) continue;
        for_each_code_reference(get_contents(section), section.header.sh_addr, [&](const CodeReference& reference) {
            if (reference.kind == CodeReference::Kind::absolute_load && header.e_type != ET_EXEC) return;
            const auto region = launch_addresses_.find(reference.target);
            if (region == launch_addresses_.end() || region->second != 0) return;
            const SymbolTable::Symbol* source = symbols_.find_symbol(reference.source);
            if (source != nullptr && source->address != reference.target) region->second = reference.source;
        });
    }
}

}  // namespace wick::symbols
