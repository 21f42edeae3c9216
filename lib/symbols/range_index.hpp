// Finds the address range that holds an address.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace wick::symbols {

template <class Value>
class RangeIndex {
public:
    void add(std::uint64_t start, std::uint64_t end, Value value) {
        if (start < end) ranges_.push_back({start, end, 0, value});
    }

    // Call after `add` and before `find`. Of equal ranges the first stays, and `merge(kept, removed)` is called with
    // its value and that of each other.
    template <class Merge>
    void sort(Merge merge) {
        std::ranges::stable_sort(ranges_, [](const Range& a, const Range& b) {
            return a.start != b.start ? a.start < b.start : a.end > b.end;
        });
        std::size_t kept = 0;
        std::uint64_t reach = 0;
        for (const Range& range : ranges_) {
            Range& last = ranges_[kept > 0 ? kept - 1 : 0];
            if (kept > 0 && last.start == range.start && last.end == range.end) {
                merge(last.value, range.value);
                continue;
            }
            reach = std::max(reach, range.end);
            ranges_[kept++] = {range.start, range.end, reach, range.value};
        }
        ranges_.resize(kept);
        ranges_.shrink_to_fit();
    }
    void sort() {
        sort([](const Value&, const Value&) {});
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for (const Range& range : ranges_) visit(range.value);
    }

    // The value of the innermost range that holds `address`, or null.
    Value* find(std::uint64_t address) {
        auto range = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
        while (range != ranges_.begin() && range[-1].reach > address) {
            --range;
            if (range->end > address) return &range->value;
        }
        return nullptr;
    }

private:
    struct Range {
        std::uint64_t start;
        std::uint64_t end;
        std::uint64_t reach;  // The highest end of this range and those before it.
        Value value;
    };
    std::vector<Range> ranges_;
};

}  // namespace wick::symbols
