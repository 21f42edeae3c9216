#include <sys/wait.h>

#include <future>
#include <latch>
#include <optional>
#include <sstream>
#include <thread>

#include <wick/wick.hpp>

#include "sampler/measuring.hpp"
#include "sampler/workloads.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::chrono_literals;

namespace {

std::chrono::nanoseconds now() { return std::chrono::steady_clock::now().time_since_epoch(); }

// Each step as its depth in dots, its name and its count.
std::string outline(const Recording& recording) {
    std::string text;
    for (const StepTotal& step : recording.steps()) {
        text += std::string(step.depth, '.') + step.name + "*" + std::to_string(step.count) + " ";
    }
    return text;
}

// Clock readings just inside and just outside a step, which its exact duration lies between.
struct Bounds {
    std::chrono::nanoseconds least{0}, most{0};

    template <class Work>
    void run(std::string_view name, Work work) {
        most -= now();
        {
            const Step step(name);
            least -= now();
            work();
            least += now();
        }
        most += now();
    }

    void check(const StepTotal& step) const {
        CAPTURE(step.name);
        CHECK(step.duration.count() >= least.count());
        CHECK(step.duration.count() <= most.count());
    }
};

void check_share(const Recording& recording, const Filter& filter, double share) {
    const auto samples = static_cast<double>(recording.trust()->samples);
    CHECK(recording.filtered(filter).total() / recording.total() == Approx(share).margin(margin_of(share, samples)));
}

}  // namespace

TEST_CASE("steps nest, and have their exact start, duration and count", "[timing]") {
    const auto before_profile = now();
    Profile profile({.rate = 1});
    const auto in_profile = now();
    std::this_thread::sleep_for(5ms);
    Bounds request, query, render;
    const auto before_request = now();
    request.run("request", [&] {
        for (int round = 0; round < 3; ++round) query.run("query", [] { std::this_thread::sleep_for(2ms); });
        render.run("render", [] { const Step again("query"); });
        std::this_thread::sleep_for(1ms);
    });
    const auto after_request = now();
    const Recording recording = profile.stop();

    REQUIRE(outline(recording) == "request*1 .query*3 .render*1 ..query*1 ");
    const std::vector<StepTotal> steps = recording.steps();
    request.check(steps[0]);
    query.check(steps[1]);
    render.check(steps[2]);
    CHECK(steps[0].self == steps[0].duration - steps[1].duration - steps[2].duration);
    CHECK(steps[1].self == steps[1].duration);
    CHECK(steps[0].start >= before_request - in_profile);
    CHECK(steps[0].start + steps[0].duration <= after_request - before_profile);

    std::stringstream saved;
    recording.write(saved, Format::pprof);
    const Recording reopened = read(saved).recording;
    REQUIRE(outline(reopened) == outline(recording));
    CHECK(reopened.steps()[0].self == steps[0].self);
}

TEST_CASE("steps that follow each other closely keep to the clock", "[timing]") {
    Profile profile({.rate = 1});
    Bounds brief;
    for (int round = 0; round < 2000; ++round) {
        brief.run("brief", [] {
            for (const auto end = now() + 20us; now() < end;) {
            }
        });
    }
    const std::vector<StepTotal> steps = profile.stop().steps();
    REQUIRE(steps.size() == 1);
    brief.check(steps[0]);
}

TEST_CASE("samples carry their steps and labels") {
    Profile profile({.rate = 249});
    const Step request("request");
    const Label tenant("tenant", "first");
    for (int round = 0; round < 40; ++round) {
        {
            const Step step("parse");
            const Label inner("tenant", "second");
            spin(0.0061);
        }
        const Step step("render");
        spin(0.0183);
    }
    const Recording recording = profile.stop();
    check_share(recording, {.steps = {"parse"}}, 0.25);
    check_share(recording, {.labels = {"tenant=first"}}, 0.75);
    CHECK(recording.filtered({.steps = {"render"}, .labels = {"tenant=second"}}).empty());
    std::ostringstream folded;
    recording.filtered({.groups = {{By::label, "tenant"}, {By::step}}}).write(folded, Format::folded);
    CHECK_HAS(folded.str(), "tenant=second;[request];[parse];");
}

TEST_CASE("a wait carries its step on the wall clock") {
    Profile profile({.rate = 499, .clock = Clock::wall, .threads = Threads::current});
    {
        const Step step("wait");
        std::this_thread::sleep_for(300ms);
    }
    const Recording recording = profile.stop();
    CHECK(recording.filtered({.steps = {"wait"}, .off_cpu = true}).total() > 0.2e9);
}

TEST_CASE("a task carries its steps and labels to another thread") {
    Profile profile({.rate = 249});
    std::packaged_task<int(std::unique_ptr<int>)> task;
    {
        const Step step("request");
        const Label route("route", "/search");
        task = decltype(task)(carry([](std::unique_ptr<int> number) {
            const Step inner("rank");
            spin(0.3);
            return *number;
        }));
    }
    std::future<int> result = task.get_future();
    std::jthread([&] {
        const Label own("pool", "main");
        task(std::make_unique<int>(7));
        spin(0.3);
    }).join();
    const Recording recording = profile.stop();
    CHECK(result.get() == 7);
    CHECK(outline(recording) == "request*1 .rank*1 ");
    check_share(recording, {.steps = {"request"}, .labels = {"route=/search"}}, 0.5);
    check_share(recording, {.labels = {"pool"}, .hide_labels = {"route"}}, 0.5);
}

TEST_CASE("a carried task takes the arguments that its own does, so a jthread can run it") {
    Profile profile;
    const Step step("request");
    std::jthread(carry([] { const Step inner("plain"); })).join();
    std::jthread(carry([](const std::stop_token&) { const Step inner("plain"); })).join();
    CHECK(outline(profile.stop()) == "request*1 .plain*2 ");
}

TEST_CASE("each profile times the part of a step that lies in it") {
    std::optional<Step> step(std::in_place, "long");
    std::this_thread::sleep_for(20ms);
    const auto start = now();
    Profile outer, inner({.threads = Threads::current});
    std::this_thread::sleep_for(5ms);
    outer.pause();
    const auto paused = now();
    {
        const Step unseen("in a pause");
        std::this_thread::sleep_for(20ms);
    }
    const auto pause = now() - paused;
    outer.resume();
    const Recording first = outer.take();
    const auto elapsed = now() - start;
    REQUIRE(outline(first) == "long*1 ");
    CHECK(first.steps()[0].duration >= 5ms);
    CHECK(first.steps()[0].duration <= elapsed - pause);

    std::jthread([] { const Step other("elsewhere"); }).join();
    step.reset();
    CHECK(outline(outer.stop()) == "long*1 elsewhere*1 ");
    CHECK(outline(inner.stop()) == "long*1 .in a pause*1 ");
}

TEST_CASE("a run that crosses take() counts once after merging") {
    Profile profile;
    Recording first;
    Bounds bounds;
    bounds.run("long", [&] {
        std::this_thread::sleep_for(5ms);
        first = profile.take();
        std::this_thread::sleep_for(5ms);
    });
    const Recording merged = merge({first, profile.stop()});
    REQUIRE(outline(merged) == "long*1 ");
    bounds.check(merged.steps()[0]);
}

TEST_CASE("a time range inside a sleep has that much wall time and step time", "[timing]") {
    Profile profile({.clock = Clock::wall, .threads = Threads::current});
    {
        const Step step("sleep");
        std::this_thread::sleep_for(700ms);
    }
    const Recording recording = profile.stop();
    const double period = 1e9 / recording.trust()->rate;
    const auto step_start = recording.steps().at(0).start;
    for (auto from = step_start + 300ms; from < step_start + 500ms; from += 50ms) {
        const Recording clipped = recording.filtered({.from = from, .to = from + 50ms});
        // The range overlaps at most two samples, and each is rounded to whole periods.
        CHECK(clipped.total() == Approx(50e6).margin(2 * period));
        CHECK(clipped.steps().at(0).duration == 50ms);
    }
}

TEST_CASE("steps may end out of order and on another thread") {
    Profile profile;
    auto first = std::make_unique<Step>("first"), second = std::make_unique<Step>("second");
    first.reset();
    std::ignore = Step("third");
    std::jthread([&] { second.reset(); }).join();
    std::ignore = Step("fourth");
    // This one outlives its thread.
    std::jthread([&] { first = std::make_unique<Step>("orphan"); }).join();
    first.reset();
    CHECK(outline(profile.stop()) == "first*1 second*1 .third*1 fourth*1 ");
}

TEST_CASE("a million runs on threads that come and go are all counted") {
    Profile profile;
    for (int wave = 0; wave < 25; ++wave) {
        std::vector<std::jthread> threads(4);
        for (std::jthread& thread : threads) {
            thread = std::jthread([] {
                const Step job("job");
                for (int run = 0; run < 10'000; ++run) std::ignore = Step("row");
            });
        }
    }
    const Recording recording = profile.stop();
    REQUIRE(outline(recording) == "job*100 .row*1000000 ");
    CHECK(recording.steps()[0].self == recording.steps()[0].duration - recording.steps()[1].duration);
}

TEST_CASE("a label with endless values costs no step its count") {
    Profile profile;
    for (int request = 0; request < 100'000; ++request) {
        const Label id("id", std::to_string(request));
        const Step step("request");
    }
    const Recording recording = profile.stop();
    CHECK(outline(recording) == "request*100000 ");
}

TEST_CASE("names of any length are kept or cut, and too deep a nest is noted") {
    Profile profile;
    std::string expected;
    for (std::size_t size = 1; size <= 26; ++size) {
        const std::string name = std::string("abcdefghijklmnopqrstuvwxyz").substr(0, size);
        std::ignore = Step(name);
        expected += name + "*1 ";
    }
    std::ignore = Step("");
    std::ignore = Step(std::string(499, 'x') + "é and more");
    CHECK(outline(profile.take()) == expected + "[unnamed step]*1 " + std::string(499, 'x') + "*1 ");

    const std::function<void(int)> descend = [&](int depth) {
        const Step step("level");
        if (depth > 0) descend(depth - 1);
    };
    descend(1000);
    const Recording deep = profile.stop();
    CHECK(deep.steps().size() == 128);
    CHECK_HAS(deep.trust_line(), "beyond 2 KiB");
}

TEST_CASE("the child of a fork keeps its steps") {
    const Profile parents;
    const Step step("before");
    const pid_t child = fork();
    if (child == 0) {
        Profile profile;
        std::ignore = Step("after");
        _exit(outline(profile.stop()) == "before*1 .after*1 " ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}
