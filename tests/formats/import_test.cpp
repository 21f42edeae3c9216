// `perf script` text, speedscope and stackprof.
#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

#include "checks.hpp"
#include "formats/perf_lines.hpp"
#include "model/diff.hpp"

using namespace wick;
using namespace wick::test;
using formats::write_speedscope;

namespace {

const model::Frame& leaf_of(const model::Data& data, std::size_t sample) {
    return data.frames[data.stacks[data.samples[sample].stack].frame];
}

// The options of `perf record` and `perf script -F` that change the layout of a record.
struct PerfLayout {
    bool has_comm, has_pid, has_tid, has_cpu, has_misc, has_time, has_period, has_event, has_call_graph;
    int tid_width;  // 5, or 7 in newer versions.
};

// Prints a sample of `symbol`, called by `main`, with perf's column widths. All addresses look like decimal numbers.
std::string format_record(const PerfLayout& layout, const std::string& comm, int tid, std::uint64_t period,
                          const std::string& symbol) {
    std::string text;
    if (layout.has_comm) text += fmt::format("{:>{}} ", comm, layout.has_call_graph ? 1 : 16);
    if (layout.has_pid && layout.has_tid) {
        text += fmt::format("{0:>{1}}/{0:<{1}} ", tid, layout.tid_width);
    } else if (layout.has_pid || layout.has_tid) {
        text += fmt::format("{:>{}} ", tid, layout.tid_width);
    }
    if (layout.has_cpu) text += "[001] ";
    if (layout.has_misc) text += "U     ";
    if (layout.has_time) text += "  761.256415: ";
    if (layout.has_period) text += fmt::format("{:>10} ", period);
    if (layout.has_event) text += "cycles: ";
    if (!layout.has_call_graph) return text + fmt::format(" {:>16} {}\n", 401136, symbol);
    return text + fmt::format("\n\t{:>16} {}\n\t{:>16} main\n\n", 401136, symbol, 401200);
}

}  // namespace

TEST_CASE("perf script keeps C++ names whole, and weighs by period") {
    const model::Data data = read_bytes(fixture("cpp.perf.txt"));
    CHECK(totals_of(data) == Totals{{"pool_7_worker;[libstdc++.so.6];checkout;std::function<void (int)>::operator();"
                                     "(anonymous namespace)::Cart::operator->;clear_page_[k]",
                                     250'000},
                                    {"s;[unknown];main;JS:*total /srv/cart.js:3_[j]", 500'000},
                                    {"worker_3;main", 250'000}});
    CHECK(data.metrics == std::vector<model::Metric>{{"cpu", "nanoseconds"}});
    CHECK(data.timed);
    CHECK(data.samples[1].time == 250'000);
    const model::Thread& thread = data.threads[data.samples[0].thread];
    CHECK((thread.pid == 4100 && thread.tid == 4102 && data.strings[thread.name] == "pool 7 worker"));
    for (const char* text :
         {"checkout(std::vector<int, std::allocator<int> > const&) const", "/opt/my shop/bin/shop", "shop.cpp"}) {
        CHECK(std::ranges::count(data.strings, text) == 1);
    }
    CHECK(std::ranges::count(data.frames, true, &model::Frame::inlined) == 1);
    CHECK(std::ranges::count(data.frames, 42, &model::Frame::line) == 1);
}

TEST_CASE("only a list of parameters is cut from a symbol") {
    for (const char* whole : {"A::operator()", "operator()", "main.(*T).Run", "f(int)::{lambda()#1}::_FUN",
                              "(anonymous)", "g<void (int)>", "run (app.js:3)"}) {
        CHECK(formats::without_parameters(whole) == whole);
    }
    CHECK(formats::without_parameters("A::operator()(int (*)(int)) const &") == "A::operator()");
    CHECK(formats::without_parameters("f(int) [clone .cold]") == "f");
}

TEST_CASE("perf script reads with any choice of fields") {
    const std::string frames = "\n\t  4005b1 leaf (/bin/a)\n\t  4005c1 main (/bin/a)\n\n";
    CHECK(folded_from("worker 3 15294 cpu-clock: " + frames) == "worker_3;main;leaf 1\n");
    CHECK(folded_from("worker 3 15294         70 cycles: " + frames) == "worker_3;main;leaf 70\n");
    CHECK(folded_from("a 1 b: 42 K  7.000000123:  9 cycles: " + frames) == "a_1_b:;main;leaf 9\n");
    CHECK(folded_from(":-1 -1/-1 [003] 7.000001: 9 cycles: " + frames) == ":-1;main;leaf 9\n");
    CHECK(folded_from("a 1 [000] 7.000001: sched:sched_switch: prev_comm=a prev_pid=1" + frames) == "a;main;leaf 1\n");
    CHECK(folded_from("a 1/2 \n\t 4005b1 leaf\n\t 4005c1 main(int)\n") == "a;main;leaf 1\n");
    CHECK(folded_from("      dd  9  1.000001:  5 cycles:  7f00 read+0x1 (/lib/c.so)\n"
                      "    cafe  9  1.000002:  6 cycles:  7f09 [unknown] (/lib/c.so)\n") ==
          "cafe;[c.so] 6\ndd;read 5\n");
}

TEST_CASE("every combination of perf script header fields keeps its stacks and weights") {
    for (unsigned bits = 0; bits < 1024; ++bits) {
        const auto has_bit = [bits](unsigned index) { return (bits >> index & 1) != 0; };
        const PerfLayout layout{has_bit(0), has_bit(1), has_bit(2), has_bit(3), has_bit(4),
                                has_bit(5), has_bit(6), has_bit(7), has_bit(8), has_bit(9) ? 7 : 5};
        const std::string text = format_record(layout, "worker 3", 9, 9000, "hot") +
                                 format_record(layout, "dd", 1234567, 12'000'000'000, "cold") +
                                 format_record(layout, "worker 3", 9, 7, "hot");
        const auto make_path = [&](const std::string& root, const std::string& leaf) {
            std::string path = layout.has_comm ? root + ";" : "";
            return path.append(layout.has_call_graph ? "main;" : "").append(leaf);
        };
        const Totals expected{{make_path("worker_3", "hot"), layout.has_period ? 9007 : 2},
                              {make_path("dd", "cold"), layout.has_period ? 12e9 : 1}};
        CAPTURE(text);
        formats::Remarks remarks;
        CHECK(totals_of(read_bytes(text, remarks)) == expected);
        CHECK(remarks.messages().empty());
    }
}

TEST_CASE("perf script fields that wick does not store are skipped") {
    CHECK(folded_from("app  4100 2027-01-09 14:22:34.123456   761.256415:         70 cycles: \n\t1 f (/a)\n") ==
          "app;f 70\n");
    CHECK(folded_from("             app         70     7f0000001000           401136 f\n") == "app;f 70\n");
    CHECK(folded_from("app  4100   761.256415:     700000001000\n\t          401136 f\n") == "app;f 1\n");
}

TEST_CASE("a header that matches no other record is reported, and adds no weight") {
    const std::string record = "app       9000 \n\t          401136 f\n\n";
    formats::Remarks remarks;
    CHECK(totals_of(read_bytes(record + "Warning:\nlost chunks 3\n" + record + "app       90", remarks)) ==
          Totals{{"app;f", 18'000}});
    CHECK(remarks.unread_lines() == std::vector<std::uint64_t>{4, 5, 9});
}

TEST_CASE("a number that could be a tid or a period is refused") {
    CHECK_HAS(refusal_of("app    9000 \n\t  10 hot\n\t  20 main\n\n"), "could be a tid or a period");
    CHECK_HAS(refusal_of("app 9000\n 10 hot\n 20 main\n"), "could be a tid or a period");
}

TEST_CASE("mostly unreadable perf script text is refused") {
    CHECK_HAS(refusal_of("app 4100 1.000001: cycles: \n\t1 f (/a)\n\n" + repeated("other text\n", 3)),
              "3 of 5 lines cannot be read; line 4 is \"other text\"");
    CHECK_HAS(refusal_of("# ========\n# captured on: today\n    50.00%  app  [.] f\n"), "1 of 1 lines cannot be read");
}

TEST_CASE("event names compare across perf versions and core PMUs") {
    const auto read_event = [](const std::string& event) {
        return read_bytes("app 4100 1.000001: 70 " + event + ": \n\t1 f (/a)\n");
    };
    const model::Data before = read_event("cycles:ppp");
    for (const char* event : {"cycles:P", "cpu/cycles/P", "cpu/cycles/", "cpu_core/cycles/P", "cpu_atom/cycles:pp/",
                              "cpu_lowpower/cycles/P", "armv8_pmuv3_0/cycles/P"}) {
        CAPTURE(event);
        CHECK(model::compared(before, read_event(event), std::nullopt).values == std::vector<double>{0, 70, 70, 0});
    }
    for (const char* event : {"cycles:Pu", "cpu/cycles/Pu", "cpu_core/cycles:P/u"})
        CHECK(read_event(event).metrics[0].name == "cycles:u");
    for (const char* event : {"arm_dsu_0/cycles/", "sched:sched_switch"})
        CHECK(read_event(event).metrics[0].name == event);
}

TEST_CASE("cycles and instructions make a CPI profile") {
    const std::string text = fixture("cpi.perf.txt");
    const std::string hybrid =
        replaced(replaced(text, "2000       cycles:u", "2000 cpu_atom/cycles/uP"), " cycles:u", " cpu_core/cycles:u/");
    for (const std::string& input : {text, hybrid}) {
        const model::Data data = read_bytes(input);
        REQUIRE(data.metrics.size() == 2);
        CHECK(data.ratio == model::Ratio{0, 1});
        CHECK(totals_of(data, 0) == Totals{{"walk;main;chase", 8000}, {"walk;main;add", 2000}});
        CHECK(totals_of(data, 1) == Totals{{"walk;main;chase", 1000}, {"walk;main;add", 4000}});
    }
    CHECK_HAS(remarks_on(replaced(text, "cycles:u", "page-faults")), "2 events, and widths are those of the first");
}

TEST_CASE("periods that the samples lack come from perf's comments") {
    const std::string samples = "a 1 1.000001: cycles: \n\t1 f (/a)\n\na 1 1.000002: instructions: \n\t1 f (/a)\n\n";
    const std::string comments =
        "# event : name = cycles, , size = 112, { sample_period, sample_freq } = 3000, sample_type = IP\n"
        "# event : name = instructions, , size = 112, { sample_period, sample_freq } = 1000, sample_type = IP\n";
    CHECK(read_bytes(comments + samples).values == std::vector<double>{3000, 0, 0, 1000});
    CHECK(remarks_on(comments + samples).empty());
    CHECK_HAS(remarks_on(replaced(comments, "IP", "IP, freq = 1, task = 1") + samples), "no periods");
}

TEST_CASE("damage to perf script text is reported") {
    const std::string text = fixture("cpi.perf.txt");
    formats::Remarks remarks;
    const model::Data data = read_bytes(replaced(text, "7001   5.000300:       2000", "garbled") + text, remarks);
    CHECK(remarks.unread_lines() == std::vector<std::uint64_t>{13, 14, 15});
    CHECK(data.samples.size() == 7);
    CHECK_HAS(refusal_of(text.substr(0, text.rfind("n+0x19"))), "truncated: it ends in the middle of line 15");
    CHECK_HAS(remarks_on(text + "walk 7001 5.000400: PERF_RECORD_LOST lost 12\n"), "perf lost samples");
    CHECK_HAS(remarks_on(text + "walk  7001   5.000400:   20"), "line 17 is left out");
}

TEST_CASE("what the real perf prints is read to perf's own total") {
    const Scratch folder;
    const std::string record =
        "perf record -q -g -e '{cpu-clock,page-faults}:S' -- bash -c 'for i in {1..99999}; do :; done'";
    if (shell(folder, "export HOME=$PWD; " + record + " && perf script >text && test -s text").status != 0) {
        SKIP_ALOUD("perf cannot record here");
    }
    const std::string total =
        shell(folder, R"(perf script -F period,event | awk '/cpu-clock/ {n += $1} END {printf "%.0f", n}')").out;
    formats::Remarks remarks;
    const model::Data data = read_bytes(read_file(folder / "text"), remarks);
    CHECK(remarks.unread_lines().empty());
    CHECK(sum_of(totals_of(data)) == std::stod(total));
}

TEST_CASE("the real perf's output has the same stacks and weights with fewer fields") {
    const Scratch directory;
    const std::string call_graph_flag = GENERATE("-g", "");
    const std::string record =
        "perf record -q -e cpu-clock " + call_graph_flag + " -- bash -c 'for i in {1..9999}; do :; done'";
    if (shell(directory, "export HOME=$PWD; " + record + " && perf script >text && test -s text").status != 0) {
        SKIP_ALOUD("perf cannot record here");
    }
    const auto read_totals = [&](const std::string& fields) {
        return totals_of(read_bytes(shell(directory, "perf script -F ip,sym," + fields).out));
    };
    const Totals expected = read_totals("comm,tid,time,period,event");
    for (const char* fields : {"comm,period", "comm,period,event", "comm,pid,tid,misc,period"}) {
        CAPTURE(call_graph_flag, fields);
        CHECK(read_totals(fields) == expected);
    }
    CHECK(sum_of(read_totals("period")) == sum_of(expected));
}

TEST_CASE("speedscope's sampled and evented profiles read as threads") {
    const model::Data data = read_bytes(fixture("mixed.speedscope.json"));
    CHECK(data.metrics[0].unit == "milliseconds");
    CHECK(totals_of(data) == Totals{{"main", 253.5}, {"main;load", 500}, {"main;paint", 18}});
    CHECK(data.title == "Two kinds");
    CHECK(data.strings[data.threads[data.samples.back().thread].name] == "ui");
    CHECK(data.functions[leaf_of(data, 1).function].line == 3);
    CHECK_HAS(remarks_on(replaced(fixture("mixed.speedscope.json"), "\"seconds", "\"bytes")), "unlike units");
}

TEST_CASE("invalid speedscope files are refused with the fault") {
    const std::string text = fixture("mixed.speedscope.json");
    const auto refusal = [&](const char* from, const char* to) { return refusal_of(replaced(text, from, to)); };
    CHECK_HAS(refusal("0.5, 0.25, ", "0.5, "), "\"io\" has 3 samples and 2 weights");
    CHECK_HAS(refusal("0.5,", "-0.5,"), "negative weight");
    CHECK_HAS(refusal("[0, 1]", "[0, 3]"), "uses frame 3, and the file has 3");
    CHECK_HAS(refusal("[0, 1]", "[0, null]"), "profiles.*.samples.*.* is not a number");
    CHECK_HAS(refusal("[0, 1]", "1"), "is not a list");
    CHECK_HAS(refusal("\"at\": 10", "\"at\": 9"), "out of order");
    CHECK_HAS(refusal("\"C\", \"frame\": 2", "\"C\", \"frame\": 0"),
              "closes \"main\", and the innermost open frame is \"paint\"");
    CHECK_HAS(refusal("\"C\", \"frame\": 0", "\"O\", \"frame\": 1"), "never closes the frame \"load\"");
    CHECK_HAS(refusal("\"evented\"", "\"other\""), "has the type \"other\"");
    CHECK_HAS(refusal("\"Two kinds\",", "\"Two kinds\""), "line 4");
    for (std::size_t size = 1; size < text.size() - 1; ++size) CHECK_HAS(refusal_of(text.substr(0, size)), "truncated");
}

TEST_CASE("speedscope's file has all threads, then each with its gaps") {
    const std::string text = written(write_speedscope, example_profile());
    CHECK_HAS(text, R"("name":"All threads: 100 Hz asked)");
    CHECK_HAS(
        text,
        R"json("name":"worker 3 (tid 71)","unit":"nanoseconds","samples":[[],[2]],"weights":[40000000,10000000])json");
    const model::Data back = read_bytes(text);
    CHECK(back.threads[back.samples.back().thread].tid == 71);
}

TEST_CASE("random profiles come back from speedscope's format") {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        const model::Data data = random_profile(seed, Names::plain);
        const model::Data back = read_bytes(written(write_speedscope, data));
        CHECK(back.metrics[0].unit == data.metrics[0].unit);
        REQUIRE(back.comparison.has_value() == data.comparison.has_value());
        for (std::size_t side = 0; side < back.metrics.size(); ++side)
            CHECK(totals_of(back, side) == totals_of(data, side));

        const model::Data hard = random_profile(seed, Names::any_bytes);
        CHECK(sum_of(totals_of(read_bytes(written(write_speedscope, hard)))) == sum_of(totals_of(hard)));
    }
}

TEST_CASE("stackprof's wall time is measured, and its other modes are counted") {
    const std::string text = fixture("wall.stackprof.json");
    const model::Data data = read_bytes(text);
    CHECK(totals_of(data) == Totals{{"<main>;Cart#total", 3e6},
                                    {"<main>;Cart#total;(garbage collection)", 4e6},
                                    {"<main>;(unknown)", 1.5e6}});
    CHECK(leaf_of(data, 0).line == 8);
    CHECK(data.samples[1].time == 2'100'000);
    CHECK(data.duration == 8'500'000);
    CHECK(read_bytes(replaced(text, "wall", "cpu")).values == std::vector<double>(5, 1e6));
    CHECK(read_bytes(replaced(text, "wall", "object")).values == std::vector<double>(5, 1));
    CHECK(read_bytes(replaced(text, "raw_timestamp_deltas", "other")).values == std::vector<double>{3e6, 1e6, 1e6});

    CHECK_HAS(refusal_of(replaced(text, "\"raw\"", "\"other\"")), "raw: true");
    CHECK_HAS(refusal_of(replaced(text, "40, 1]", "40]")), "ends inside a stack");
    CHECK_HAS(refusal_of(replaced(text, "40, 1]", "41, 1]")), "uses frame 41");
    CHECK_HAS(refusal_of(replaced(text, "40, 1]", "40, 2]")), "fewer timestamps");
}
