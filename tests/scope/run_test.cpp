#include <sys/stat.h>
#include <sys/wait.h>

#include <wick/wick.hpp>

#include "sampler/measuring.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/error.hpp"

using namespace wick;
using namespace wick::test;

TEST_CASE("wick run passes on the streams, the arguments and the exit status") {
    const Scratch folder;
    const Outcome outcome = shell(
        folder, R"(echo in | wick run -- sh -c 'cat; printf "[%s]" "$@"; echo err >&2; exit 7' sh -o '' 'a b' --x=)");
    CHECK(outcome.status == 7);
    CHECK(outcome.out == "in\n[-o][][a b][--x=]");
    CHECK(outcome.err.starts_with("err\nwick: 99 Hz asked"));
    CHECK_HAS(outcome.err, "wick: wrote profile.html");
    CHECK(std::filesystem::file_size(folder / "profile.html") > 0);
    CHECK(shell(folder, "wick run -o a.folded sh -c 'echo $0' --rate=").out == "--rate=\n");
}

TEST_CASE("wick run passes on signals, and dies as the program died") {
    const Scratch folder;
    const Outcome trapped = shell(folder, R"(
        wick run -o a.folded -- sh -c 'trap "exit 42" USR1; touch ready; while :; do sleep 0.05; done' &
        until [ -e ready ]; do sleep 0.05; done
        kill -USR1 $!; wait $!)");
    CHECK(trapped.status == 42);
    const Outcome died = shell(folder, R"(/usr/bin/python3 -c '
import subprocess
print(subprocess.run(["wick", "run", "-o", "b.folded", "--", "sh", "-c", "kill -TERM $$"]).returncode)')");
    CHECK(died.out == "-15\n");
    // The signals from 32 up are left out, since glibc keeps the first two for itself.
    const std::string state = "grep -E 'SigBlk|SigIgn' /proc/self/status | cut -c18-; ls /proc/self/fd";
    CHECK(shell(folder, "trap '' HUP; wick run -- sh -c \"" + state + "\"").out ==
          shell(folder, "trap '' HUP; sh -c \"" + state + "\"").out);
}

TEST_CASE("wick run refuses what it cannot do, before the program starts") {
    const Scratch folder;
    const auto check = [&](const std::string& command, int status, const std::string& message) {
        CAPTURE(command);
        const Outcome outcome = shell(folder, command);
        CHECK(outcome.status == status);
        CHECK_HAS(outcome.err, message);
        CHECK_FALSE(std::filesystem::exists(folder / "started"));
    };
    check("wick run -o /no/such/a.svg -- touch started", 2, "cannot write /no/such/a.svg");
    check("wick run --rate 20000 -- touch started", 2, "--rate must be a whole number from 1 to 10,000 Hz");
    check("wick run --clock real -- touch started", 2, "--clock must be cpu or wall");
    check("wick run", 2, "PROGRAM is required");
    check("wick run -- no-such-program", 127, "it is not on the PATH");
    check("touch plain; wick run -- ./plain", 126, "Permission denied");
    check("echo 'int main() {}' | c++ -static -xc++ - -o static; wick run -- ./static", 2, "statically linked");
    // Root gains nothing from a program that is setuid root.
    check(getuid() == 0 ? "cp /bin/touch own; chown 1 own; chmod u+s own; wick run -- ./own started"
                        : "wick run -- /usr/bin/passwd --help",
          2, "is setuid");
}

TEST_CASE("real programs have whole stacks and their own names") {
    // Debian sid links the library into the stripped program.
    const bool has_sqlite_symbols = shell(Scratch(), "ldd $(command -v sqlite3) | grep libsqlite3").status == 0;
    const auto [command, function] = GENERATE_COPY(
        std::pair{"sqlite3 :memory: 'with recursive n(i) as (select 1 union all select i + 1 from n where i < 900000) "
                  "select count(*) from (select hex(randomblob(9)) from n order by 1 limit 9999999)'",
                  has_sqlite_symbols ? "sqlite3VdbeExec" : "^\\[sqlite3\\]$"},
        std::pair{"/usr/bin/python3 -c 'import json, re; [re.findall(\"[a-z]+\", json.dumps([dict(a=str(i), b=i / 7) "
                  "for i in range(9000)])) for _ in range(70)]'",
                  "PyEval_EvalCode"},
        std::pair{"sample_unchanged 150", "process_batch"});
    CAPTURE(command);
    const Scratch folder;
    REQUIRE(shell(folder, std::string("wick run --rate 999 -o a.pb.gz -- ") + command).status == 0);
    const Recording recording = read(folder / "a.pb.gz").recording;
    INFO(recording.trust_line());
    CHECK(recording.trust()->samples > 50);
    CHECK(recording.trust()->incomplete * 100 <= recording.trust()->samples);
    CHECK(under(recording, function) > recording.total() / 4);
    CHECK(recording.total() == Approx(static_cast<double>(recording.trust()->used.count())).epsilon(0.02));
}

TEST_CASE("time that wick run cannot see is a named box") {
    const Scratch folder;
    const Outcome outcome = shell(folder, R"(
        echo 'int main() { while (clock() < CLOCKS_PER_SEC / 2); }' | c++ -static -include ctime -xc++ - -o static
        wick run -o a.pb.gz -- sh -c './static; true')");
    REQUIRE(outcome.status == 0);
    CHECK(under(read(folder / "a.pb.gz").recording, "out of wick's reach") == Approx(0.5e9).epsilon(0.1));
}

TEST_CASE("wick may be preloaded by hand") {
    const Scratch folder;
    REQUIRE(
        shell(folder, "WICK_OUTPUT=a.folded LD_PRELOAD=" WICK_BUILD_DIR "/lib/libwick.so sample_unchanged 60").status ==
        0);
    CHECK_HAS(read_file(folder / "a.folded"), "process_batch");
}

TEST_CASE("wick run has the steps and labels of a program that links wick") {
    const Scratch folder;
    REQUIRE(shell(folder, "wick run --rate 249 -o a.pb.gz -- stepping").status == 0);
    const Recording recording = read(folder / "a.pb.gz").recording;
    const std::vector<StepTotal> steps = recording.steps();
    REQUIRE(steps.size() == 2);
    CHECK(steps[0].count == 1);
    CHECK(steps[0].self == steps[0].duration - steps[1].duration);
    CHECK(steps[1].count == 30);
    CHECK(seconds(steps[1].duration) >= 0.6);
    CHECK(recording.filtered({.labels = {"route=/a"}}).total() / steps[1].sampled ==
          Approx(1.0 / 3).margin(margin_of(1.0 / 3, 0.6 * 249)));
    CHECK_HAS(read_file(folder / "queries.folded"), "main 30\n");
}

TEST_CASE("Program::wait throws if the exit status was lost, and the profile remains") {
    Program program({"sh", "-c", "exit 3"});
    int status = 0;
    REQUIRE(waitpid(-1, &status, 0) > 0);
    REQUIRE(WEXITSTATUS(status) == 3);
    for (int call = 0; call < 2; ++call)
        CHECK_HAS(error_of([&] { program.wait(); }), "wait4 failed: No child processes");
    CHECK(program.take().trust()->used.count() > 0);
}

TEST_CASE("wick run saves the unfiltered profile in TMPDIR if its filter matches nothing") {
    const Scratch directory;
    const Outcome result = shell(directory, R"(echo earlier > out.svg; mkdir '100%x%p'
        TMPDIR=$PWD/100%x%p wick run --clock wall --focus typo -o out.svg -- sleep 0.3)");
    CHECK(result.status == 2);
    CHECK_HAS(result.err, "no sample of the profile passes the filters");
    CHECK(read_file(directory / "out.svg") == "earlier\n");
    REQUIRE(shell(directory, "cp 100%x%p/wick-*/sleep.pb.gz saved.pb.gz").status == 0);
    CHECK(read(directory / "saved.pb.gz").recording.total() > 0);
}

TEST_CASE("wick run passes WICK_OUTPUT on, and does not profile itself") {
    const Outcome result = shell(Scratch(), R"(echo earlier > out.svg
        WICK_OUTPUT=out.svg wick run -o x.folded -- printenv WICK_OUTPUT; cat out.svg)");
    CHECK(result.out == "out.svg\nearlier\n");
}
