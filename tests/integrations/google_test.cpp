#include "saved.hpp"

using namespace wick;
using namespace wick::test;

namespace {

Outcome run_subject(const Scratch& folder, const std::string& filter, const std::string& flags = "") {
    Outcome outcome = shell(folder, "google_subject --wick_out=%n.pb.gz --benchmark_filter='" + filter + "' " + flags);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome;
}

}  // namespace

TEST_CASE("a Google Benchmark's profile is its reported run's timed loop") {
    const Scratch folder;
    const Outcome outcome =
        run_subject(folder, "BM_plain", "--benchmark_format=csv --benchmark_out=report.json --wick_out=%n.svg");
    const auto saved = saved_in(folder);
    REQUIRE(saved.size() == 1);
    const Recording& recording = saved.begin()->second;
    check_timed(recording, "timed_work", 0.001);
    const std::string iterations = std::to_string(recording.iterations());
    CHECK_HAS(outcome.out, "\"," + iterations + ",");
    CHECK_HAS(read_file(folder / "report.json"), "\"iterations\": " + iterations + ",");
    CHECK_HAS(shell(folder, "cat *.svg").out, "BM_plain/min_time:0.300");
    CHECK_HAS(shell(folder, "cat *.svg").out, "s each");
    CHECK_HAS(shell(folder, "wick top *.gz").out, " for each of " + iterations + " iterations");
}

TEST_CASE("threaded benchmarks with parameters have a profile each, and pause thread by thread") {
    const Scratch folder;
    run_subject(folder, "BM_sort");
    const auto saved = saved_in(folder);
    REQUIRE(saved.size() == 2);
    const Recording &small = saved.at("BM_sort_int_8_min_time_0.200_threads_2"),
                    &large = saved.at("BM_sort_int_16_min_time_0.200_threads_2");
    check_timed(small, "timed_work", 0.001);
    check_timed(large, "timed_work", 0.002);
    // Time that no sample saw belongs to no thread.
    CHECK(small.filtered({.focus = {"timed_work"}}).threads().size() == 2);
    CHECK(under(small, "^main$|RunSpecifiedBenchmarks") == 0);
    CHECK_HAS(shell(folder, "wick diff *_8_*.gz *_16_*.gz").out, "iteration");
}

TEST_CASE("repetitions add up in one profile, and never mix with another benchmark's") {
    const auto [flag, iterations] =
        GENERATE(std::pair{"", 300U}, std::pair{"--benchmark_report_aggregates_only=true", 300U},
                 std::pair{"--benchmark_enable_random_interleaving=true", 100U});
    CAPTURE(flag);
    const Scratch folder;
    CHECK_HAS(run_subject(folder, "run_loop", std::string("--benchmark_repetitions=3 ") + flag).out, "_median");
    const auto saved = saved_in(folder);
    REQUIRE(saved.size() == 2);
    for (const std::string name : {"timed", "other"}) {
        const Recording& recording = saved.at("run_loop_" + name + "_iterations_100");
        CHECK(recording.iterations() == iterations);
        check_timed(recording, name + "_work", 0.001);
    }
}

TEST_CASE("a benchmark's profile has the threads that it hands work to") {
    const Scratch folder;
    run_subject(folder, "BM_pool", "--wick_rate=499");
    const Recording recording = saved_in(folder).at("BM_pool_iterations_2");
    CHECK(recording.trust()->rate == 499);
    check_timed(recording, "timed_work", 0.1);
}

TEST_CASE("a benchmark that gives up has no profile, and leaves nothing in the next") {
    const Scratch folder;
    CHECK_HAS(run_subject(folder, "BM_fails").out, "it gave up");
    const auto saved = saved_in(folder);
    REQUIRE(saved.size() == 1);
    check_timed(saved.at("BM_fails_not_iterations_100"), "timed_work", 0.001);
}

TEST_CASE("bad flags are refused before any benchmark runs") {
    const auto [flags, message] = GENERATE(table<std::string, std::string>({
        {"--wick_out=a.svg", "--wick_out needs %n"},
        {"--wick_out %n.svg", "--wick_out needs an ="},
        {"--wick_out=%n.png", ".svg"},
        {"--wick_out=no/such/%n.svg", "No such file or directory"},
        {"--wick_rate=0", "--wick_rate must be"},
        {"--wick_clock=real", "--wick_clock must be"},
        {"--wick_output=%n.svg", "there are --wick_out,"},
        {"--other", "unrecognized command-line flag: --other"},
    }));
    const Outcome outcome = shell(Scratch(), "google_subject " + flags);
    CHECK(outcome.status == 1);
    CHECK_HAS(outcome.err, message);
    CHECK(outcome.out.empty());
}

TEST_CASE("the framework's own flags work, with and without a profile") {
    const Scratch folder;
    CHECK_HAS(shell(folder, "google_subject --benchmark_filter=BM_pool").out, "BM_pool/iterations:2");
    CHECK_HAS(run_subject(folder, "BM_sort", "--benchmark_list_tests").out, "BM_sort<int>/16");
    CHECK(saved_in(folder).empty());
    const std::string help = shell(folder, "google_subject --help").out;
    CHECK_HAS(help, "--benchmark_filter");
    CHECK_HAS(help, "--wick_out");
}

TEST_CASE("a main of one's own keeps its reporter and its arguments") {
    const Scratch folder;
    const Outcome outcome = shell(folder, "google_own_main --data=x --benchmark_filter=BM_pool --wick_out=%n.svg");
    CHECK(outcome.status == 0);
    CHECK_HAS(outcome.out, R"("shop": "north")");
    CHECK_HAS(shell(folder, "cat BM_pool*.svg").out, "North");
    CHECK(shell(folder, "google_own_main --benchmark_filtre=BM_pool").status == 1);
}

TEST_CASE("a run that counts memory is in no profile, and counts nothing of wick's") {
    const Scratch folder;
    const std::string subject = "google_own_main --benchmark_filter=run_loop/timed ";
    const std::string count = shell(folder, subject + "| grep allocs_per_iter").out;
    CHECK_HAS(shell(folder, subject + "--wick_out=%n.svg").out, count);
    CHECK_HAS(count, "allocs_per_iter");

    shell(folder, subject + "--wick_out=%n.pb.gz --benchmark_repetitions=2 --benchmark_report_aggregates_only=true");
    CHECK(saved_in(folder).at("run_loop_timed_iterations_100").iterations() == 200);
}

TEST_CASE("a ProfilerManager gets its callbacks, and its untimed run is in no profile") {
    const auto [flag, iteration_count] =
        GENERATE(std::pair{"", 32U}, std::pair{"--benchmark_report_aggregates_only=true", 32U},
                 std::pair{"--benchmark_enable_random_interleaving=true", 16U});
    CAPTURE(flag);
    const Scratch directory;
    const Outcome outcome = shell(directory, std::string("MOCK_PROFILER=1 google_own_main --wick_out=%n.pb.gz "
                                                         "--benchmark_filter=BM_profiler --benchmark_repetitions=2 ") +
                                                 flag);
    if (outcome.err.starts_with("ProfilerManager is undefined")) {
        SKIP_ALOUD("Google Benchmark has ProfilerManager from 1.8.5 on");
    }
    CHECK(outcome.status == 0);
    CHECK(outcome.err == "profiler stopped\nprofiler stopped\n");
    const Recording recording = saved_in(directory).at("BM_profiler_iterations_16");
    CHECK(recording.iterations() == iteration_count);
    CHECK(under(recording, "other_work") == 0);
    check_timed(recording, "timed_work", 0.005);
}

TEST_CASE("the flag --wick_out does not change the list of benchmarks in any format") {
    const std::string format = GENERATE("console", "json", "csv");
    const Scratch directory;
    const std::string command = "google_subject --benchmark_list_tests --benchmark_format=" + format;
    const std::string expected = shell(directory, command).out;
    CHECK_HAS(expected, "BM_pool");
    CHECK(shell(directory, command + " --wick_out=%n.svg").out == expected);
}

TEST_CASE("names of benchmarks give safe and distinct files") {
    const Scratch folder;
    BenchmarkFiles files("the pattern", {folder / "%n.folded"});
    const std::vector<std::string> names{"BM_sort<int>/8/threads:2",
                                         "BM_sort<int>/8/threads/2",
                                         "BM_sort<int*>/8/threads:2",
                                         "../up",
                                         "-rf",
                                         "",
                                         "same",
                                         "same",
                                         std::string(400, 'x') + "1",
                                         std::string(400, 'x') + "2"};
    for (const std::string& name : names) CHECK(files.save({}, name, 1));
    CHECK(shell(folder, "ls | grep -cE '^[A-Za-z_][A-Za-z0-9_.-]*$'").out == std::to_string(names.size()) + "\n");
}
