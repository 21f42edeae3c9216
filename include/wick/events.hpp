#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#if __cplusplus >= 202002L
#include <span>
#endif

#include <wick/export.hpp>
#include <wick/recording.hpp>

namespace wick {

namespace scope {
class EventTable;
}

/// Gathers events of your own by their stacks: allocations, queries, retries. It needs no `Profile`, and any thread may
/// call any member. One with static storage ignores events before its construction and after its destruction, and so
/// does one in the child of a fork.
class WICK_API Events {
public:
    /// `name` says what is counted, as "allocations" does, and `unit` what a weight is in: "count", "bytes",
    /// "nanoseconds" or a word of your own. Throws `Error` if either is empty.
    explicit Events(std::string name, std::string unit = "count");
    Events(const Events&) = delete;             ///< It cannot be copied.
    Events& operator=(const Events&) = delete;  ///< It cannot be copied.
    ~Events();                                  ///< Drops what has not been taken.

    /// Records the caller's stack, steps and labels. It calls neither `operator new` nor `malloc`, so they may call it.
    void record(std::uint64_t weight = 1) noexcept;

    /// The same for `count` return addresses that were taken earlier, innermost first, as `backtrace` gives them.
    void record_stack(const void* const* addresses, std::size_t count, std::uint64_t weight) noexcept;

#if __cplusplus >= 202002L
    /// The same for a span of them. It needs C++20.
    void record_stack(std::span<const void* const> stack, std::uint64_t weight = 1) noexcept;
#endif

    /// Gives what has been recorded since the start or the last call, and goes on with no gap. If a limit was reached,
    /// its `trust_line()` reports what was lost; otherwise that is empty.
    Recording take();

private:
    std::mutex mutex_;
    scope::EventTable* table_ = nullptr;
    unsigned process_ = 0;
};

}  // namespace wick
