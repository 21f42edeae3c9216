// What the tests of continuous profiling share.
#pragma once

#include <cmath>
#include <sstream>
#include <string>

#include <wick/wick.hpp>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/error.hpp"

namespace wick::test {

// As `shell`, where no proxy and no setting of wick's comes from outside. Waiting for a file has a limit.
inline Outcome run(const Scratch& folder, const std::string& command) {
    return shell(folder, R"(unset "${!WICK_@}" {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
        # A forked child cannot reach what its parent's other threads held.
        export ASAN_OPTIONS=detect_leaks=0
        await() { for _ in $(seq 600); do "$@" && return; sleep 0.1; done; echo "timed out: $*" >&2; exit 1; }
        )" + command);
}

inline Recording read_bytes(const std::string& bytes) {
    std::istringstream in(bytes);
    return read(in).recording;
}

inline Recording merge_files(const Scratch& folder, const std::string& files) {
    const Outcome outcome = run(folder, "wick convert " + files + " --format pprof");
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return read_bytes(outcome.out);
}

// Posts `body` to a mock Pyroscope as a scraper would, and returns the HTTP status.
inline std::string forward_body(const Scratch& directory, const std::string& url, const std::string& body) {
    write_file(directory / "forwarded", body);
    return run(directory,
               "curl -s -o /dev/null -w '%{http_code}' -H 'Content-Type: application/octet-stream' -H Expect: "
               "--data-binary @forwarded \"" +
                   url + "/ingest?name=test%7B%7D&format=pprof&from=$(date +%s)&until=$(date +%s)\"")
        .out;
}

inline double seconds_under(const Recording& recording, const std::string& function) {
    return recording.filtered({.focus = {function}}).total() / 1e9;
}

// For the CPU time of a function that is sampled at 99 Hz: 4.5 standard deviations, were each sample a coin's toss.
inline auto about(double seconds) { return Approx(seconds).epsilon(0).margin(4.5 * std::sqrt(seconds / 99) / 2); }

}  // namespace wick::test
