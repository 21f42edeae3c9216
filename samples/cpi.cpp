// Two functions take about as long, but one waits for memory and the other computes. Colour tells them apart.
// It needs hardware counters, which most virtual machines lack.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

#include <wick/wick.hpp>

// One cycle through 128 MiB, in an order that no prefetcher can guess.
std::vector<std::uint32_t> make_maze() {
    std::vector<std::uint32_t> next(32 << 20);
    std::iota(next.begin(), next.end(), 0);
    std::mt19937 random(1);
    for (std::size_t last = next.size() - 1; last > 0; --last) std::swap(next[last], next[random() % last]);
    return next;
}

[[gnu::noinline]] std::uint32_t chase_pointers(const std::vector<std::uint32_t>& next, int steps) {
    std::uint32_t place = 0;
    for (int step = 0; step < steps; ++step) place = next[place];
    return place;
}

[[gnu::noinline]] std::uint64_t mix_numbers(std::uint64_t count) {
    std::uint64_t sum = 0;
    for (std::uint64_t number = 0; number < count; ++number) sum += (number ^ (number >> 7)) * (number | 5);
    return sum;
}

int main() try {
    const std::vector<std::uint32_t> maze = make_maze();
    const wick::Profile profile{"cpi.svg", {.cpi = true}};
    std::cout << chase_pointers(maze, 10'000'000) + mix_numbers(1'500'000'000) << '\n';
} catch (const wick::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
