#include "os/own_thread.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <iostream>
#include <latch>
#include <optional>
#include <vector>

#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick;

namespace {

// While it lasts, wick can start no further thread.
class NoThreadsLeft {
public:
    NoThreadsLeft() {
        const auto wait = [](void* ended) { static_cast<std::latch*>(ended)->wait(); };
        for (pthread_t thread; os::start_own_thread(thread, wait, &ended_) == 0;) threads_.push_back(thread);
    }
    NoThreadsLeft(const NoThreadsLeft&) = delete;
    NoThreadsLeft& operator=(const NoThreadsLeft&) = delete;
    ~NoThreadsLeft() {
        ended_.count_down();
        for (const pthread_t thread : threads_) os::join_own_thread(thread);
    }

private:
    std::latch ended_{1};
    std::vector<pthread_t> threads_;
};

volatile std::sig_atomic_t signals = 0;

}  // namespace

TEST_CASE("work that has to run on the host's thread raises no SIGPIPE or SIGXFSZ there") {
    const test::Scratch folder;
    for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) { signals = signals + 1; });
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    close(ends[0]);
    const int file = creat((folder / "file").c_str(), 0600);
    const auto fail_to_write = [&] {
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        const rlimit none{0, before.rlim_max};
        setrlimit(RLIMIT_FSIZE, &none);
        const bool both_fail = write(ends[1], "x", 1) < 0 && write(file, "x", 1) < 0;
        setrlimit(RLIMIT_FSIZE, &before);
        CHECK(both_fail);
    };

    const NoThreadsLeft shortage;
    pid_t worker = 0;
    const auto work = [&] {
        worker = gettid();
        fail_to_write();
        throw std::runtime_error("cannot write");
    };
    CHECK_THROWS_WITH(os::run_aside(work), "cannot write");
    CHECK(worker == gettid());
    CHECK(signals == 0);

    fail_to_write();
    CHECK(signals == 2);
}

TEST_CASE("work is shared out only while a thread of the host waits for it") {
    static std::array<pid_t, 2> workers;
    static constexpr auto share = [] {
        os::run_aside([] { os::run_side_by_side(2, [](std::size_t member) { workers[member] = gettid(); }); });
    };
    share();
    CHECK(workers[0] != workers[1]);
    pthread_t background{};
    REQUIRE(os::start_own_thread(background, [](void*) { share(); }, nullptr) == 0);
    os::join_own_thread(background);
    CHECK(workers[0] == workers[1]);
}

TEST_CASE("work is shared out, also with no thread to be had, and its failure comes back") {
    std::optional<NoThreadsLeft> shortage;
    const bool has_threads = GENERATE(true, false);
    if (!has_threads) shortage.emplace();
    std::array<pid_t, 4> workers{};
    os::run_side_by_side(workers.size(), [&](std::size_t member) { workers[member] = gettid(); });
    CHECK(std::ranges::count(workers, 0) == 0);
    CHECK(std::ranges::count(workers, gettid()) == (has_threads ? 1 : 4));
    const auto fail_in_one = [](std::size_t member) {
        if (member == 2) throw std::bad_alloc();
    };
    CHECK_THROWS_AS(os::run_side_by_side(4, fail_in_one), std::bad_alloc);
}

TEST_CASE("a write to standard error on an isolated thread reaches no data file and leaves std::cerr usable") {
    const test::Scratch directory;
    os::run_aside([&] {
        std::cerr << "a warning with no file open\n";
        std::array<std::ofstream, 3> files;
        for (std::ofstream& file : files) file.open(directory / "data", std::ios::app);
        std::cerr << "a warning with files open\n";
    });
    CHECK(std::cerr.good());
    CHECK(test::read_file(directory / "data").empty());
}
