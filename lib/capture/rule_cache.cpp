#include "capture/rule_cache.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace wick::capture {
namespace {

// Entries lie in the order of their code, so that a walk with cold caches touches few pages.
constexpr std::size_t entry_count = 1 << 15;
constexpr std::uint64_t block_size = 256;
constexpr std::size_t entries_per_block = 4;
constexpr std::size_t longest_probe = 8;
// How far to each side a rule is spread, so that the next sample in a long function finds it.
constexpr std::uint64_t spread = 1024;

struct Content {
    std::uint32_t version;  // Odd during a write, and 0 in an entry that was never used.
    Rule rule;
};
using ContentWords = std::array<std::uint64_t, 3>;

struct Key {
    std::uint32_t start;  // An ELF virtual address.
    std::uint16_t length;
    ModuleId module;

    [[nodiscard]] bool covers(ModuleId wanted, std::uint64_t offset) const {
        return module == wanted && offset - start < length;
    }
};

// A sequence lock: the first word of the content holds the version.
struct alignas(32) Entry {
    std::atomic<std::uint64_t> key;
    std::array<std::atomic<std::uint64_t>, 3> content;
};

Entry* entries = nullptr;
std::atomic<unsigned> evictions;

Entry& entry_for(ModuleId module, std::uint64_t offset, std::size_t probe) {
    return entries[(module * std::size_t{7919} + offset / block_size * entries_per_block + probe) % entry_count];
}

void store(Entry& entry, Key key, const Rule& rule) {
    std::uint64_t first = entry.content[0].load(std::memory_order_relaxed);
    if (first % 2 != 0 || !entry.content[0].compare_exchange_strong(first, first + 1, std::memory_order_acquire))
        return;
    const auto words = std::bit_cast<ContentWords>(Content{static_cast<std::uint32_t>(first) + 2, rule});
    entry.key.store(std::bit_cast<std::uint64_t>(key), std::memory_order_release);
    entry.content[1].store(words[1], std::memory_order_release);
    entry.content[2].store(words[2], std::memory_order_release);
    entry.content[0].store(words[0], std::memory_order_release);
}

// Gives the block of `offset` an entry for `key`, unless it sees one already.
void add_to_block(std::uint64_t offset, Key key, const Rule& rule, bool may_evict) {
    for (std::size_t probe = 0; probe < longest_probe; ++probe) {
        Entry& entry = entry_for(key.module, offset, probe);
        const std::uint64_t found = entry.key.load(std::memory_order_relaxed);
        if (found == std::bit_cast<std::uint64_t>(key) && !may_evict) return;
        if (found == 0) return store(entry, key, rule);
    }
    if (!may_evict) return;
    store(entry_for(key.module, offset, evictions.fetch_add(1, std::memory_order_relaxed) % longest_probe), key, rule);
}

}  // namespace

bool prepare_rule_cache() {
    entries = static_cast<Entry*>(map_pages(entry_count * sizeof(Entry)));
    return entries != nullptr;
}

bool find_cached_rule(Place place, Rule& rule) {
    const ModuleId module = module_of(place);
    const std::uint64_t offset = address_of(place);
    for (std::size_t probe = 0; probe < longest_probe; ++probe) {
        const Entry& entry = entry_for(module, offset, probe);
        const std::uint64_t first = entry.content[0].load(std::memory_order_acquire);
        const std::uint64_t key = entry.key.load(std::memory_order_acquire);
        if (key == 0) return false;
        if (!std::bit_cast<Key>(key).covers(module, offset)) continue;
        const ContentWords words{first, entry.content[1].load(std::memory_order_acquire),
                                 entry.content[2].load(std::memory_order_acquire)};
        if (first % 2 != 0 || entry.content[0].load(std::memory_order_relaxed) != first) continue;
        rule = std::bit_cast<Content>(words).rule;
        return true;
    }
    return false;
}

void cache_rule(const Mapping& mapping, std::uint64_t address, const RuleRange& range) {
    const std::uint64_t offset = address - mapping.bias;
    if (mapping.module == no_module || offset > UINT32_MAX) return;
    const std::uint64_t start = offset - std::min({address - range.start, offset, spread});
    const std::uint64_t end = offset + std::min(range.end - address, spread);
    const Key key{static_cast<std::uint32_t>(start), static_cast<std::uint16_t>(end - start), mapping.module};
    for (std::uint64_t block = start / block_size; block * block_size < end; ++block) {
        add_to_block(block * block_size, key, range.rule, block == offset / block_size);
    }
}

void RecentRules::remember(std::span<const Place> places) {
    // The innermost place seldom comes again.
    for (std::size_t index = 1; index < std::min(places.size(), entries_.size()); ++index) {
        const auto entry =
            static_cast<std::uint32_t>(&entry_for(module_of(places[index]), address_of(places[index]), 0) - entries);
        entries_[(entry * 0x9e3779b1 >> 16) % entries_.size()] = static_cast<std::uint16_t>(entry);
    }
}

void RecentRules::prefetch() const {
    for (const std::uint16_t entry : entries_) __builtin_prefetch(&entries[entry]);
}

}  // namespace wick::capture
