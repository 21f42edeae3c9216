// The rules that libunwind has found so far. Any thread or handler may read and add at any time, with no lock.
#pragma once

#include <span>

#include "capture/modules.hpp"
#include "capture/rule.hpp"

namespace wick::capture {

// Makes room for the cache. Call it once, before all else here.
bool prepare_rule_cache();

bool find_cached_rule(Place place, Rule& rule);

// Keeps `range` for the code around `address`, if need be in place of another rule.
void cache_rule(const Mapping& mapping, std::uint64_t address, const RuleRange& range);

// The entries that a thread's last walks have used. By its next sample they have left the processor's caches, and a
// walk would wait for each in turn.
class RecentRules {
public:
    void remember(std::span<const Place> places);
    void prefetch() const;

private:
    std::array<std::uint16_t, 32> entries_{};
};

}  // namespace wick::capture
