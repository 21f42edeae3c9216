// Profiles in which the innermost frame is not the function that the time belongs to.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <vector>

#include <wick/profile.hpp>

#include "support/catch.hpp"

namespace {

double get_cpu_seconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

// Each call of `work` should span several ticks.
template <class Work>
wick::Recording profile_repeatedly(Work work) {
    wick::Profile profile({.rate = 199, .threads = wick::Threads::current});
    for (const double end = get_cpu_seconds() + 0.4; get_cpu_seconds() < end;) work();
    return profile.stop();
}

volatile std::sig_atomic_t tick_count;

}  // namespace

extern "C" void count_tick(int) { tick_count = tick_count + 1; }

TEST_CASE("the time of a system call is the self time of the exported function") {
    // The stand-in is stripped, and is named like the C library.
    void* library = dlopen(GENERATE("libc.so.6", STAND_IN_LIBC), RTLD_NOW);
    REQUIRE(library != nullptr);
    const auto read_bytes = reinterpret_cast<decltype(&read)>(dlsym(library, "read"));
    const int descriptor = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    REQUIRE(descriptor >= 0);
    std::vector<char> buffer(1 << 20);
    const wick::Recording recording = profile_repeatedly([&] {
        for (int count = 0; count < 10; ++count) read_bytes(descriptor, buffer.data(), buffer.size());
    });
    close(descriptor);
    const wick::FunctionTotal total = recording.function("read");
    CHECK(total.total > 0.8 * static_cast<double>(recording.trust()->sampled.count()));
    CHECK(total.self == total.total);
    CHECK(recording.trust()->unnamed * 5 < recording.trust()->samples);
}

TEST_CASE("other unexported code of the C library keeps its own frame") {
    void* library = dlopen(STAND_IN_LIBC, RTLD_NOW);
    REQUIRE(library != nullptr);
    const auto compute = reinterpret_cast<void (*)(long)>(dlsym(library, "compute"));
    const wick::Recording recording = profile_repeatedly([&] { compute(50'000'000); });
    CHECK(recording.function("[libc.so.stand-in]").self >
          0.8 * static_cast<double>(recording.trust()->sampled.count()));
}

TEST_CASE("the demangler that is linked into the library is not exported") {
    CHECK(dlsym(RTLD_DEFAULT, "rust_demangle") == nullptr);
    CHECK(dlsym(RTLD_DEFAULT, "_sch_istable") == nullptr);
}

TEST_CASE("the handler of a host's CPU timer does not get the samples of the same tick", "[timing]") {
    const int signal_number = GENERATE(SIGUSR1, SIGPROF);
    const auto previous_handler = std::signal(signal_number, count_tick);
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = signal_number;
    event._sigev_un._tid = gettid();
    timer_t timer{};
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    // It expires on every tick.
    const itimerspec interval{{0, 1'000'000}, {0, 1'000'000}};
    timer_settime(timer, 0, &interval, nullptr);
    tick_count = 0;
    const wick::Recording recording = profile_repeatedly([] {
        for (long count = 0; count < 10'000'000; ++count) asm volatile("");
    });
    timer_delete(timer);
    std::signal(signal_number, previous_handler);

    REQUIRE(tick_count > 10);
    REQUIRE(recording.trust()->samples > 10);
    // The handler runs for microseconds in all, so that even one sample there is unlikely.
    const double sample_weight = 1e9 / 199;
    CHECK(recording.function("count_tick").total < 3 * sample_weight);
}
