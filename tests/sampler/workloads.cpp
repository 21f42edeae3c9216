#include "sampler/workloads.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <ctime>
#include <random>
#include <thread>
#include <vector>

namespace wick::test {
namespace {

double read(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

[[gnu::always_inline]] inline void count(int steps) {
    for (int step = 0; step < steps; ++step) asm volatile("" : "+r"(step));
}

// It reads the thread's clock seldom, since that is a system call.
[[gnu::always_inline]] inline void compute(double seconds) {
    for (double left = seconds, end = thread_seconds() + seconds; left > 0;) {
        for (const double until = read(CLOCK_MONOTONIC) + left; read(CLOCK_MONOTONIC) < until;) count(5000);
        left = end - thread_seconds();
    }
}

class Ledger {
public:
    template <class Work>
    [[gnu::always_inline]] void book(std::size_t part, Work work) {
        const double start = thread_seconds();
        work();
        seconds_[part] += thread_seconds() - start;
    }
    [[nodiscard]] Truth truth() const { return {seconds_[0], seconds_[1], seconds_[2]}; }
    [[nodiscard]] double total() const { return seconds_[0] + seconds_[1] + seconds_[2]; }

private:
    std::array<std::atomic<double>, 3> seconds_{};
};

}  // namespace

template <class Work>
[[gnu::noinline]] void part_a(Ledger& ledger, Work work) {
    ledger.book(0, work);
}
template <class Work>
[[gnu::noinline]] void part_b(Ledger& ledger, Work work) {
    ledger.book(1, work);
}
template <class Work>
[[gnu::noinline]] void part_c(Ledger& ledger, Work work) {
    ledger.book(2, work);
}

namespace inlined {
[[gnu::always_inline]] inline void part_a(double seconds) { compute(seconds); }
[[gnu::always_inline]] inline void part_b(double seconds) { compute(seconds); }
[[gnu::always_inline]] inline void part_c(double seconds) { compute(seconds); }
}  // namespace inlined

namespace {

auto computing(double seconds) {
    return [seconds] { compute(seconds); };
}

Truth three_functions(double seconds, int) {
    Ledger ledger;
    while (ledger.total() < seconds) {
        part_a(ledger, computing(0.0035));
        part_b(ledger, computing(0.0021));
        part_c(ledger, computing(0.0014));
    }
    return ledger.truth();
}

Truth three_inlined_functions(double seconds, int) {
    Truth truth{};
    for (double last = thread_seconds(); truth[0] + truth[1] + truth[2] < seconds;) {
        const auto book = [&](double& part) {
            const double time = thread_seconds();
            part += time - last;
            last = time;
        };
        inlined::part_a(0.0035);
        book(truth[0]);
        inlined::part_b(0.0021);
        book(truth[1]);
        inlined::part_c(0.0014);
        book(truth[2]);
    }
    return truth;
}

Truth in_threads(double seconds, int copies) {
    Ledger ledger;
    {
        std::vector<std::jthread> threads;
        for (int copy = 0; copy < copies; ++copy) {
            threads.emplace_back([&] { part_a(ledger, computing(seconds * 0.6 / copies)); });
            threads.emplace_back([&] { part_b(ledger, computing(seconds * 0.3 / copies)); });
            threads.emplace_back([&] { part_c(ledger, computing(seconds * 0.1 / copies)); });
        }
    }
    return ledger.truth();
}

Truth short_threads(double seconds, int) {
    Ledger ledger;
    std::mt19937 random(1);
    std::uniform_real_distribution<double> life(0.0005, 0.002);
    while (ledger.total() < seconds) {
        const std::jthread brief([&, length = life(random)] { part_a(ledger, computing(length)); });
        part_b(ledger, computing(life(random)));
    }
    return ledger.truth();
}

template <class Work>
Truth against_computing(double seconds, Work work) {
    Ledger ledger;
    // With a fixed length, a round could fall in step with the kernel's tick.
    std::mt19937 random(1);
    std::uniform_real_distribution<double> length(0.0005, 0.002);
    while (ledger.total() < seconds) {
        part_a(ledger, work);
        part_b(ledger, computing(length(random)));
    }
    return ledger.truth();
}

Truth system_calls(double seconds, int) {
    const int zeros = open("/dev/zero", O_RDONLY);
    std::vector<char> buffer(1 << 18);
    const Truth truth = against_computing(seconds, [&] {
        for (int call = 0; call < 200 && ::read(zeros, buffer.data(), buffer.size()) > 0;) ++call;
    });
    close(zeros);
    return truth;
}

Truth page_faults(double seconds, int) {
    return against_computing(seconds, [] {
        constexpr std::size_t size = 1900 << 10;
        auto* pages = static_cast<volatile char*>(mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        for (std::size_t offset = 0; offset < size; offset += 4096) pages[offset] = 1;
        munmap(const_cast<char*>(pages), size);
    });
}

// In step with the clock on the wall, which a busy thread's CPU clock follows.
Truth at_the_period(double seconds, int rate) {
    Ledger ledger;
    const auto phase = [rate] { return std::fmod(read(CLOCK_MONOTONIC) * rate, 1); };
    while (ledger.total() < seconds) {
        part_a(ledger, [&] {
            while (phase() < 0.3) count(500);
        });
        part_b(ledger, [&] {
            while (phase() >= 0.3) count(500);
        });
    }
    return ledger.truth();
}

constexpr auto all = std::to_array<Workload>({
    {"three functions", three_functions},
    {"three inlined functions", three_inlined_functions},
    {"unequal threads", [](double seconds, int) { return in_threads(seconds, 1); }},
    {"more threads than cores",
     [](double seconds, int) {
         return in_threads(seconds, 2 * static_cast<int>(std::thread::hardware_concurrency()));
     }},
    {"threads of 0.5 to 2 ms", short_threads},
    {"system calls", system_calls, true},
    {"page faults", page_faults, true},
    {"work at the period", at_the_period, true},
});

}  // namespace

std::span<const Workload> workloads() { return all; }

Truth run_in_step_with_tick(double seconds, double tick_rate) {
    Ledger ledger;
    const auto tick = std::chrono::nanoseconds(std::llround(1e9 / tick_rate));
    // With a fixed length, the cycle could resonate with the period of the perf event.
    std::mt19937 random(1);
    std::uniform_real_distribution<double> tick_fraction(0.1, 0.3);
    // The coarse clock advances on a tick. The work then lies between two ticks, so that none of them hits it.
    for (const double coarse_time = read(CLOCK_MONOTONIC_COARSE); read(CLOCK_MONOTONIC_COARSE) == coarse_time;) {
    }
    for (auto wakeup = std::chrono::steady_clock::now() + tick / 4; ledger.total() < seconds; wakeup += tick) {
        std::this_thread::sleep_until(wakeup);
        part_a(ledger, computing(tick_fraction(random) / tick_rate));
        part_b(ledger, computing(tick_fraction(random) / tick_rate));
    }
    return ledger.truth();
}

double thread_seconds() { return read(CLOCK_THREAD_CPUTIME_ID); }

double process_seconds() { return read(CLOCK_PROCESS_CPUTIME_ID); }

void spin(double seconds) { compute(seconds); }

}  // namespace wick::test
