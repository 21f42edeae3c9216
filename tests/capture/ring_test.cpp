#include "capture/ring.hpp"

#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "support/catch.hpp"

using wick::capture::Ring;

namespace {

// A record is its writer, its number and a run of words that follow from both.
std::vector<Ring::Word> record_of(Ring::Word writer, Ring::Word number, std::size_t length) {
    std::vector<Ring::Word> words(2 + length);
    std::iota(words.begin(), words.end(), writer * 1'000'003 + number * 7);
    words[0] = writer;
    words[1] = number;
    return words;
}

}  // namespace

TEST_CASE("every record is delivered once, whole and in order, or else refused") {
    const unsigned seed = GENERATE(1U, 2U, 3U, 4U, 5U, 6U);
    std::mt19937 random(seed);
    const std::size_t writers = 1 + random() % 6, longest = 1 + random() % 100, each = 20'000;
    std::vector<Ring::Word> storage(std::size_t{64} << (random() % 8));
    CAPTURE(seed, writers, longest, storage.size());
    Ring ring;
    ring.attach(storage);

    std::vector<std::vector<Ring::Word>> accepted(writers), delivered(writers);
    std::atomic<std::size_t> finished = 0;
    std::vector<std::jthread> threads;
    threads.reserve(writers);
    for (std::size_t writer = 0; writer < writers; ++writer) {
        threads.emplace_back([&, writer] {
            std::mt19937 own(seed * 100UL + writer);
            for (Ring::Word number = 0; number < each; ++number) {
                const auto words = record_of(writer, number, own() % longest);
                if (ring.push({std::span(words).first(1), std::span(words).subspan(1)}))
                    accepted[writer].push_back(number);
                if (own() % 512 == 0) std::this_thread::yield();
            }
            ++finished;
        });
    }
    std::size_t damaged = 0;
    while (finished < writers || ring.popped() != ring.pushed()) {
        std::vector<Ring::Word> words(ring.front_size());
        if (words.empty()) {
            std::this_thread::yield();
            continue;
        }
        ring.pop(words.data());
        damaged += words != record_of(words[0], words[1], words.size() - 2);
        delivered.at(words[0]).push_back(words[1]);
    }
    threads.clear();
    CHECK(damaged == 0);
    CHECK(ring.popped() > 0);
    CHECK((delivered == accepted));
    CHECK((storage == std::vector<Ring::Word>(storage.size())));
}

TEST_CASE("a full ring refuses a record until there is room") {
    std::vector<Ring::Word> storage(16), record(7, 1);
    Ring ring;
    ring.attach(storage);
    CHECK(ring.push({record}));
    CHECK(ring.push({record}));
    CHECK_FALSE(ring.push({std::span(record).first(1)}));
    ring.pop(record.data());
    CHECK(ring.push({record}));
}
