// The threads that naming may use. Starting them is the caller's business, since it may be inside another program.
#pragma once

#include <cstddef>
#include <functional>

namespace wick::symbols {

struct Crew {
    using Job = std::function<void(std::size_t member)>;

    std::size_t size = 1;
    // Runs `job` for each of `count` members side by side, waits for them, and throws what one of them threw.
    void (*run)(std::size_t count, const Job& job) = [](std::size_t, const Job& job) { job(0); };
};

}  // namespace wick::symbols
