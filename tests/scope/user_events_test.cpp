#include <functional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include <wick/boost_stacktrace.hpp>
#include <wick/wick.hpp>

#include "sampler/measuring.hpp"
#include "support/catch.hpp"

using namespace wick;
using namespace wick::test;

namespace {

[[gnu::noinline]] void load_user(Events& events) { events.record(100); }
[[gnu::noinline]] void load_orders(Events& events) { events.record(3); }
[[gnu::noinline]] boost::stacktrace::stacktrace where_it_failed() { return {}; }

std::string written(const Recording& recording, Format format) {
    std::ostringstream text;
    recording.write(text, format);
    return text.str();
}

}  // namespace

TEST_CASE("events add up exactly under their callers, in their own unit") {
    Events events("reads", "bytes");
    load_user(events);
    {
        const Step step("orders");
        const Label label("tenant", "first");
        for (int order = 0; order < 1000; ++order) load_orders(events);
    }
    const Recording recording = events.take();
    CHECK(recording.unit() == "bytes");
    CHECK(recording.metrics() == std::vector<std::string>{"reads"});
    CHECK(recording.total() == 3100);
    CHECK(under(recording, "^main$") == 3100);
    CHECK(recording.filtered({.steps = {"orders"}, .labels = {"tenant=first"}}).total() == 3000);
    CHECK_HAS(written(recording, Format::folded), "load_user 100\n");
    CHECK_HAS(written(recording, Format::folded), "load_orders 3000\n");

    CHECK(recording.trust_line().empty());
    for (const Format format : {Format::svg, Format::speedscope}) {
        CHECK_HAS(written(recording, format), "load_orders");
        CHECK(written(recording, format).find(" Hz") == std::string::npos);
    }
    std::istringstream saved(written(recording, Format::pprof));
    const Recording reopened = read(saved).recording;
    CHECK(reopened.unit() == "bytes");
    CHECK(under(reopened, "load_orders") == 3000);
    CHECK(events.take().empty());
}

TEST_CASE("no event is lost while threads record and another takes") {
    Events events("queries");
    double total = 0;
    {
        std::vector<std::jthread> threads(4);
        for (std::jthread& thread : threads) {
            thread = std::jthread([&] {
                for (int query = 0; query < 5000; ++query) load_orders(events);
            });
        }
        for (int piece = 0; piece < 5; ++piece) total += events.take().total();
    }
    CHECK(total + events.take().total() == 4 * 5000 * 3);
}

TEST_CASE("a stack that the user holds is an event") {
    Events events("failures");
    const boost::stacktrace::stacktrace stack = where_it_failed();
    record(events, stack, 2);
    record(events, boost::stacktrace::stacktrace(0, 0));
    const Recording recording = events.take();
    CHECK(under(recording, "where_it_failed") == 2);
    CHECK(recording.function("[unknown]").self == 1);
}

TEST_CASE("an event's stack is marked where it is too deep") {
    Events events("calls");
    const std::function<void(int)> descend = [&](int depth) { depth == 0 ? load_user(events) : descend(depth - 1); };
    descend(1000);
    const Recording recording = events.take();
    CHECK(recording.function("[incomplete stack]").total == 100);
    CHECK(under(recording, "load_user") == 100);
}

TEST_CASE("events keep more than 65,536 distinct label sets") {
    constexpr int event_count = 70'000;
    Events events("requests");
    for (int index = 0; index < event_count; ++index) {
        const Label label("id", std::to_string(index));
        events.record_stack({});
    }
    const Recording recording = events.take();
    CHECK(recording.filtered({.labels = {"id"}}).total() == event_count);
    CHECK(recording.filtered({.labels = {"id=69999"}}).total() == 1);
    CHECK(recording.trust_line().empty());
}

TEST_CASE("events that lose their labels to the memory limit keep their weight, and are reported") {
    // Each event stores over 1,900 bytes of labels, so they exceed 128 MiB.
    constexpr int event_count = 72'000;
    const std::string padding(480, 'x');
    Events events("requests");
    for (int index = 0; index < event_count; ++index) {
        const Label id("id", std::to_string(index));
        const Label first("a", padding), second("b", padding), third("c", padding), fourth("d", padding);
        events.record_stack({});
    }
    const Recording recording = events.take();
    const Recording unlabeled = recording.filtered({.hide_labels = {"id"}});
    CHECK(recording.total() == event_count);
    CHECK(unlabeled.total() > 0);
    CHECK(recording.trust_line() == "distinct events exceeded 128 MiB, so later ones have no thread, steps or labels");
    std::istringstream saved(written(unlabeled, Format::pprof));
    CHECK_HAS(written(read(saved).recording, Format::svg), "exceeded 128 MiB");
}

TEST_CASE("events need a name and a unit") {
    CHECK_THROWS_AS(Events(""), Error);
    CHECK_THROWS_AS(Events("reads", ""), Error);
}
