#pragma once

#include <ctime>

#ifdef EXPECTED_STANDARD
static_assert(__cplusplus == EXPECTED_STANDARD, "linking wick has changed the C++ standard");
#endif

inline void consumer_work() {
    for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 3;) {
        for (int step = 0; step < 100'000; ++step) asm volatile("");
    }
}
