// Reads a file's DWARF on several threads. libdw's readers cannot be shared, so each thread has its own, and a unit
// stays with the reader that has decoded it.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "symbols/crew.hpp"
#include "symbols/debug_info.hpp"

namespace wick::symbols {

class DebugReaders {
public:
    struct Query {
        std::uint64_t address;
        const char* symbol;                  // It covers the address, or is null.
        std::vector<DebugInfo::Call> calls;  // The answer, as `DebugInfo::find` gives it.
    };

    // `file` and `source` must outlive this.
    DebugReaders(const ElfFile& file, const ModuleSource& source, const Crew& crew);

    // Leaves a query that lies in no unit as it is.
    void answer(std::span<Query> queries);

    // Returns the reader that has answered a query in the unit at `address`, or null.
    DebugInfo* find_reader(std::uint64_t address);

    // Whether the other files can still be read.
    [[nodiscard]] bool intact() const;

private:
    struct Reader {
        DwarfFile dwarf;
        DebugInfo info{dwarf};

        Reader(const ElfFile& file, const ModuleSource& source) : dwarf(file, source) {}
    };

    Reader& reader(std::size_t member);

    const ElfFile& file_;
    const ModuleSource& source_;
    Crew crew_;
    std::vector<std::unique_ptr<Reader>> readers_;        // Each is made when it is first needed.
    std::unordered_map<std::size_t, Reader*> reader_of_;  // By the unit's number.
};

}  // namespace wick::symbols
