// Reads of this process's memory that fail where a plain read would fault. One object serves one walk.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace wick::capture {

constexpr std::uint64_t page_size = 4096;

// Fresh zeroed pages that take no memory until they are touched, or null.
void* map_pages(std::size_t size);

class Memory {
public:
    static constexpr std::size_t remembered_pages = 8;
    using Copies = std::array<std::array<std::uint64_t, page_size / 8>, remembered_pages>;

    // For a thread's walk of its own stack, which stands still: a page is checked once, then read in place.
    Memory() = default;

    // For the walk of another thread, which may wake and unmap anything: the kernel copies each page.
    explicit Memory(Copies& copies) : copies_(&copies) {}

    // From `distrust` on, a thread's walk of its own stack also has pages copied, to here.
    void keep_in_reserve(Copies& copies) { reserve_ = &copies; }

    // For a walk that has begun to guess. Another thread may unmap what a wild address leads to, right after the check.
    void distrust() {
        if (copies_ != nullptr) return;
        copies_ = reserve_;
        for (std::uint64_t& page : pages_) page = 0;
    }

    // Spares the checks for a range that is known to be mapped.
    void trust(std::uint64_t low, std::uint64_t high) {
        trusted_low_ = low;
        trusted_span_ = high >= low + 8 ? high - low - 7 : 0;
    }

    bool read(std::uint64_t address, std::uint64_t& word) {
        if (address - trusted_low_ >= trusted_span_) return read_checked(address, word);
        __builtin_memcpy(&word, reinterpret_cast<const void*>(address), sizeof word);
        return true;
    }

private:
    bool read_checked(std::uint64_t address, std::uint64_t& word);
    bool read_aligned(std::uint64_t address, std::uint64_t& word);
    bool admit(std::uint64_t page, std::size_t place);

    std::uint64_t trusted_low_ = 0;
    std::uint64_t trusted_span_ = 0;
    std::array<std::uint64_t, remembered_pages> pages_{};
    std::size_t oldest_ = 0;
    Copies* copies_ = nullptr;
    Copies* reserve_ = nullptr;
};

}  // namespace wick::capture
