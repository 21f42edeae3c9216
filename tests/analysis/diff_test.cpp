#include <wick/wick.hpp>

#include "model/diff.hpp"
#include "sketch.hpp"
#include "support/catch.hpp"

using namespace wick;
using namespace wick::test;

namespace {

FunctionChange change_of(const Diff& diff, std::string_view name) {
    const auto found = std::ranges::find(diff.functions(), name, &FunctionChange::name);
    REQUIRE(found != diff.functions().end());
    return *found;
}

Diff rewrite_diff() {
    return {Sketch().add("main@1;parse;scan@4", 100).add("main@2;old", 80).add("main@3;draw", 820).done(),
            Sketch().add("main@7;parse;scan@5", 260).add("main@8;fresh", 60).add("main@9;draw", 835).done()};
}

Recording benchmark(std::uint64_t iterations, std::uint64_t hash, std::uint64_t copy) {
    Sketch sketch;
    sketch.data().iterations = iterations;
    return sketch.add("loop;hash", hash).add("loop;copy", copy).done();
}

}  // namespace

TEST_CASE("a diff ranks inclusive changes, with new and vanished code") {
    CHECK(rewrite_diff().table() == R"(Total: 1.00 s → 1.16 s, +155 ms (+15.5%)
Noise can hide a change in the total of about 13%.
Of 6 functions, 4 grew and 1 shrank beyond noise.

 before    after    change      by   in self  verdict  function
 100 ms   260 ms   +160 ms   2.60×   +160 ms     grew  scan
 100 ms   260 ms   +160 ms   2.60×         0     grew  parse
 1.00 s   1.16 s   +155 ms  +15.5%         0     grew  main
80.0 ms     0 ns  -80.0 ms    gone  -80.0 ms   shrank  old
   0 ns  60.0 ms  +60.0 ms     new  +60.0 ms     grew  fresh
 820 ms   835 ms  +15.0 ms   +1.8%  +15.0 ms    noise  draw
)");
    const std::string colored = rewrite_diff().table(0, {.color = true});
    CHECK_HAS(colored, "\x1b[31m 100 ms");
    CHECK_HAS(colored, "\x1b[2m 820 ms");
}

TEST_CASE("a lambda that an edit moved to another line is not new code") {
    const Recording before = Sketch().add("f::lambda:12;work", 500).add("g::lambda:5", 300).done();
    const Recording moved = Sketch().add("f::lambda:13;work", 500).add("g::lambda:5", 300).add("g::lambda:7", 2).done();
    const Diff diff(before, moved);
    CHECK(diff.regressions(0).empty());
    CHECK(change_of(diff, "f::lambda").before == change_of(diff, "f::lambda").after);
    CHECK(change_of(diff, "g::lambda:7").before == 0);
}

TEST_CASE("each box has a verdict of its own") {
    const Diff diff(Sketch().add("a;sort", 500).add("b;sort", 100).done(),
                    Sketch().add("a;sort", 100).add("b;sort", 500).done());
    CHECK(change_of(diff, "sort").verdict == Verdict::noise);
    const model::Data& data = diff.recording().data();
    const model::CallTree tree(data);
    const std::vector<model::Change> changes = model::box_changes(data, tree);
    const auto sort_under = [&](std::size_t caller) { return changes[tree.children(tree.children(0)[caller])[0]]; };
    CHECK(sort_under(0).strength() == -0.8);
    CHECK(model::describe(data, sort_under(1), changes[0]) == "100 ms → 500 ms, +400 ms (5.00×)");
    CHECK(model::describe(data, changes[0], changes[0]) == "600 ms → 600 ms, 0 (same), within noise");
}

TEST_CASE("the gate takes growth beyond noise, as a share of the earlier total") {
    const Diff diff = rewrite_diff();
    CHECK(diff.regressions(0).size() == 5);
    CHECK(diff.regressions(15).size() == 4);
    REQUIRE(diff.regressions(15.9).size() == 2);
    CHECK(diff.describe(diff.regressions(15.9).front()) == "scan: 100 ms → 260 ms, +160 ms (2.60×)");
    CHECK(diff.regressions(16).empty());
    CHECK(Diff(Sketch().add("f", 4).done(), Sketch().add("f", 9).done()).regressions(0).empty());
    CHECK_THROWS_AS(diff.regressions(-1), Error);
    CHECK_THROWS_AS(diff.regressions(NAN), Error);
}

TEST_CASE("benchmarks compare for each iteration") {
    // The framework ran both for a second, so the slower one has fewer iterations.
    const Recording before = benchmark(2000, 500, 500);
    const Recording after = benchmark(1000, 750, 250);
    const Diff diff(before, after);
    CHECK(diff.basis() == Basis::per_iteration);
    CHECK(diff.describe(diff.total()) == "the total: 500 µs → 1.00 ms an iteration, +500 µs (2.00×)");
    CHECK(change_of(diff, "hash").after == 750e3);
    CHECK(change_of(diff, "copy").verdict == Verdict::noise);
    CHECK(change_of(Diff(before, after, Basis::absolute), "copy").verdict == Verdict::shrank);
    CHECK_THROWS_AS(Diff(before, benchmark(0, 1, 1), Basis::per_iteration), Error);
}

TEST_CASE("shares do not depend on the length of a run") {
    const Recording before = benchmark(0, 300, 700);
    CHECK(Diff(before, benchmark(0, 900, 2100), Basis::share).regressions(0).empty());
    const Diff diff(before, benchmark(0, 1200, 1800), Basis::share);
    CHECK(diff.total().verdict == Verdict::noise);
    CHECK(diff.describe(change_of(diff, "hash")) == "hash: 30.0% → 40.0%, +10.0 pt (+33.3%)");
    CHECK(diff.regressions(9).size() == 1);
    CHECK(diff.regressions(11).empty());
    CHECK_THROWS_AS(Diff(before, Sketch().done(), Basis::share), Error);
}

TEST_CASE("a diff shows both lines of trust, and refuses unlike units") {
    const std::string table = Diff(server(), server().filtered({.off_cpu = true})).table();
    CHECK_HAS(table, "Before: " + server().trust_line() + "\nAfter: 1,000 Hz");
    CHECK_THROWS_WITH(
        Diff(server(), benchmark(0, 1, 1)),
        "cannot compare profiles of unlike units: one has wall in nanoseconds, another cpu in nanoseconds");
    CHECK_THROWS_AS(Diff(server()), Error);
}

TEST_CASE("time that no sample saw is as noisy as the samples") {
    const auto with_rest = [](double ms) { return Sketch().add("f", 100).add("rest", {ms * Sketch::ms}, 0).done(); };
    CHECK(change_of(Diff(with_rest(2), with_rest(5)), "rest").verdict == Verdict::noise);
    CHECK(change_of(Diff(with_rest(2), with_rest(90)), "rest").verdict == Verdict::grew);
}

TEST_CASE("a few measured weights are compared exactly, and the table says so") {
    const auto timed = [](double f) {
        return Sketch({{"time", "milliseconds", 0}}).add("f", {f}, 0).add("g", {0.1}, 0).done();
    };
    const Diff diff(timed(0.5), timed(0.75));
    CHECK(change_of(diff, "f").verdict == Verdict::grew);
    CHECK(change_of(diff, "g").verdict == Verdict::noise);
    CHECK_HAS(diff.table(), "every difference counts");
}
