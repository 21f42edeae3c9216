#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <wick/wick.hpp>

#include "analysis/sketch.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick;
using namespace wick::test;

namespace {

// A folder with some profiles in it.
class Desk {
public:
    Desk() {
        server().save(folder_ / "server.pb.gz");
        write_file(folder_ / "a.folded", "main;parse 100\nmain;draw 900\n");
        write_file(folder_ / "b.folded", "main;parse 260\nmain;draw 890\n");
    }

    [[nodiscard]] Outcome run(const std::string& command) const { return shell(folder_, command); }

    // The output of a command that succeeds and reports nothing.
    [[nodiscard]] std::string out(const std::string& command) const {
        const Outcome outcome = run(command);
        CAPTURE(command);
        CHECK(outcome.status == 0);
        CHECK(outcome.err.empty());
        return outcome.out;
    }

    // All that a terminal of 50 columns is sent.
    [[nodiscard]] std::string on_terminal(const std::string& command) const {
        return run("unset COLUMNS NO_COLOR; TERM=xterm script -qc 'stty cols 50; " + command + "' /dev/null").out;
    }

private:
    Scratch folder_;
};

}  // namespace

TEST_CASE("convert reads files or standard input, and merges") {
    const Desk desk;
    CHECK(desk.out("wick convert < a.folded") == "main;draw 900\nmain;parse 100\n");
    CHECK(desk.out("gzip < a.folded | wick convert - b.folded") == "main;draw 1790\nmain;parse 360\n");
    CHECK(desk.out("wick convert --format pprof server.pb.gz | wick convert") == folded(server()));
}

TEST_CASE("each -o has its own format") {
    const Desk desk;
    CHECK_HAS(desk.out("wick convert -o x.svg a.folded -o x.txt -o x.folded -o - --format csv"), "level,");
    CHECK_HAS(desk.out("cat x.svg"), "<svg");
    CHECK_HAS(desk.out("cat x.txt"), "level,");
    CHECK_HAS(desk.out("cat x.folded"), "main;draw 900");
}

TEST_CASE("flamegraph.pl's flags draw what the library draws") {
    const Desk desk;
    std::istringstream input(desk.out("cat a.folded"));
    std::ostringstream expected;
    read(input).recording.write(expected, Format::svg,
                                {.title = "-A title",
                                 .subtitle = "s",
                                 .notes = "n",
                                 .width = 1600,
                                 .height = 24,
                                 .minwidth = "1%",
                                 .fonttype = "Verdana",
                                 .fontsize = 10,
                                 .fontwidth = 0.6,
                                 .countname = "ms",
                                 .nametype = "Frame:",
                                 .colors = "java",
                                 .bgcolors = "#102030",
                                 .hash = true,
                                 .total = 2000,
                                 .factor = 0.5,
                                 .reverse = true,
                                 .inverted = true,
                                 .flamechart = true,
                                 .negate = true});
    CHECK(desk.out("cat a.folded | wick convert --title= --title '-A title' --subtitle=s --notes n --width=1 "
                   "--width=1600 --height 24 --minwidth=1% --fonttype=Verdana --fontsize=10 --fontwidth=0.6 "
                   "--countname=ms --nametype=Frame: --color=java --bgcolors='#102030' --hash --cp --total=2000 "
                   "--factor=0.5 --reverse --inverted --flamechart --negate --format svg") == expected.str());
    CHECK_HAS(desk.run("wick convert --title=x < a.folded > x.svg").err, "add --format svg");
}

TEST_CASE("each filter flag does what the library's field does") {
    using namespace std::chrono_literals;
    const Desk desk;
    const std::vector<std::pair<std::string, Filter>> cases{
        {"--focus less --focus=walk --ignore sort", {.focus = {"less", "walk"}, .ignore = {"sort"}}},
        {"--hide 'work|x{1,2}' --collapse-recursion", {.hide = {"work"}, .collapse_recursion = true}},
        {"--thread 'worker*' --hide-thread 102", {.threads = {"worker-1"}}},
        {"--step request --hide-step query", {.steps = {"request"}, .hide_steps = {"query"}}},
        {"--label route --hide-label tenant=a", {.labels = {"tenant=b"}}},
        {"--from 0.03 --to 61ms", {.from = 30ms, .to = 61ms}},
        {"--state io,lock", {.off_cpu = true}},
        {"--off-cpu --own-code --metric wall", {.off_cpu = true, .own_code = true}},
        {"--full-names --group thread,label:route",
         {.full_names = true, .groups = {{By::thread}, {By::label, "route"}}}},
        {"--group process --group step --no-ids", {.groups = {{By::process}, {By::step}}, .ids = false}}};
    for (const auto& [flags, filter] : cases) {
        CHECK(desk.out("wick convert " + flags + " server.pb.gz") == folded(server().filtered(filter)));
    }
    CHECK_HAS(desk.run("wick top server.pb.gz --thread worker").err, "its threads are worker-1, worker-2, app");
}

TEST_CASE("top prints the library's tables") {
    const Desk desk;
    CHECK(desk.out("wick top server.pb.gz -n 2 --by-total") == top(server(), {.rows = 2, .by_total = true}));
    CHECK(desk.out("wick top server.pb.gz --callers parse --callees work --lines parse --threads --steps") ==
          top(server(), {.callers = "parse", .callees = "work", .lines = "parse", .threads = true, .steps = true}));
    CHECK(desk.out("COLUMNS=40 wick top < server.pb.gz") == top(server(), {}, {.columns = 40}));
}

TEST_CASE("diff prints a table, writes files, and gates") {
    const Desk desk;
    CHECK_HAS(desk.out("wick diff a.folded b.folded -o d.csv"), "2.60×     +160     grew  parse\n");
    CHECK_HAS(desk.out("cat d.csv"), "valueRight");
    CHECK_HAS(desk.out("wick diff a.folded b.folded --shares"), "10.0%   22.6%");
    CHECK(desk.out("wick diff a.folded - --format folded < b.folded") == "main;draw 900 890\nmain;parse 100 260\n");
    CHECK(desk.out("wick diff a.folded b.folded -o - | wick top") == desk.out("wick diff a.folded b.folded"));

    const Outcome failed = desk.run("wick diff a.folded b.folded --fail-over 10");
    CHECK(failed.status == 1);
    CHECK_HAS(failed.err, "parse: 100 → 260, +160 (2.60×)");
    CHECK(desk.run("wick diff a.folded b.folded --fail-over=17%").status == 0);
    CHECK(desk.run("wick diff b.folded a.folded --fail-over 0").status == 0);
    CHECK(desk.run("wick diff a.folded b.folded --fail-over 0 --ignore parse").status == 0);
}

TEST_CASE("an error has status 2 and names its cause") {
    const Desk desk;
    const std::vector<std::pair<std::string, std::string>> cases{
        {"wick", "convert"},
        {"wick draw", "no command 'draw'"},
        {"wick convert a.folded --wide", "--wide"},
        {"wick convert missing.folded", "missing.folded"},
        {"wick convert a.folded -o x.png", ".speedscope.json"},
        {"wick convert a.folded -o no/such/x.svg", "no/such/x.svg"},
        {"wick convert a.folded --format png", "speedscope"},
        {"wick convert a.folded --width=5", "from 100 to 100,000"},
        {"wick convert a.folded --width=wide", "--width must be a whole number"},
        {"wick convert a.folded server.pb.gz", "unlike units"},
        {"wick convert a.folded > /dev/full", "No space left"},
        {"wick top a.folded > /dev/full", "No space left"},
        {"wick top a.folded -n -1", "0 or more"},
        {"wick top a.folded --focus '('", "not a regular expression"},
        {"wick top a.folded --state busy", "running, runnable, lock, io, sleep"},
        {"wick top a.folded --group core", "label:KEY"},
        {"wick top a.folded --from soon", "ms, s, m or h"},
        {"wick top a.folded --callers $'\\e[2Jx]'", "'␛[2Jx]'"},
        {"wick diff a.folded", "AFTER is required"},
        {"wick diff a.folded missing --fail-over 1", "missing"},
        {"true | wick diff a.folded - --fail-over 1", "standard input has no samples"},
        {"wick diff a.folded server.pb.gz", "unlike units"},
        {"wick diff a.folded b.folded --fail-over=-1", "a percentage, 0 or more"},
        {"wick diff a.folded b.folded --fail-over 1 --focus typo", "nothing to compare"}};
    for (const auto& [command, cause] : cases) {
        const Outcome outcome = desk.run(command);
        CAPTURE(command);
        CHECK(outcome.status == 2);
        CHECK(outcome.out.empty());
        CHECK_HAS(outcome.err, cause);
    }
}

TEST_CASE("empty input or a filter that matches nothing fails, and preserves the output file") {
    const Desk desk;
    const std::vector<std::pair<std::string, std::string>> cases{
        {"true | wick convert", "standard input has no samples"},
        {"printf '# ========\\n# captured on: today\\n' | wick convert", "standard input has no samples"},
        {"echo 'main;parse 0' | wick convert", "standard input has no samples"},
        {"true | gzip > empty.gz; wick convert empty.gz -", "none of the 2 inputs has samples"},
        {"wick convert a.folded --focus typo", "no sample of the profile passes the filters"},
        {"wick convert server.pb.gz --thread typo", "its threads are worker-1"},
        {"wick convert server.pb.gz --from 5s", "no sample of the profile passes the filters"},
        {"true | wick diff - a.folded", "standard input has no samples"},
        {"wick diff a.folded b.folded --focus typo", "nothing to compare"}};
    for (const auto& [command, cause] : cases) {
        const Outcome result = desk.run("echo earlier > out.svg; " + command + " -o out.svg");
        CAPTURE(command);
        CHECK(result.status == 2);
        CHECK_HAS(result.err, cause);
        CHECK(desk.out("cat out.svg") == "earlier\n");
    }
    CHECK(desk.run("true | wick top").status == 2);
    CHECK(desk.run("true | wick convert - a.folded").out == desk.out("wick convert a.folded"));
}

TEST_CASE("WICK_OUTPUT does not profile the wick command") {
    const Desk desk;
    CHECK(desk.out("echo earlier > out.svg; WICK_OUTPUT=out.svg wick convert a.folded -o x.folded; cat out.svg") ==
          "earlier\n");
}

TEST_CASE("the flag --no-ids merges threads and process roots in every table") {
    const Desk desk;
    const std::string samples = R"(printf 'pool %s 1.000001: 30 cycles: \n\t1 work (/a)\n\n' 4101 4102)";
    CHECK_HAS(desk.out(samples + " | wick top --threads"), "50.0%  pool (4102)\n");
    CHECK_HAS(desk.out(samples + " | wick top --threads --no-ids"), "60  100.0%  pool\n");
    CHECK(desk.out("wick convert server.pb.gz --group process,thread --format pprof | wick convert --no-ids") ==
          desk.out("wick convert server.pb.gz --group process,thread --no-ids"));

    const std::string processes = R"(printf 'app (pid %s);work 500\n')";
    CHECK_HAS(desk.out(processes + " 11 12 | wick top --no-ids"), "100.0%  app\n");
    CHECK_HAS(desk.out(processes + " 11 12 | wick top --no-ids --callers work"), "100.0%  app\n");
    CHECK_HAS(desk.out("wick diff <(" + processes + " 11 12) <(" + processes + " 21 22) --fail-over 5"),
              "No function changed");
}

TEST_CASE("each command's help has examples") {
    const Desk desk;
    for (const std::string command : {"convert", "top", "diff"}) {
        CHECK_HAS(desk.out("wick " + command + " --help"), "Examples:\n  wick " + command + " ");
    }
}

TEST_CASE("a closed pipe is quiet, and stops neither the files nor the gate") {
    const Desk desk;
    const std::string start = "set -o pipefail; seq -f 'main;function_%g 99' 20000 > big.folded; ";
    CHECK(desk.out(start + "wick convert big.folded -o - -o x.folded | head -c 4; wc -l < x.folded") == "main20000\n");
    CHECK(desk.out(start + "wick top big.folded -n 0 | head -c 5") == "Total");
    CHECK(desk.run(start + "wick diff a.folded big.folded -n 0 --fail-over 1 | head -1").status == 1);
}

TEST_CASE("a terminal gets colour, its own width and progress") {
    const Desk desk;
    if (desk.run("script -qc true /dev/null").status != 0) SKIP_ALOUD("script cannot open a terminal");
    const auto shown = [&](const std::string& command) {
        std::string text = desk.on_terminal(command);
        std::erase(text, '\r');
        return text;
    };
    CHECK_HAS(shown("wick top server.pb.gz"), top(server(), {}, {.columns = 50, .color = true}));
    CHECK_HAS(shown("NO_COLOR=1 wick top server.pb.gz"), top(server(), {}, {.columns = 50}));
    CHECK_HAS(shown("wick top"), "name a profile to read");
    CHECK_HAS(shown("wick convert a.folded --format pprof"), "pprof is binary");

    // The input waits for the progress line, however long that takes.
    const Outcome slow = desk.run(
        "touch seen; TERM=xterm script -qfc '{ for i in $(seq 600); do grep -q \"s, rea[d]ing\" seen && break; "
        "sleep 0.1; done; cat a.folded; } | wick convert' seen");
    CHECK_HAS(slow.out, " s, reading standard input");
    CHECK_HAS(slow.out, "\r\x1b[Kmain;draw 900");
}
