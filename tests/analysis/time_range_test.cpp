#include <chrono>
#include <sstream>
#include <tuple>
#include <vector>

#include <wick/wick.hpp>

#include "sketch.hpp"
#include "support/catch.hpp"
#include "time_range_table.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::chrono_literals;

namespace {

Recording save_and_read(const Recording& recording) {
    std::stringstream bytes;
    recording.write(bytes, Format::pprof);
    return read(bytes).recording;
}

auto get_exact_fields(const StepTotal& step) {
    return std::tuple(step.name, step.start.count(), step.count, step.duration.count(), step.self.count());
}

void check_case(const Recording& recording, const TimeRangeCase& expected) {
    CAPTURE(expected.from.count(), expected.to.count());
    const Recording clipped = recording.filtered({.from = expected.from, .to = expected.to});
    CHECK(clipped.functions().size() == expected.expected_self.size());
    for (const auto& [name, self] : expected.expected_self) CHECK(clipped.function(name).self == Approx(self));
    const std::vector<StepTotal> steps = clipped.steps();
    REQUIRE(steps.size() == expected.expected_steps.size());
    for (std::size_t index = 0; index < steps.size(); ++index) {
        INFO(top(clipped, {.steps = true}));
        CHECK(get_exact_fields(steps[index]) == get_exact_fields(expected.expected_steps[index]));
        CHECK(steps[index].sampled == Approx(expected.expected_steps[index].sampled));
    }
}

}  // namespace

TEST_CASE("time ranges clip samples and step runs to the expected values") {
    const TimeRangeTable table = read_time_range_table();
    const Recording reopened = save_and_read(table.recording);
    for (const TimeRangeCase& expected : table.cases) {
        check_case(table.recording, expected);
        check_case(reopened, expected);
    }
}

TEST_CASE("time ranges give the same result after another filter or range") {
    const Recording whole = read_time_range_table().recording;
    const Recording running = save_and_read(whole.filtered({.states = {State::running}}));
    CHECK(running.filtered({.from = 100ms, .to = 120ms}).function("crunch").self == Approx(5e6));
    CHECK(running.filtered({.from = 370ms, .to = 380ms}).function("compute").self == 0);
    const Recording tail = save_and_read(whole.filtered({.from = 140ms}));
    CHECK(tail.filtered({.from = 10ms, .to = 60ms}).function("sleep").self == Approx(48e6));
}

TEST_CASE("adjacent time ranges merge into the whole profile, and a split step run counts once") {
    const Recording whole = read_time_range_table().recording;
    const Recording merged = merge({save_and_read(whole.filtered({.from = 340ms})), whole.filtered({.to = 25ms}),
                                    save_and_read(whole.filtered({.from = 25ms, .to = 340ms}))});
    CHECK(top(merged, {.steps = true}).ends_with(top(whole).substr(top(whole).find("\n\nSteps"))));
    for (const FunctionTotal& function : whole.functions()) {
        CHECK(merged.function(function.name).self == Approx(function.self));
    }

    const Recording with_gap = merge({whole.filtered({.to = 25ms}), whole.filtered({.from = 340ms})});
    const StepTotal request = with_gap.filtered({.steps = {"request"}}).steps().at(0);
    CHECK(request.count == 2);
    CHECK(request.duration == 85ms);
}

TEST_CASE("a time range includes or excludes an event sample whole") {
    Sketch sketch({{"cycles", "count", 0}});
    sketch.data().timed = true;
    sketch.add("a", {7}, 1, {.ms = 10}).add("b", {5}, 1, {.ms = 20}).add("c", {3}, 1, {.ms = 30});
    CHECK(folded(sketch.done().filtered({.from = 10ms, .to = 30ms})) == "a 7\nb 5\n");
}

TEST_CASE("a file without durations is clipped inside a wait") {
    // Saved from `wick run --clock wall -- sleep 1` in format version 1, without the optional columns.
    const Recording recording = read(WICK_SOURCE_DIR "/tests/analysis/version1_sleep.pb.gz").recording;
    const double period = recording.data().metrics.front().period;
    for (auto from = 200ms; from < 900ms; from += 50ms) {
        CHECK(recording.filtered({.from = from, .to = from + 50ms}).total() == Approx(50e6).margin(period));
    }
}

TEST_CASE("folded counts of a time range are whole periods") {
    // The exact counts are 2.5, 9.96 and 0.5.
    CHECK(folded(read_time_range_table().recording.filtered({.from = 200ms, .to = 300ms})) ==
          "hash 3\nsleep 9\nunsampled 1\n");
}

TEST_CASE("a time range of less than half a period has a folded count of 1") {
    const Recording clipped = read_time_range_table().recording.filtered({.from = 200ms, .to = 201ms});
    REQUIRE(clipped.total() > 0);
    const std::string text = folded(clipped);
    CHECK(text.ends_with(" 1\n"));
    CHECK(text.find('\n') + 1 == text.size());
}
