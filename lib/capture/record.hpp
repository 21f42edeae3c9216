// What travels through the ring. Each record starts with its kind.
#pragma once

#include <sys/types.h>

#include <array>
#include <bit>
#include <cstdint>

#include "capture/thread_slot.hpp"
#include "capture/walk.hpp"

namespace wick::capture {

enum class RecordKind : std::uint8_t { sample, thread_end };

// Its places follow it, and then its context.
struct SampleRecord {
    RecordKind kind = RecordKind::sample;
    Source source = tick_timer;
    bool cut = false;
    bool whole = false;
    std::uint16_t depth = 0;
    std::uint16_t context_size = 0;
    std::uint32_t thread = 0;  // Its serial.
    pid_t tid = 0;
    std::int64_t time = 0;
    std::int64_t weight = 0;   // Nanoseconds, or events.
    std::uint64_t paused = 0;  // A bit for each profile that was paused.
};

struct ThreadEndRecord {
    RecordKind kind = RecordKind::thread_end;
    bool signal_blocked = false;
    std::uint8_t timer_error = 0;  // An errno value.
    std::array<char, 5> padding{};
    std::uint32_t thread = 0;
    pid_t tid = 0;
    std::int64_t start_time = 0;  // When sampling of it began.
    std::int64_t start_cpu = 0;
    std::int64_t time = 0;
    std::int64_t cpu = 0;
    std::int64_t voluntary_switches = 0;
    std::int64_t involuntary_switches = 0;
    std::array<char, 16> name{};
};

template <class Record>
using WordsOf = std::array<std::uint64_t, sizeof(Record) / 8>;

template <class Record>
WordsOf<Record> words_of(const Record& record) {
    return std::bit_cast<WordsOf<Record>>(record);
}

}  // namespace wick::capture
