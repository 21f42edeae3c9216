#include "symbols/debug_readers.hpp"

#include <algorithm>
#include <atomic>
#include <map>

namespace wick::symbols {

DebugReaders::DebugReaders(const ElfFile& file, const ModuleSource& source, const Crew& crew)
    : file_(file), source_(source), crew_(crew), readers_(crew.size) {}

DebugReaders::Reader& DebugReaders::reader(std::size_t member) {
    if (!readers_[member]) readers_[member] = std::make_unique<Reader>(file_, source_);
    return *readers_[member];
}

void DebugReaders::answer(std::span<Query> queries) {
    std::map<std::size_t, std::vector<Query*>> by_unit;
    for (Query& query : queries) {
        if (const auto unit = reader(0).info.unit_at(query.address)) by_unit[*unit].push_back(&query);
    }
    const auto answer_with = [](Reader& reader, std::span<Query* const> of_unit) {
        for (Query* query : of_unit) query->calls = reader.info.find(query->address, query->symbol);
    };

    std::vector<std::pair<Reader**, std::span<Query* const>>> new_units;
    for (const auto& [unit, of_unit] : by_unit) {
        if (Reader*& known = reader_of_[unit]) {
            answer_with(*known, of_unit);
        } else {
            new_units.emplace_back(&known, of_unit);
        }
    }
    std::atomic<std::size_t> next = 0;
    crew_.run(std::clamp<std::size_t>(new_units.size(), 1, crew_.size), [&](std::size_t member) {
        // A reader that is made late may find that the file of dwz has gone, and then knows no unit.
        if (next >= new_units.size() || !reader(member).info.unit_at(new_units[0].second[0]->address)) return;
        for (std::size_t index = 0; (index = next++) < new_units.size();) {
            const auto [owner, of_unit] = new_units[index];
            answer_with(*(*owner = &reader(member)), of_unit);
        }
    });
    for (const auto& reader : readers_) {
        if (reader) reader->dwarf.trim();
    }
}

DebugInfo* DebugReaders::find_reader(std::uint64_t address) {
    const auto unit = reader(0).info.unit_at(address);
    Reader* unit_reader = unit ? reader_of_[*unit] : nullptr;
    return unit_reader != nullptr ? &unit_reader->info : nullptr;
}

bool DebugReaders::intact() const {
    return std::ranges::all_of(readers_, [](const auto& reader) { return !reader || reader->dwarf.intact(); });
}

}  // namespace wick::symbols
