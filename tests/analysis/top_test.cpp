#include <random>
#include <set>

#include <wick/wick.hpp>

#include "sketch.hpp"
#include "support/catch.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::chrono_literals;

namespace {

// "name self total, ...", in milliseconds.
std::string listed(const std::vector<FunctionTotal>& rows) {
    std::ostringstream text;
    for (const FunctionTotal& row : rows) {
        text << (&row == rows.data() ? "" : ", ") << (row.line != 0 ? std::to_string(row.line) : row.name) << ' '
             << row.self / Sketch::ms << ' ' << row.total / Sketch::ms;
    }
    return text.str();
}

}  // namespace

TEST_CASE("functions are ranked by self, and a recursion counts once") {
    const Recording recording = Sketch().add("main;a;b;a;b", 5).add("main;a", 2).add("main;b;c", 3).done();
    CHECK(listed(recording.functions()) == "b 5 8, c 3 3, a 2 7, main 0 10");
    CHECK(recording.function("absent").total == 0);
    CHECK(listed(recording.callers("b")) == "a 5 5, main 0 3");
    CHECK(listed(recording.callees("main")) == "a 2 7, b 0 3");
    CHECK(listed(recording.callers("^[bc]$")) == "a 5 5, b 3 3, main 0 3");
    CHECK_THROWS_WITH(recording.callers("absent"), "no function in the profile matches 'absent'");
}

TEST_CASE("totals agree with a count over random stacks") {
    std::mt19937 random(1);
    Sketch sketch;
    std::map<std::string, double> totals;
    for (int i = 0; i < 2000; ++i) {
        std::string stack;
        std::set<std::string> names;
        for (auto depth = random() % 12 + 1; depth > 0; --depth) {
            stack += *names.insert("f" + std::to_string(random() % 9)).first + "@" + std::to_string(random() % 2) + ";";
        }
        sketch.add(stack, 1);
        for (const std::string& name : names) totals[name] += Sketch::ms;
    }
    const Recording recording = sketch.done();
    for (const auto& [name, total] : totals) CHECK(recording.function(name).total == total);
}

TEST_CASE("a function's lines have their own time and that of their calls") {
    const Recording recording = Sketch().add("f@3", 4).add("f@5;g@1", 6).add("f@5;f@5", 1).add("ff@9", 9).done();
    CHECK(listed(recording.lines("f")) == "3 4 4, 5 1 7");
    CHECK_HAS(top(recording, {.lines = "f"}), "35.0%  app.cpp:5\n");
    CHECK_HAS(top(recording, {.lines = "."}), "g at app.cpp:1\n");
    CHECK_THROWS_AS(top(Sketch().add("f", 1).done(), {.lines = "f"}), Error);
}

TEST_CASE("steps are summed by their path") {
    const std::vector<StepTotal> steps = server().steps();
    REQUIRE(steps.size() == 2);
    CHECK(std::tie(steps[0].name, steps[0].count, steps[0].start, steps[0].duration, steps[0].self) ==
          std::tuple("request", 2U, 10ms, 75ms, 45ms));
    CHECK(steps[0].sampled == 75e6);
    CHECK(std::tie(steps[1].name, steps[1].depth, steps[1].count) == std::tuple("query", 1U, 3U));
}

TEST_CASE("top gives the total, the line of trust, the functions and the steps") {
    CHECK(top(server(), {.rows = 2}) == "Total: 100 ms of wall time\n" + server().trust_line() + R"(

   self  self%    total  total%  function
30.0 ms  30.0%  50.0 ms   50.0%  parse
25.0 ms  25.0%  25.0 ms   25.0%  walk
and 7 more

Steps
  start  count  duration     self     mean  sampled  step
10.0 ms      2   75.0 ms  45.0 ms  37.5 ms  75.0 ms  request
30.0 ms      3   30.0 ms  30.0 ms  10.0 ms  30.0 ms    query
)");
    CHECK_HAS(top(server(), {.rows = 1, .by_total = true}), "75.0%  work\n");
    CHECK_HAS(top(server(), {.threads = true}), "50.0 ms   50.0%  worker-1 (101)\n40.0 ms   40.0%  worker-2 (102)\n");
    CHECK_HAS(top(Recording()), "No samples.");
}

TEST_CASE("a benchmark has its time for each iteration") {
    Sketch sketch;
    sketch.data().iterations = 4000;
    const std::string text = top(sketch.add("loop;f", 30).add("loop", 10).done());
    CHECK_HAS(text, "10.0 µs for each of 4,000 iterations");
    CHECK_HAS(text, "10.0 ms  25.0%    2.50 µs  40.0 ms  100.0%     10.0 µs  loop\n");
}

TEST_CASE("CPI is summed and then divided, where there are samples enough") {
    Sketch sketch({{"cycles", "count"}, {"instructions", "count"}});
    sketch.data().ratio = model::Ratio{0, 1};
    sketch.add("main;chase", {800, 100}, 40).add("main;add", {200, 900}, 40).add("main;rare", {1, 1}, 1);
    CHECK(top(sketch.done()) == R"(Total: 1,001 cycles; CPI: 1.00

self  self%   CPI  total  total%   CPI  function
 800  79.9%  8.00    800   79.9%  8.00  chase
 200  20.0%  0.22    200   20.0%  0.22  add
   1   0.1%     -      1    0.1%     -  rare
   0   0.0%     -  1,001  100.0%  1.00  main
)");
}

TEST_CASE("tables fit a terminal, wide and combining characters too") {
    std::string wide, accented;
    for (int i = 0; i < 60; ++i) {
        wide += "漢";
        accented += "e\u0301";
    }
    Sketch sketch;
    sketch.data().trust = server().trust();
    const Recording recording = sketch.add(wide, 3).add(accented, 2).add(std::string(200, 'x') + "_end", 1).done();
    for (const int columns : {30, 45, 80}) {
        const std::string text = top(recording, {}, {.columns = columns});
        CHECK_HAS(text, "_end\n");
        std::istringstream lines(text);
        for (std::string line; std::getline(lines, line);) {
            // By the first byte of each character: two cells for the ideograph, and none for the accent.
            int cells = 0;
            for (const unsigned char byte : line)
                cells += byte == 0xe6 ? 2 : byte == 0xcc || (byte & 0xc0) == 0x80 ? 0 : 1;
            CAPTURE(line);
            CHECK(cells <= columns);
            if (line.find("…") != std::string::npos) CHECK(cells >= columns - 2);
        }
    }
    CHECK_HAS(top(recording), wide);
}

TEST_CASE("a long name loses its arguments first") {
    std::istringstream input("ns::Cache<std::basic_string<char, std::char_traits<char>>>::find(int) 1\n");
    CHECK_HAS(top(read(input).recording, {}, {.columns = 60}), "%  ns::Cache::find\n");
}

TEST_CASE("small weights are not rounded to nothing") {
    CHECK_HAS(top(Sketch({{"time", "seconds", 0}}).add("f", {0.004}, 1).done()), "Total: 4.00 ms");
    CHECK_HAS(top(Sketch({{"samples", "count", 0}}).add("f", {0.00042}, 0).done()), "Total: 0.00042 samples");
}

TEST_CASE("names stay text on a terminal") {
    const std::string hostile = "a\x1b[2J\r\n\xc2\x9b\xff";
    Sketch sketch({{hostile, hostile, 1}});
    sketch.data().title = hostile;
    sketch.data().trust = Trust{.notes = {hostile}};
    const Recording recording = sketch.add(hostile + "@1;" + hostile, 1, {hostile, 1, {hostile}}).done();
    for (const std::string& text : {top(recording), Diff(recording, recording).table(),
                                    top(recording, {.callers = "a", .lines = "a", .threads = true, .steps = true})}) {
        CHECK_HAS(text, "a␛[2J␍␊");
        CHECK(text.find_first_of("\x1b\r\xff") == std::string::npos);
        CHECK(text.find("\xc2\x9b") == std::string::npos);
    }
}
