// A record starts with its length, which is written last. Free words are zero, so that length also says "finished".
#include "capture/ring.hpp"

namespace wick::capture {

void Ring::attach(std::span<Word> storage) {
    storage_ = storage;
    head_ = 0;
    tail_ = 0;
}

bool Ring::push(std::initializer_list<Words> parts) {
    std::uint64_t size = 0;
    for (const Words& part : parts) size += part.size();

    std::uint64_t start = 0;
    do {
        // The tail is read first, so that it cannot have passed the head.
        const std::uint64_t tail = tail_.load(std::memory_order_acquire);
        start = head_.load(std::memory_order_relaxed);
        if (start + 1 + size - tail > storage_.size()) return false;
    } while (!head_.compare_exchange_weak(start, start + 1 + size, std::memory_order_relaxed));

    std::uint64_t position = start;
    for (const Words& part : parts) {
        for (const Word word : part) at(++position) = word;
    }
    std::atomic_ref(at(start)).store(size, std::memory_order_release);
    return true;
}

std::size_t Ring::front_size() const { return std::atomic_ref(at(popped())).load(std::memory_order_acquire); }

void Ring::pop(Word* to) {
    const std::uint64_t start = popped(), size = front_size();
    for (std::uint64_t index = 0; index < size; ++index) {
        to[index] = at(start + 1 + index);
        at(start + 1 + index) = 0;
    }
    std::atomic_ref(at(start)).store(0, std::memory_order_relaxed);
    tail_.store(start + 1 + size, std::memory_order_release);
}

}  // namespace wick::capture
