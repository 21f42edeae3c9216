#include "scope/timeline.hpp"

#include <algorithm>

namespace wick::scope {

void Timeline::add(const Entry& entry) {
    if (entries_.size() >= limit_) coarsen();
    entries_.push_back(entry);
}

void Timeline::coarsen() {
    std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
        return std::pair(a.kind(), a.time) < std::pair(b.kind(), b.time);
    });
    const auto merges = [this](const Entry& a, const Entry& b) {
        return a.kind() == b.kind() && a.time / resolution_ == b.time / resolution_;
    };
    const auto count = [this](auto are_one) {
        std::size_t distinct = 1;
        for (std::size_t index = 1; index < entries_.size(); ++index)
            distinct += !are_one(entries_[index - 1], entries_[index]);
        return distinct;
    };

    // No resolution makes fewer entries than there are kinds.
    if (count([](const Entry& a, const Entry& b) { return a.kind() == b.kind(); }) > limit_ / 4) {
        const auto has_detail = [](const Entry& entry) { return entry.thread != 0 || entry.context != 0; };
        if (limit_ < largest_limit_ || std::ranges::none_of(entries_, has_detail)) {
            limit_ *= 2;
            return;
        }
        lost_detail_ = true;
        for (Entry& entry : entries_) entry.thread = entry.context = 0;
        return coarsen();
    }
    resolution_ = std::max<std::int64_t>(resolution_, 1'000'000);
    while (count(merges) > limit_ / 2) resolution_ *= 2;

    auto last = entries_.begin();
    for (auto entry = last + 1; entry != entries_.end(); ++entry) {
        if (merges(*last, *entry)) {
            last->length = std::max(last->length, entry->time + entry->length - last->time);
            last->is_merged = true;
            last->value += entry->value;
            last->self += entry->self;
            last->hits += entry->hits;
        } else {
            *++last = *entry;
        }
    }
    entries_.erase(last + 1, entries_.end());
}

}  // namespace wick::scope
