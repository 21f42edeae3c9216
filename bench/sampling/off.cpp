// Prints the CPU microseconds that a thread's start and end take. It is built with and without wick.
#include <cstdio>
#include <ctime>
#include <thread>

int main() {
    constexpr int count = 20'000;
    const std::clock_t start = std::clock();
    for (int thread = 0; thread < count; ++thread) std::thread([] {}).join();
    std::printf("%f\n", static_cast<double>(std::clock() - start) / count);
}
