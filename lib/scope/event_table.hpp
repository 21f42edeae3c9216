// Sums of the user's events. It takes its memory from the kernel, since the host's allocator may be what is recorded.
#pragma once

#include <memory_resource>
#include <span>
#include <string_view>
#include <unordered_map>

#include "model/data.hpp"
#include "scope/raw_profile.hpp"

namespace wick::scope {

class EventTable {
public:
    // It points into the caller's memory until it is stored.
    struct Event {
        std::span<const capture::Place> places;
        std::string_view context;
        pid_t tid = 0;
        bool whole = true;

        bool operator==(const Event& other) const;
    };

    explicit EventTable(model::Metric of) : metric(std::move(of)) {}

    // On the event's own thread. Drops and counts the event if the kernel has no memory.
    void add(const Event& event, std::uint64_t weight) noexcept;

    // Its notes report the detail that was lost to a limit.
    [[nodiscard]] RawProfile as_profile(std::int64_t end) const;

    const model::Metric metric;
    std::int64_t start = 0;

private:
    struct Pages : std::pmr::memory_resource {
        std::size_t used = 0;

        void* do_allocate(std::size_t size, std::size_t alignment) override;
        void do_deallocate(void* pages, std::size_t size, std::size_t alignment) override;
        [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
    };

    struct Hash {
        std::size_t operator()(const Event& event) const;
    };

    struct Sum {
        std::uint64_t weight = 0;
        std::array<char, 16> thread_name{};
    };

    template <class Range>
    Range keep(Range range);
    Sum& find_or_insert(Event event);

    std::uint64_t dropped_count_ = 0;
    bool has_lost_contexts_ = false, has_lost_stacks_ = false;
    Pages pages_;
    std::pmr::monotonic_buffer_resource memory_{64 << 10, &pages_};
    std::pmr::unordered_map<Event, Sum, Hash> sums_{&memory_};
};

}  // namespace wick::scope
