/// For wick's own use: a thread's steps and labels, as the bytes that its samples carry. While no profile times them,
/// adding one is a copy and a store, which two calls into the library would make several times as costly. So the
/// layout here is part of the library's binary interface.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <wick/export.hpp>

namespace wick::detail {

/// What the text of an entry means.
enum class EntryKind : std::uint16_t {
    ended,    ///< Nothing: it is yet to be taken out.
    step,     ///< The step's name.
    label,    ///< The key, filled up to whole words, and then the value.
    carried,  ///< Another thread's entries, which stand in for all before them.
};

/// In bytes, of a step, a key or a value.
constexpr std::size_t longest_name = 500;

/// Rounds a size in bytes up.
constexpr std::uint32_t in_whole_words(std::size_t size) { return static_cast<std::uint32_t>((size + 7) & ~7UL); }

/// The first word of an entry. Its text follows, filled up to whole words with zeros.
struct EntryHeader {
    EntryKind kind = EntryKind::ended;  ///< What the text means.
    std::uint16_t key_size = 0;         ///< In bytes.
    std::uint32_t text_size = 0;        ///< In bytes, with the key.

    /// In bytes, with the header.
    [[nodiscard]] std::uint32_t entry_size() const { return sizeof(EntryHeader) + in_whole_words(text_size); }
};

struct StepStack;

/// What `Step`, `Label` and `InContext` hold while they last.
struct Entry {
    StepStack* stack;      ///< Null if the entry was left out.
    std::uint64_t ticket;  ///< Distinct on that stack.
    std::uint32_t begin;   ///< Where it was put.
    std::uint32_t end;     ///< Where the next is put.
};

/// Only its own thread adds entries. The signal handler may interrupt at any point, so the size always changes last.
/// Every access here is atomic, since a program's ThreadSanitizer cannot see a stack pass from thread to thread.
struct StepStack {
    /// Who else looks at the entries.
    enum class Mode : std::uint8_t {
        unused,  ///< The thread has had no step or label yet.
        plain,   ///< No one, so the thread takes no lock.
        locked,  ///< A profile, or a thread that has ended one of them.
    };
    static constexpr std::size_t capacity = 2048;  ///< In bytes.

    std::atomic<std::uint32_t> size;                               ///< In bytes.
    std::atomic<Mode> mode;                                        ///< Other threads change it too.
    void* slot;                                                    ///< The rest of what wick holds for the thread.
    std::atomic<std::uint64_t> last_ticket;                        ///< Counts the entries ever added.
    std::array<std::uint64_t, capacity / 8> words;                 ///< The entries, from the outermost on.
    std::array<std::atomic<std::uint64_t>, capacity / 8> tickets;  ///< At the index of each entry's first word.

    /// Whether its thread may change it without a lock.
    [[nodiscard, gnu::always_inline]] bool is_plain() const {
        return mode.load(std::memory_order_acquire) == Mode::plain;
    }

    /// False, with nothing changed, if there is no room.
    [[gnu::always_inline]] bool append(EntryKind kind, std::string_view key, std::string_view text, Entry& entry) {
        const std::uint32_t key_room = in_whole_words(key.size());
        const EntryHeader header{kind, static_cast<std::uint16_t>(key.size()),
                                 static_cast<std::uint32_t>(key_room + text.size())};
        const std::uint32_t begin = size.load(relaxed), end = begin + header.entry_size();
        if (end > capacity) return false;
        std::uint64_t* first = words.data() + begin / 8;
        store(first, load<std::uint64_t>(reinterpret_cast<const char*>(&header)));
        copy(key, first + 1);
        copy(text, first + 1 + key_room / 8);
        entry = {this, last_ticket.load(relaxed) + 1, begin, end};
        last_ticket.store(entry.ticket, relaxed);
        tickets[begin / 8].store(entry.ticket, relaxed);
        size.store(end, std::memory_order_release);
        return true;
    }

    /// Whether `entry` is the last, and has not been moved.
    [[nodiscard, gnu::always_inline]] bool ends_with(const Entry& entry) const {
        return size.load(relaxed) == entry.end && tickets[entry.begin / 8].load(relaxed) == entry.ticket;
    }

private:
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;

    [[gnu::always_inline]] static void store(std::uint64_t* word, std::uint64_t value) {
        __atomic_store_n(word, value, __ATOMIC_RELAXED);
    }

    template <class Number>
    [[gnu::always_inline]] static std::uint64_t load(const char* bytes) {
        Number number;
        std::memcpy(&number, bytes, sizeof number);
        return number;
    }

    // Most names are too short to pay for a call of memcpy, and a literal becomes a store for each word.
    [[gnu::always_inline]] static void copy(std::string_view text, std::uint64_t* to) {
        const char* from = text.data();
        const std::size_t length = text.size();
        if (length >= 8) {
            for (std::size_t offset = 0; offset + 8 < length; offset += 8)
                store(to++, load<std::uint64_t>(from + offset));
            store(to, load<std::uint64_t>(from + length - 8) >> (8 * (-length % 8)));
        } else if (length >= 4) {
            store(to, load<std::uint32_t>(from) | load<std::uint32_t>(from + length - 4) << (8 * (length - 4)));
        } else if (length >= 2) {
            store(to, load<std::uint16_t>(from) | load<std::uint16_t>(from + length - 2) << (8 * (length - 2)));
        } else if (length == 1) {
            store(to, load<std::uint8_t>(from));
        }
    }
};

/// Before the thread's first entry and after its end, this is one that is `unused`.
[[gnu::tls_model("initial-exec")]] WICK_API extern __thread StepStack* own_stack;

/// Does all that `push` may have to.
WICK_API Entry push_locked(EntryKind kind, std::string_view key, std::string_view text) noexcept;
/// Does all that `pop` may have to. The entry comes in parts, so that the caller can keep it in registers.
WICK_API void pop_locked(StepStack* stack, std::uint64_t ticket, std::uint32_t begin, std::uint32_t end) noexcept;

/// Reads `own_stack`. A compiler would keep its address from a step's start to its end, when a fiber may have moved.
[[gnu::always_inline]] inline StepStack& read_own_stack() {
    StepStack* stack = nullptr;
    __asm__ volatile(
        "{movq _ZN4wick6detail9own_stackE@gottpoff(%%rip), %0; movq %%fs:(%0), %0|"
        "mov %0, QWORD PTR _ZN4wick6detail9own_stackE@gottpoff[rip]; mov %0, QWORD PTR fs:[%0]}"
        : "=r"(stack));
    return *stack;
}

/// Adds an entry to the calling thread's stack.
[[gnu::always_inline]] inline Entry push(EntryKind kind, std::string_view key, std::string_view text) noexcept {
    StepStack& own = read_own_stack();
    if (Entry entry; __builtin_expect(
            (key.size() | text.size()) <= longest_name && own.is_plain() && own.append(kind, key, text, entry), 1))
        return entry;
    const auto [stack, ticket, begin, end] = push_locked(kind, key, text);
    return {stack, ticket, begin, end};
}

/// Takes an entry out, on any thread.
[[gnu::always_inline]] inline void pop(const Entry& entry) noexcept {
    StepStack& own = read_own_stack();
    if (__builtin_expect(&own == entry.stack && own.is_plain() && own.ends_with(entry), 1)) {
        return own.size.store(entry.begin, std::memory_order_release);
    }
    pop_locked(entry.stack, entry.ticket, entry.begin, entry.end);
}

}  // namespace wick::detail
