#include <random>
#include <thread>

#include <wick/wick.hpp>

#include "sampler/workloads.hpp"
#include "support/catch.hpp"

using namespace wick;

TEST_CASE("ten thousand profiles start and stop while threads compute, start and end") {
    std::atomic<bool> done = false;
    const std::jthread busy([&] {
        while (!done) test::spin(0.001);
    });
    const std::jthread churning([&] {
        while (!done) std::jthread(test::spin, 0.0003).join();
    });

    std::atomic<int> cycles = 0;
    std::atomic<std::uint64_t> samples = 0;
    const auto cycle = [&](unsigned seed) {
        std::mt19937 random(seed);
        while (++cycles <= 10'000) {
            const bool is_long = random() % 100 == 0;
            Profile profile({.rate = random() % 16 == 0 ? 5000 : 249,
                             .clock = random() % 16 == 0 ? Clock::wall : Clock::cpu,
                             .threads = random() % 2 == 0 ? Threads::all : Threads::current});
            if (random() % 4 == 0) profile.pause();
            profile.resume();
            if (!is_long) continue;
            test::spin(0.01);
            samples += profile.take().trust()->samples;
            samples += profile.stop().trust()->samples;
        }
    };
    {
        const std::jthread other(cycle, 1);
        cycle(2);
    }
    done = true;
    CHECK(samples > 0);
}

TEST_CASE("profiles start, pause and stop while threads run steps and record events") {
    std::atomic<bool> done = false;
    Events events("rows");
    std::atomic<std::uint64_t> rows = 0;
    const auto work = [&] {
        const Label label("tenant", "first");
        const Step job("job");
        for (int row = 0; row < 200; ++row, ++rows) carry([] { const Step step("row"); })();
        events.record(200);
    };
    std::uint64_t runs = 0;
    {
        const std::jthread steady([&] {
            while (!done) work();
        });
        const std::jthread churning([&] {
            while (!done) std::jthread(work).join();
        });
        for (int cycle = 0; cycle < 100; ++cycle) {
            Profile profile({.rate = 249, .clock = cycle % 4 == 0 ? Clock::wall : Clock::cpu});
            profile.pause();
            profile.resume();
            for (const std::uint64_t before = rows; rows < before + 10;) std::this_thread::yield();
            for (const StepTotal& step : profile.take().steps()) runs += step.count;
        }
        done = true;
    }
    CHECK(runs >= 100);
    CHECK(events.take().total() == static_cast<double>(rows));
}
