#include "saved.hpp"

using namespace wick;
using namespace wick::test;

namespace {

const std::string subject = "catch_subject --benchmark-samples 30 --benchmark-resamples 1000 ";

}  // namespace

TEST_CASE("each Catch2 benchmark has a profile of its measured code") {
    const Scratch folder;
    const Outcome outcome = shell(folder, "WICK_BENCHMARK_OUTPUT=%n.pb.gz " + subject + "timed");
    CHECK(outcome.status == 0);
    CHECK_HAS(outcome.out, "advanced");
    CHECK(outcome.err.empty());
    const auto saved = saved_in(folder);
    REQUIRE(saved.size() == 3);
    check_timed(saved.at("timed_plain"), "timed_work", 0.001);
    CHECK(under(saved.at("timed_plain"), "Catch::") == 0);
    check_timed(saved.at("timed_indexed"), "other_work", 0.001);
    check_timed(saved.at("timed_advanced"), "timed_work", 0.001);
}

TEST_CASE("each Catch2 test case has one profile") {
    const Scratch folder;
    CHECK(shell(folder, "WICK_TEST_OUTPUT=%n.pb.gz WICK_RATE=249 " + subject).status == 0);
    const auto saved = saved_in(folder);
    REQUIRE(saved.size() == 2);
    const Recording& sections = saved.at("sections");
    CHECK(sections.trust()->rate == 249);
    CHECK(under(sections, "timed_work") / sections.total() == Approx(0.5).margin(margin_of(0.5, 0.4 * 249)));
    CHECK(under(sections, "set_up") == 0);
    CHECK(under(saved.at("timed"), "set_up") > 0);
}

TEST_CASE("Catch2 writes nothing unless asked, and reports a bad pattern and a crash") {
    const Scratch folder;
    const std::string timed = subject + "timed";
    CHECK_HAS(shell(folder, timed).out, "advanced");
    for (const std::string variable : {"WICK_TEST_OUTPUT", "WICK_BENCHMARK_OUTPUT"}) {
        const Outcome outcome = shell(folder, (variable + "=a.svg ").append(timed));
        CHECK(outcome.status != 0);
        CHECK_HAS(outcome.out + outcome.err, variable + " needs %n");
    }
    CHECK_HAS(shell(folder, "ulimit -c 0; WICK_TEST_OUTPUT=%n.pb.gz " + subject + "crash").out, "SIGABRT");
    CHECK(saved_in(folder).empty());
}

TEST_CASE("a Catch2 benchmark that throws has no profile, and one without the header says so") {
    const Scratch folder;
    const Outcome outcome = shell(folder, "WICK_BENCHMARK_OUTPUT=%n.pb.gz " + subject + "'throws,before the header'");
    CHECK_HAS(outcome.out, "it gave up");
    CHECK_HAS(outcome.err, "unseen has no profile: include <wick/catch2.hpp>");
    CHECK(saved_in(folder).empty());
}
