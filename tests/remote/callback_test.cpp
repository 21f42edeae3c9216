// Exceptions from users' callbacks.
#include <string>
#include <utility>

#include <wick/remote.hpp>

#include "checks.hpp"

using namespace wick;
using namespace wick::test;

TEST_CASE("an exception of any type from an outlet is logged, and the outlet gets the later pieces") {
    using Case = std::pair<std::string, std::string>;
    const Case test_case = GENERATE(Case{"int", "a callback threw an exception of type int"},
                                    Case{"struct", "exception of type (anonymous namespace)::CustomFailure"},
                                    Case{"literal", "wick: literal message"}, Case{"string", "wick: string message"},
                                    Case{"empty", "exception of type std::runtime_error"},
                                    Case{"foreign", "an exception that is not from C++"});
    const Scratch directory;
    const Outcome outcome = run(directory, "remote_throwing_host outlet " + test_case.first);
    CAPTURE(test_case.first, outcome.err);
    CHECK(outcome.status == 0);
    CHECK_HAS(outcome.err, test_case.second);
    CHECK(outcome.out == "last piece\n");
}

TEST_CASE("an exception from a feed in a forked child or under Program is logged") {
    const std::string callback = GENERATE("child_open", "program_outlet");
    const Scratch directory;
    const Outcome outcome = run(directory, "remote_throwing_host " + callback + " int");
    CAPTURE(callback, outcome.err);
    CHECK(outcome.status == 0);
    CHECK_HAS(outcome.err, "a callback threw an exception of type int");
}

TEST_CASE("an exception from a feed that a variable starts is logged, and the program runs without the feed") {
    const std::string callback = GENERATE("environment_make", "environment_open", "environment_listening");
    const Scratch directory;
    const Outcome outcome = run(directory, "TEST_FEED=1 remote_throwing_host " + callback + " int");
    CAPTURE(callback, outcome.err);
    CHECK(outcome.status == 0);
    CHECK_HAS(outcome.err, "exception of type int; the program runs without TEST_FEED");
}

TEST_CASE("an exception from Serve::listening reaches the constructor's caller, and the port is released") {
    std::string address;
    const auto throw_when_listening = [&](const std::string& url) {
        address = std::to_string(std::stoi(url.substr(url.rfind(':') + 1)));
        throw 7;
    };
    CHECK_THROWS_AS(Continuous(remote::serve({.address = "0", .listening = throw_when_listening})), int);
    CHECK_NOTHROW(Continuous(remote::serve({.address = address})));
}
