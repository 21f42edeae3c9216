#include <wick/wick.hpp>

#include "model/rewrite.hpp"
#include "sketch.hpp"
#include "support/catch.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::chrono_literals;

namespace {

double ms_left(const Filter& filter) { return server().filtered(filter).total() / Sketch::ms; }

std::string stacks_left(const Filter& filter) { return folded(server().filtered(filter)); }

}  // namespace

TEST_CASE("focus and ignore pick whole stacks by any of their functions") {
    CHECK(stacks_left({.focus = {"^pars"}}) == "work;parse 30\nwork;parse;lib_sort;less 20\n");
    CHECK(ms_left({.focus = {"less", "walk"}}) == 45);
    CHECK(ms_left({.focus = {"work"}, .ignore = {"lib_"}}) == 55);
    CHECK(ms_left({.focus = {"<int>"}}) == 0);
    CHECK(stacks_left({.focus = {"<int>"}, .full_names = true}) == "work;parse<int>;lib_sort;less 20\n");
    CHECK(Sketch().add("Foo::operator()::run", 3).done().filtered({.focus = {"Foo::operator()::run"}}).total() == 3e6);
}

TEST_CASE("hiding frames gives their time to their callers and loses none") {
    CHECK(stacks_left({.focus = {"parse"}, .hide = {"less|sort"}}) == "work;parse 50\n");
    CHECK(stacks_left({.own_code = true}) ==
          "[hidden] 15\nmain 10\nwork;parse 30\nwork;parse;less 20\nwork;walk;walk;walk 25\n");
    std::istringstream imported("main;std::sort;less 2\nmain;__libc_write;vfs_write_[k] 3\n");
    CHECK(folded(read(imported).recording.filtered({.own_code = true})) == "main 3\nmain;less 2\n");
}

TEST_CASE("recursion collapses, also through hidden frames") {
    const Recording recording = Sketch().add("a;b@1;b@2;b@3;c", 1).add("a;b;lib_call;b;c", 2).add("a;b;c;b", 4).done();
    CHECK(folded(recording.filtered({.own_code = true, .collapse_recursion = true})) == "a;b;c 3\na;b;c;b 4\n");
}

TEST_CASE("threads, steps, labels and states are kept or hidden") {
    CHECK(ms_left({.threads = {"worker-1"}}) == 50);
    CHECK(ms_left({.threads = {"worker"}}) == 0);
    CHECK(ms_left({.threads = {"worker*"}, .hide_threads = {"101"}}) == 40);
    CHECK(ms_left({.steps = {"request"}}) == 75);
    CHECK(ms_left({.steps = {"request"}, .hide_steps = {"query"}}) == 45);
    CHECK(ms_left({.labels = {"route"}}) == 75);
    CHECK(ms_left({.labels = {"route=/home", "route=/s*"}}) == 75);
    CHECK(ms_left({.labels = {"route=/*", "tenant=b"}}) == 25);
    CHECK(ms_left({.hide_labels = {"tenant=a"}}) == 50);
    CHECK(ms_left({.states = {State::lock}}) == 15);
    CHECK(stacks_left({.off_cpu = true}) == "lib_idle;lib_wait 15\nmain;lib_poll 10\n");
}

TEST_CASE("a time range includes its start, and becomes the timeline") {
    const Recording part = server().filtered({.from = 30ms, .to = 85ms});
    CHECK(part.total() == 55e6);
    CHECK(part.data().samples.front().time == 30 * Sketch::ms);
    CHECK(part.data().start_time == server().data().start_time + 30 * Sketch::ms);
    CHECK(part.data().duration == 55 * Sketch::ms);
    CHECK(part.data().steps.size() == 3);
    CHECK_HAS(part.trust_line(), "filtered to 55.0 ms of 100 ms");
}

TEST_CASE("a time range takes its part of a traced stretch") {
    const Recording traced = [] {
        Sketch sketch({{"time", "milliseconds", 0}});
        sketch.data().timed = true;
        return sketch.add("a", {10}, 0, {.ms = 10}).add("b", {80}, 0, {.ms = 100}).add("c", {5}, 0, {.ms = 105}).done();
    }();
    CHECK(folded(traced.filtered({.from = 30ms, .to = 40ms})) == "b 10\n");
    CHECK(folded(traced.filtered({.from = 4ms, .to = 100ms})) == "a 6\nb 80\n");
    CHECK(folded(traced.filtered({.ignore = {"b"}, .from = 10ms})) == "c 5\n");
}

TEST_CASE("what a filter drops leaves no names behind") {
    const Recording part = server().filtered({.threads = {"worker-2"}});
    for (const char* name : {"/home", "worker-1", "parse", "query"}) {
        CHECK(std::ranges::count(part.data().strings, name) == 0);
    }
}

TEST_CASE("groups become roots") {
    const auto roots = [](std::vector<Group> groups, bool ids = true) {
        return stacks_left({.hide = {"[^k]$|walk"}, .groups = std::move(groups), .ids = ids});
    };
    CHECK(roots({{By::process}, {By::thread}}) ==
          "app (pid 100);app (100);[hidden] 10\napp (pid 100);worker-1 (101);work 50\n"
          "app (pid 100);worker-2 (102);[hidden] 15\napp (pid 100);worker-2 (102);work 25\n");
    CHECK_HAS(roots({{By::process}, {By::thread}}, false), "app;worker-1;work 50\n");
    CHECK(roots({{By::step}}) == "[no step];[hidden] 25\n[request];[query];work 30\n[request];work 45\n");
    CHECK(roots({{By::label, "route"}}) == "[no route];[hidden] 25\nroute=/home;work 50\nroute=/search;work 25\n");
    CHECK(roots({{By::state}}) == "[io];[hidden] 10\n[lock];[hidden] 15\n[running];work 75\n");
}

TEST_CASE("another metric gives the widths, and a ratio follows its metrics") {
    Sketch sketch({{"cycles:u", "count"}, {"instructions:u", "count"}, {"misses", "count"}});
    sketch.data().ratio = model::Ratio{0, 1};
    const Recording recording = sketch.add("f", {600, 200, 50}, 30).done();
    const Recording by_instructions = recording.filtered({.metric = "instructions"});
    CHECK(by_instructions.total() == 200);
    CHECK(by_instructions.function("f").self_ratio == 3);
    CHECK(recording.filtered({.metric = "misses", .per = "instructions"}).function("f").self_ratio == 0.25);
    CHECK_THROWS_WITH(recording.filtered({.metric = "cpu"}),
                      "the profile has no metric 'cpu'; it has cycles:u, instructions:u, misses");
}

TEST_CASE("a bad filter is refused with its cause") {
    const auto refusal = [](const Filter& filter) -> std::string {
        try {
            return folded(Sketch().add("f", 1).done().filtered(filter));
        } catch (const Error& error) {
            return error.what();
        }
    };
    CHECK_HAS(refusal({.focus = {"operator[]"}}), R"(write '\Qoperator[]\E')");
    CHECK_HAS(refusal({.hide = {""}}), "is empty");
    CHECK_HAS(refusal({.labels = {"=x"}}), "KEY=VALUE");
    CHECK_HAS(refusal({.from = 2s, .to = 1s}), "must end after it starts");
    CHECK_HAS(refusal({.from = 1s}), "does not say when");
    CHECK_HAS(refusal({.per = "cpu"}), "another metric");
}

TEST_CASE("stacks reverse under their roots") {
    const Recording recording = Sketch().add("a;b;b;c", 1, {"t"}).add("a;c", 2, {"t"}).done();
    const model::Rewrite rewrite{.stacks = {.collapse_recursion = true, .reverse = true},
                                 .roots = [](const model::Sample&) { return std::vector<std::string>{"root"}; }};
    CHECK(folded(Recording(model::rewritten(recording.data(), rewrite))) == "root;c;a 2\nroot;c;b;a 1\n");
}

TEST_CASE("the pieces of a timeline merge back into it, in any order") {
    const Recording whole = server();
    const Recording merged = merge({whole.filtered({.from = 60ms}), Recording(), whole.filtered({.to = 60ms})});
    CHECK(folded(merged) == folded(whole));
    CHECK(merged.data().start_time == whole.data().start_time);
    CHECK(merged.data().duration == whole.data().duration);
    CHECK(merged.threads().size() == 3);
    CHECK(std::ranges::equal(merged.data().samples, whole.data().samples, {}, &model::Sample::time,
                             &model::Sample::time));
    CHECK(top(merged, {.steps = true}).ends_with(top(whole, {.steps = true}).substr(top(whole).find("\n\n"))));
}

TEST_CASE("merging adds up trust and iterations") {
    const auto part = [](int rate) {
        Sketch sketch({{"cpu", "nanoseconds", 1e9 / rate}});
        sketch.data().iterations = 10;
        sketch.data().trust =
            Trust{.rate = rate, .sampled = 1s, .used = 2s, .samples = 5, .dropped = 1, .notes = {"n"}};
        return sketch.add("f", static_cast<std::uint64_t>(rate)).done();
    };
    const Recording same = merge({part(100), part(100)});
    CHECK(same.trust() == Trust{.rate = 100, .sampled = 2s, .used = 4s, .samples = 10, .dropped = 2, .notes = {"n"}});
    CHECK(same.iterations() == 20);
    CHECK(folded(same) == "f 200\n");

    const Recording mixed = merge({part(100), part(1000), Sketch().add("f", 500).done()});
    CHECK(mixed.total() == 2.5e9);
    CHECK(mixed.iterations() == 0);
    CHECK_HAS(mixed.trust_line(), "different rates");
    CHECK_HAS(mixed.trust_line(), "other tools");
}

TEST_CASE("unlike units do not merge") {
    const Recording cpu = Sketch().add("f", 1).done();
    CHECK_THROWS_WITH(merge({cpu, Sketch({{"heap", "bytes", 1}}).add("f", 1).done()}),
                      "cannot merge profiles of unlike units: one has cpu in nanoseconds, another heap in bytes");
    CHECK_THROWS_AS(merge({cpu, server()}), Error);
    CHECK_THROWS_AS(merge({cpu, Diff(cpu, cpu).recording()}), Error);
}
