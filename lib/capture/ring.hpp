// A bounded queue of records of any length. Any thread or handler may push, with no lock; one thread at a time pops.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace wick::capture {

class Ring {
public:
    using Word = std::uint64_t;
    using Words = std::span<const Word>;

    constexpr Ring() = default;

    // `storage` is zeroed, and its size is a power of two.
    void attach(std::span<Word> storage);

    // Adds the parts as one record. False if there is no room.
    bool push(std::initializer_list<Words> parts);

    // Starts to fetch the memory that a push will write.
    void prefetch() const {
        for (std::uint64_t ahead = 0; ahead < 24; ahead += 8) __builtin_prefetch(&at(pushed() + ahead), 1);
    }

    // The length of the oldest record, or 0 if there is none, or if its writer has yet to finish it.
    [[nodiscard]] std::size_t front_size() const;
    // Moves that record to `to`.
    void pop(Word* to);

    // Words pushed and popped so far.
    [[nodiscard]] std::uint64_t pushed() const { return head_.load(std::memory_order_relaxed); }
    [[nodiscard]] std::uint64_t popped() const { return tail_.load(std::memory_order_relaxed); }
    [[nodiscard]] std::span<Word> storage() const { return storage_; }

private:
    [[nodiscard]] Word& at(std::uint64_t position) const { return storage_[position & (storage_.size() - 1)]; }

    std::span<Word> storage_;
    std::atomic<std::uint64_t> head_ = 0;
    std::atomic<std::uint64_t> tail_ = 0;
};

}  // namespace wick::capture
