#include "scope/event_table.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace wick::scope {
namespace {

// Past this, new events lose their thread, steps and labels. Past twice this, they lose their stack.
constexpr std::size_t memory_limit = 128 << 20;
constexpr std::array<capture::Place, 1> stack_of_the_rest{too_many_stacks};

}  // namespace

void* EventTable::Pages::do_allocate(std::size_t size, std::size_t) {
    void* pages = capture::map_pages(size);
    if (pages == nullptr) throw std::bad_alloc();
    used += size;
    return pages;
}

void EventTable::Pages::do_deallocate(void* pages, std::size_t size, std::size_t) { munmap(pages, size); }

bool EventTable::Event::operator==(const Event& other) const {
    return tid == other.tid && context == other.context && std::ranges::equal(places, other.places);
}

std::size_t EventTable::Hash::operator()(const Event& event) const {
    const std::hash<std::string_view> hash;
    return hash({reinterpret_cast<const char*>(event.places.data()), event.places.size_bytes()}) +
           hash(event.context) * 31 + static_cast<std::size_t>(event.tid);
}

template <class Range>
Range EventTable::keep(Range range) {
    auto* copy = std::pmr::polymorphic_allocator<typename Range::value_type>(&memory_).allocate(range.size());
    std::ranges::copy(range, copy);
    return {copy, range.size()};
}

EventTable::Sum& EventTable::find_or_insert(Event event) {
    auto found = sums_.find(event);
    if (found == sums_.end() && pages_.used > memory_limit) {
        has_lost_contexts_ = true;
        found = sums_.find(event = {.places = event.places, .whole = event.whole});
    }
    if (found == sums_.end() && pages_.used > 2 * memory_limit) {
        has_lost_stacks_ = true;
        found = sums_.find(event = {stack_of_the_rest});
    }
    if (found == sums_.end()) {
        found = sums_.emplace(Event{keep(event.places), keep(event.context), event.tid, event.whole}, Sum{}).first;
        prctl(PR_GET_NAME, found->second.thread_name.data());
    }
    return found->second;
}

void EventTable::add(const Event& event, std::uint64_t weight) noexcept {
    try {
        find_or_insert(event).weight += weight;
    } catch (const std::bad_alloc&) {
        ++dropped_count_;
    }
}

RawProfile EventTable::as_profile(std::int64_t end) const {
    RawProfile raw({.rate = 1, .metrics = {"events"}}, start);
    raw.end = end;
    // `memory_limit` bounds this table, so the profile's own limits on entries and contexts are bypassed.
    raw.timeline = Timeline(sums_.size());
    for (const auto& entry : sums_) raw.contexts.emplace(entry.first.context, raw.contexts.size());

    std::unordered_map<pid_t, std::uint32_t> threads{{0, 0}};
    for (const auto& [event, sum] : sums_) {
        const auto [thread, is_new] = threads.try_emplace(event.tid);
        if (is_new) thread->second = raw.add_thread({getpid(), event.tid, sum.thread_name.data()});
        raw.add({.places = event.places,
                 .context = event.context,
                 .time = start,
                 .value = static_cast<std::int64_t>(std::min<std::uint64_t>(sum.weight, INT64_MAX)),
                 .whole = event.whole},
                thread->second);
    }
    if (has_lost_contexts_) {
        raw.note(fmt::format("distinct events exceeded {} MiB, so later ones have no thread, steps or labels",
                             memory_limit >> 20));
    }
    if (has_lost_stacks_) {
        raw.note(fmt::format("distinct events exceeded {} MiB, so later ones are in [too many stacks]",
                             2 * memory_limit >> 20));
    }
    if (dropped_count_ > 0) raw.note(fmt::format("{} events were dropped: out of memory", dropped_count_));
    return raw;
}

}  // namespace wick::scope
