// Folded text, CSV, and what every input goes through.
#include <locale>
#include <sstream>

#include "checks.hpp"
#include "formats/gzip.hpp"
#include "formats/limits.hpp"
#include "formats/readers.hpp"
#include "model/diff.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::string_literals;
using formats::write_csv;
using formats::write_folded;

TEST_CASE("folded text keeps its names, fractions and order") {
    const model::Data data = read_bytes(fixture("plain.folded"));
    CHECK(totals_of(data) ==
          Totals{{"main;parse;read_[k]", 12}, {"main;parse", 3.5}, {"main;worker 3", 4}, {"main;größe;計算", 1}});
    CHECK(data.values == std::vector<double>{12, 3.5, 4, 1});
    CHECK(data.function_of(data.stacks[data.samples[0].stack].frame).owner == model::Owner::system);
    CHECK(data.samples[0].hits == 12);
    CHECK(data.samples[1].hits == 0);
    CHECK(remarks_on(fixture("plain.folded")).empty());
    CHECK(folded_from("a .5\na 2.\na 1e3\nb;;c; 0.1\nb;;c 0.2") == "a 1002.5\nb;[unknown];c 0.3\n");
}

TEST_CASE("each text reads the same however it was saved") {
    for (const char* name : {"plain.folded", "diff.folded", "ruby-prof.folded", "cpp.perf.txt", "cpi.perf.txt",
                             "mixed.speedscope.json", "wall.stackprof.json"}) {
        const std::string clean = fixture(name);
        const Scratch folder;
        write_file(folder / "in", clean);
        const auto utf16 = [&](const std::string& order) {
            return shell(folder, R"((printf '\xef\xbb\xbf'; cat in) | iconv -f UTF-8 -t UTF-16)" + order).out;
        };
        const std::size_t half = clean.size() / 2;
        for (const std::string& saved :
             {replaced(clean, "\n", "\r\n"), replaced(clean, "\n", " \t\n"), "\xef\xbb\xbf" + clean,
              "\n\n" + clean + "\n \n", clean.substr(0, clean.size() - 1), utf16("LE"), utf16("BE"),
              formats::gzip(clean), formats::gzip(utf16("LE")),
              formats::gzip(clean.substr(0, half)) + formats::gzip(clean.substr(half))}) {
            CAPTURE(name, saved);
            formats::Remarks remarks;
            CHECK(difference(formats::read_any(source_of(saved, 7), remarks), read_bytes(clean)).empty());
            CHECK(remarks.messages().empty());
        }
    }
    CHECK(folded_from("a;b\t1\n  a; b   2\n\xef\xbb\xbf"
                      "a;b 3") == "a;b 6\n");
}

TEST_CASE("lines can straddle the pieces that a large text is read in") {
    const std::string long_name(1 << 20, 'x');
    CHECK(totals_of(read_bytes(repeated("main;first;second 1\nmain;third 2\n", 30'000) + long_name + " 5")) ==
          Totals{{"main;first;second", 30'000}, {"main;third", 60'000}, {long_name, 5}});
}

TEST_CASE("two counts on every line make a diff") {
    const model::Data diff = read_bytes(fixture("diff.folded"));
    REQUIRE(diff.comparison);
    CHECK(totals_of(diff, model::before_metric) == Totals{{"main;parse", 10}, {"main;gone", 4}});
    CHECK(totals_of(diff, model::after_metric) == Totals{{"main;parse", 25}, {"main;new", 6}});
    CHECK(written(write_folded, diff) == "main;gone 4 0\nmain;new 0 6\nmain;parse 10 25\n");

    const std::string one_damaged = repeated("a\t1 2\n", 30) + "b 7\n";
    CHECK(read_bytes(one_damaged).comparison);
    CHECK_HAS(remarks_on(one_damaged), "line 31 is left out, as it has one count");
    CHECK_HAS(remarks_on(fixture("diff.folded") + "main;cut 3"), "but not all");
}

TEST_CASE("numbered names are not taken for a diff") {
    const std::string workers = "pool;worker 1 10\npool;worker 2 20\n";
    CHECK(totals_of(read_bytes(workers)) == Totals{{"pool;worker 1", 10}, {"pool;worker 2", 20}});
    CHECK_HAS(remarks_on(workers), "put a tab before the first");
    CHECK(folded_from(workers) == "pool;worker_1 10\npool;worker_2 20\n");
    CHECK(folded_from("pool;worker\t1 10\n") == "pool;worker\t1 10\n");
}

TEST_CASE("ruby-prof's stacks merge without their calls, and keep their milliseconds") {
    const model::Data data = read_bytes(fixture("ruby-prof.folded"));
    CHECK(data.metrics[0].unit == "milliseconds");
    CHECK(written(write_folded, data) ==
          "Thread:80;Fiber:60;Object#run 0.25\nThread:80;Fiber:60;Object#run;Array#map 1.000125\n");
    CHECK(folded_from("main;f (2) 1") == "main;f (2) 1\n");
}

TEST_CASE("summed periods count as their samples") {
    CHECK(read_bytes("a 750000\nb 500000\n").samples[0].hits == 3);
    CHECK(read_bytes("a 300\nb 200\n").samples[0].hits == 300);
    std::string cycles = "hot 7000000\n";
    for (int i = 0; i < 30; ++i) cycles += "f" + std::to_string(i) + " " + std::to_string(700'000 + i) + "\n";
    CHECK(read_bytes(cycles).samples[0].hits == 10);
}

TEST_CASE("lines that cannot be read are reported by number") {
    const std::string text =
        "# total 7\na;b 1\n\nno count\na -2\na nan\na 1,234\na\x1b[2J 1\na 1e999\n" + repeated("a;c 2\n", 5);
    formats::Remarks remarks;
    CHECK(totals_of(read_bytes(text, remarks)) == Totals{{"a;b", 1}, {"a;c", 10}});
    CHECK(remarks.unread_lines() == std::vector<std::uint64_t>{1, 4, 5, 6, 7, 8, 9});
    CHECK_HAS(remarks_on(text), R"(line 8 is left out, as a name in it has a control character: "a\x1b[2J 1")");
    CHECK_HAS(remarks_on(repeated("a;b 1\nbad\n", 12)), "2 more left out: line 22, 24");
    CHECK_HAS(remarks_on("a 1\ngr\xf6\xdf 2\n"), "line 2 is not UTF-8");
    CHECK_HAS(remarks_on(""), "no samples");
}

TEST_CASE("foreign and cut files are refused with the cause") {
    CHECK_HAS(refusal_of("Dear reader,\nsee page 3\nof this.\n"), "line 1 is \"Dear reader,\"");
    CHECK_HAS(refusal_of("PERFILE2h\0\0"s), "perf script");
    CHECK_HAS(refusal_of("<?xml version=\"1.0\"?>\n<svg/>"), "picture");
    CHECK_HAS(refusal_of("\x89PNG\r\n\x1a\n\0\0"s), "binary data");
    CHECK_HAS(refusal_of("a\0 \0001\0\n\0"s), "UTF-16 with no byte order mark");
    CHECK_HAS(refusal_of("\xff\xfe"
                         "a\0 \0001"s),
              "UTF-16 is cut or damaged at byte 6");
    CHECK_HAS(refusal_of(R"({"traceEvents": []})"), "JSON with neither");
    CHECK_HAS(refusal_of(replaced(fixture("cpi.perf.txt"), "\n", "\r")), "carriage return alone");

    std::string packed = formats::gzip(fixture("plain.folded"));
    for (std::size_t size = 2; size < packed.size(); ++size) CHECK_HAS(refusal_of(packed.substr(0, size)), "truncated");
    packed[packed.size() - 6] ^= 1;
    CHECK_HAS(refusal_of(packed), "gzip data is damaged");
}

TEST_CASE("other profilers' text formats are refused by name") {
    const std::string callgrind =
        "version: 1\ncreator: callgrind-3.19.0\ncmd: sh -c true;sleep 1\nfn=(1) main\n0 4\n+3 7\n";
    CHECK_HAS(refusal_of("# callgrind format\n" + callgrind), "callgrind");
    CHECK_HAS(refusal_of(callgrind), "callgrind, cachegrind or massif");
    CHECK(folded_from("desc: x;y 3\n") == "desc: x;y 3\n");
    CHECK_HAS(refusal_of("desc: I1 cache: 32768 B\nfn=main\n128 2 1 1\n134 3 0 0\n"), "cachegrind");
    CHECK_HAS(refusal_of("v 10400 3\nX /bin/ls\nt 1 0\nt 2 1\na 100 2\n+ 0\n- 0\n"), "heaptrack");
    CHECK_HAS(refusal_of("v 10500 3\r\nx 7 /bin/ls\r\nt 4011 0\r\n+ 100 1 5500\r\n"), "heaptrack");
    CHECK_HAS(refusal_of("\n--- contentionz 1 ---\ncycles/second = 3201000000\nsampling period = 100\n"),
              "pprof -proto");
    CHECK_HAS(refusal_of("--- mutex:\ncycles/second=1000\nsampling period=1\n7 1 @ 0x401136\n"), "pprof -proto");
    CHECK(totals_of(read_bytes("v 1\nx 2\n")) == Totals{{"v", 1}, {"x", 2}});
}

TEST_CASE("mostly unreadable folded text is refused") {
    CHECK(folded_from(repeated("a;b 1\nbad\n", 10)) == "a;b 10\n");
    CHECK_HAS(refusal_of(repeated("a;b 1\nbad\n", 10) + "bad\n"), "11 of 21 lines cannot be read; line 2 is \"bad\"");
    CHECK_HAS(refusal_of("parse                   12 ms\ndraw                   130 ms\n"),
              "2 of 2 lines cannot be read");
    CHECK(folded_from(repeated("# comment\n", 5) + "a;b 1\n") == "a;b 1\n");

    // Without a `;`, the limit is one line in 20.
    CHECK(folded_from(repeated("a 1\n", 40) + repeated("bad\n", 2)) == "a 40\n");
    CHECK_HAS(refusal_of(repeated("a 1\n", 40) + repeated("bad\n", 3)), "3 of 43 lines cannot be read");
}

TEST_CASE("input past a limit is refused") {
    const std::size_t depth = formats::limits::stack_depth;
    const std::string deepest = repeated("f;", depth - 1) + "g 1\n";
    CHECK(folded_from(written(formats::write_pprof, read_bytes(deepest))) == deepest);
    CHECK_HAS(refusal_of("f;" + deepest), "more than 100,000 frames");
    CHECK_HAS(refusal_of("{\"a\":" + repeated("[", 1000)), "deeper than 100 levels");

    const formats::Source endless = [](std::span<char> room) { return std::ranges::fill(room, 'x') - room.begin(); };
    formats::Remarks remarks;
    CHECK_HAS(error_of([&] { formats::read_any(endless, remarks); }), "longer than 64 MiB");

    const Scratch folder;
    const std::string member = shell(folder, R"(head -c 4M /dev/zero | tr '\0' ' ' | gzip -9)").out;
    CHECK_HAS(refusal_of(formats::gzip("{\"a\":") + repeated(member, 200)), "expands more than 500 times");
}

TEST_CASE("wick's own gzip never expands past the limit") {
    const std::string zeros(4 << 20, '\0');
    CHECK(formats::gzip(zeros).size() * formats::limits::expansion > zeros.size());
}

TEST_CASE("folded counts are whole periods") {
    CHECK(written(write_folded, example_profile()) == "main 1\nmain;Cart::total 2\nmain;Cart::total;std::sort 2\n");
}

TEST_CASE("random profiles come back from folded text") {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        const model::Data data = random_profile(seed, Names::plain);
        const model::Data back = read_bytes(written(write_folded, data));
        for (std::size_t metric = 0; metric < back.metrics.size(); ++metric) {
            Totals periods = totals_of(data, metric);
            for (auto& [stack, value] : periods) value /= std::max(data.metrics[0].period, 1.0);
            CHECK(totals_of(back, metric) == periods);
        }

        // Names that the format cannot hold change, but every line reads, with its weight in the right column.
        const model::Data hard = random_profile(seed, Names::any_bytes);
        formats::Remarks remarks;
        const model::Data hard_back = read_bytes(written(write_folded, hard), remarks);
        if (sum_of(totals_of(hard)) == 0) continue;
        CHECK(remarks.messages().empty());
        CHECK(hard_back.comparison.has_value() == hard.comparison.has_value());
        CHECK(sum_of(totals_of(hard_back)) == sum_of(totals_of(hard)) / std::max(hard.metrics[0].period, 1.0));
    }
}

TEST_CASE("flamegraph.pl reads folded text to the same totals") {
    const std::string script = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl";
    if (!std::filesystem::exists(script)) SKIP_ALOUD("flamegraph.pl is not installed");
    const Scratch folder;
    write_file(folder / "in", folded_from("main;worker 3 1000\nmain;bad\xff 200\nmain;worker 3;job 34\n"));
    const Outcome drawn = shell(folder, "perl " + script + " in");
    CHECK(drawn.err.empty());
    CHECK_HAS(drawn.out, "all (1,234 samples");
    CHECK_HAS(drawn.out, "worker_3 (1,034 samples");
}

TEST_CASE("CSV is Grafana's nested set") {
    CHECK(written(write_csv, read_bytes("m;b 1\nm;a<x, \"y\">;=1+1 2.5\nm 4\nz 0\n")) ==
          "level,label,value,self\n0,total,7.5,0\n1,\"m\",7.5,4\n2,\"a<x, \"\"y\"\">\",2.5,0\n3,\"'=1+1\",2.5,2.5\n"
          "2,\"b\",1,1\n");
    CHECK(written(write_csv, read_bytes(fixture("diff.folded"))) ==
          "level,label,value,self,valueRight,selfRight\n0,total,14,0,31,0\n1,\"main\",14,0,31,0\n2,\"gone\",4,4,0,0\n"
          "2,\"new\",0,0,6,6\n2,\"parse\",10,10,25,25\n");
    CHECK_HAS(written(write_csv, example_profile()), "0,\"total (100 Hz asked");
}

TEST_CASE("a stream's locale and flags do not reach the numbers") {
    struct Grouping : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        std::string do_grouping() const override { return "\3"; }
    };
    std::ostringstream out;
    out.imbue(std::locale(out.getloc(), new Grouping));
    out << std::hex;
    out.width(40);
    write_folded(read_bytes("a 1234.5\nb 1e20\nc 1e-7"), out);
    CHECK(out.str() == "a 1234.5\nb 100000000000000000000\nc 0.0000001\n");
}

TEST_CASE("negative values are refused where a format cannot hold them") {
    model::Data data = example_profile();
    data.values[0] = -1;
    for (const Writer write : {write_folded, write_csv, formats::write_speedscope}) {
        CHECK_HAS(error_of([&] { written(write, data); }), "negative values");
    }
}
