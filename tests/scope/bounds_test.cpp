#include <map>
#include <random>

#include "scope/raw_profile.hpp"
#include "support/catch.hpp"

using namespace wick;
using namespace wick::scope;

namespace {

std::int64_t total_of(const Timeline& timeline) {
    std::int64_t total = 0;
    for (const Timeline::Entry& entry : timeline.entries()) total += entry.value;
    return total;
}

}  // namespace

TEST_CASE("a long timeline gets coarser, and each stack keeps its exact total") {
    constexpr std::size_t limit = 1024;
    Timeline timeline(limit);
    std::mt19937 random(1);
    std::map<std::uint32_t, std::pair<std::int64_t, std::uint64_t>> expected, found;
    constexpr std::int64_t step = 10'000'000, count = 300'000;
    for (std::int64_t sample = 0; sample < count; ++sample) {
        // The second half of the run has stacks of its own.
        const auto stack = static_cast<std::uint32_t>(random() % 20 + (sample < count / 2 ? 0 : 100));
        const auto value = static_cast<std::int64_t>(1 + random() % 3);
        timeline.add({.time = sample * step, .value = value, .hits = 1, .stack = stack, .thread = stack % 3});
        expected[stack].first += value;
        ++expected[stack].second;
        REQUIRE_FALSE((sample % 1000 == 0 && timeline.entries().size() > limit));
    }
    for (const Timeline::Entry& entry : timeline.entries()) {
        found[entry.stack].first += entry.value;
        found[entry.stack].second += entry.hits;
        CHECK((entry.stack >= 100) == (entry.time >= count / 2 * step));
    }
    CHECK(found == expected);
    CHECK(timeline.resolution() > step);
    CHECK(timeline.resolution() < count * step / 8);
    CHECK_FALSE(timeline.has_lost_detail());
}

TEST_CASE("a merged timeline entry covers the intervals of its samples") {
    Timeline timeline(64);
    constexpr std::int64_t period = 10'000'000, sample_count = 1000;
    for (std::int64_t index = 0; index < sample_count; ++index) {
        timeline.add({.time = index * period, .length = period, .value = period, .hits = 1});
    }
    REQUIRE(timeline.entries().size() <= 64);
    std::int64_t expected_start = 0;
    for (const Timeline::Entry& entry : timeline.entries()) {
        CHECK(entry.time == expected_start);
        CHECK(entry.length == entry.value);
        CHECK(entry.is_merged == (entry.hits > 1));
        expected_start += entry.length;
    }
    CHECK(expected_start == sample_count * period);
}

TEST_CASE("step runs that are never continued are all kept") {
    RawProfile raw({.rate = 100}, 0);
    constexpr auto run_count = static_cast<std::int64_t>(RawProfile::open_run_limit) + 100;
    for (std::int64_t start = 0; start < run_count; ++start) {
        raw.add_step({.start = start, .end = start + 1, .duration = 1, .count = 1, .sequence_id = 1, .is_open = true},
                     0);
    }
    CHECK(total_of(raw.cut().steps) == run_count);
}

TEST_CASE("endless kinds of sample lose their detail and keep their total") {
    constexpr std::size_t limit = 256;
    Timeline timeline(limit);
    for (std::uint32_t sample = 1; sample <= 100'000; ++sample) {
        timeline.add({.time = sample, .value = 2, .stack = sample % 10, .context = sample});
    }
    CHECK(timeline.entries().size() <= 16 * limit);
    CHECK(timeline.has_lost_detail());
    CHECK(total_of(timeline) == 200'000);
}

TEST_CASE("endless stacks and threads stay within their tables") {
    RawProfile raw({.rate = 100}, 0);
    std::vector<capture::Place> places(100, capture::place_in(1, 1));
    constexpr int count = 20'000;
    for (int sample = 1; sample <= count; ++sample) {
        places[places.size() - 2] = capture::place_in(1, static_cast<std::uint64_t>(sample));
        const std::uint32_t thread = raw.add_thread({1, sample, "worker " + std::to_string(sample % 5)});
        raw.add({.places = places, .time = sample, .value = 10, .hits = 1}, thread);
    }
    CHECK(raw.stacks.size() < RawProfile::frame_limit + 200);
    CHECK(raw.threads.size() == RawProfile::thread_limit + 5);
    CHECK(total_of(raw.timeline) == 10 * count);
    CHECK(raw.trust.notes.size() == 2);
}
