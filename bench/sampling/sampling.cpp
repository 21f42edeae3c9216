// What sampling costs a running program, beside gperftools.
#include <gperftools/profiler.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <latch>
#include <map>
#include <numeric>
#include <random>
#include <regex>
#include <sstream>
#include <thread>

#include <wick/wick.hpp>

#include "sampler/workloads.hpp"

namespace {

using wick::test::process_seconds;
using wick::test::thread_seconds;

// Containers, streams, sorting and regular expressions, so that stacks are many and of all depths.
void varied_work(double seconds) {
    std::mt19937 random(1);
    const std::regex pattern("([a-m]+)([0-9]{2,})|z[a-z]*9");
    std::size_t matches = 0;
    for (const double end = thread_seconds() + seconds; thread_seconds() < end;) {
        std::map<std::string, std::vector<double>> table;
        for (int row = 0; row < 3000; ++row) {
            std::ostringstream key;
            key << static_cast<char>('a' + random() % 26) << random() % 500 << ' ' << static_cast<double>(row % 9) / 7;
            table[key.str()].push_back(std::stod(std::to_string(random())));
        }
        std::vector<std::pair<std::string, std::vector<double>>> rows(table.begin(), table.end());
        std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.second; });
        for (const auto& row : rows) matches += std::regex_search(row.first, pattern) ? 1 : 0;
    }
    asm volatile("" : : "r"(matches));
}

// Times whichever handler is installed for a signal, by the kernel's own interface.
class HandlerTimer {
public:
    explicit HandlerTimer(int signal) : signal_(signal) {
        syscall(SYS_rt_sigaction, signal, nullptr, &timed, sizeof timed.mask);
        Action timing = timed;
        timing.handler = [](int number, siginfo_t* info, void* context) {
            const auto start = __rdtsc();
            timed.handler(number, info, context);
            if (calls < cycles.size()) cycles[calls++] = static_cast<double>(__rdtsc() - start);
        };
        calls = 0;
        syscall(SYS_rt_sigaction, signal, &timing, nullptr, sizeof timing.mask);
    }

    // Microseconds of each call.
    [[nodiscard]] std::vector<double> finish() const {
        syscall(SYS_rt_sigaction, signal_, &timed, nullptr, sizeof timed.mask);
        const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start_;
        const double scale = elapsed.count() / static_cast<double>(__rdtsc() - start_cycles_);
        std::vector<double> times(cycles.begin(), cycles.begin() + static_cast<std::ptrdiff_t>(calls));
        for (double& time : times) time *= scale;
        return times;
    }

private:
    struct Action {
        void (*handler)(int, siginfo_t*, void*);
        std::uint64_t flags, restorer, mask;
    };
    static inline Action timed;
    static inline std::array<double, 1 << 14> cycles;
    static inline std::size_t calls;

    int signal_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    unsigned long long start_cycles_ = __rdtsc();
};

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

// Prints the median microseconds in the handler, and the profiler's percentage of the CPU time, helpers included.
void time_handler(int signal, double seconds) {
    const HandlerTimer timer(signal);
    const double others_before = process_seconds() - thread_seconds();
    varied_work(seconds);
    const double others = process_seconds() - thread_seconds() - others_before;
    const std::vector<double> times = timer.finish();
    std::printf("%f %f\n", median(times), (std::reduce(times.begin(), times.end()) / 1e6 + others) / seconds * 100);
}

double resident_mebibytes() {
    double size = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return resident / 256;
}

// Prints what a profile adds to the resident memory, after a tenth of the run, half of it and all of it.
void measure_memory(int rate, double seconds) {
    std::atomic<bool> done = false;
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            while (!done) varied_work(0.05);
        });
    }
    sleep(1);
    const double before = resident_mebibytes();
    const wick::Profile profile({.rate = rate});
    for (const double part : {0.1, 0.4, 0.5}) {
        std::this_thread::sleep_for(std::chrono::duration<double>(part * seconds));
        std::printf("%.1f ", resident_mebibytes() - before);
    }
    std::puts("");
    done = true;
}

// Prints the CPU milliseconds of the first second, in which each thread is walked, and the percentage of a core after
// it.
void measure_idle_threads(double seconds) {
    std::latch released(1);
    std::vector<std::jthread> threads(1000);
    for (std::jthread& thread : threads) thread = std::jthread([&] { released.wait(); });
    const double before = process_seconds();
    const wick::Profile profile({.clock = wick::Clock::wall});
    sleep(1);
    const double started = process_seconds();
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    std::printf("%f %f\n", (started - before) * 1000, (process_seconds() - started) / seconds * 100);
    released.count_down();
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 4) return std::fputs("usage: bench_sampling wick|gperftools|memory|idle RATE SECONDS\n", stderr), 2;
    const std::string_view job = argv[1];
    const int rate = std::stoi(argv[2]);
    const double seconds = std::stod(argv[3]);
    if (job == "wick") {
        // wick would take the timer for a program that wants SIGPROF, so it is moved to its other signal at once.
        std::signal(SIGPROF, SIG_DFL);
        const wick::Profile profile({.rate = rate});
        time_handler(33, seconds);
    } else if (job == "gperftools") {
        // It takes its rate from CPUPROFILE_FREQUENCY.
        ProfilerStart("/dev/null");
        time_handler(SIGPROF, seconds);
        ProfilerStop();
    } else if (job == "memory") {
        measure_memory(rate, seconds);
    } else {
        measure_idle_threads(seconds);
    }
}
