#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <protozero/pbf_writer.hpp>
#include <thread>

#include <wick/remote.hpp>

#include "checks.hpp"
#include "pyroscope.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::chrono_literals;
using std::chrono::steady_clock;

namespace {

const std::vector<std::string> none;

Piece piece_of(const std::string& folded, bool last = false) {
    return {read_bytes(folded), steady_clock::now(), steady_clock::now(), last};
}

// What the outlet has to say after it.
std::string give(const Outlet& outlet, const Piece& piece) {
    return error_of([&] { outlet(piece); });
}

// A pprof profile of one sample.
std::string pprof_with(const remote::Labels& labels) {
    std::string bytes;
    protozero::pbf_writer profile(bytes);
    for (const char* text : {"", "cpu", "nanoseconds"}) profile.add_string(6, text);
    const auto pair = [](std::uint64_t first, std::uint64_t second) {
        std::string message;
        protozero::pbf_writer(message).add_uint64(1, first);
        protozero::pbf_writer(message).add_uint64(2, second);
        return message;
    };
    profile.add_message(1, pair(1, 2));
    profile.add_message(4, pair(1, 0));
    std::string sample = pair(1, 1000);
    for (std::uint64_t next = 3; const auto& [key, value] : labels) {
        profile.add_string(6, key);
        profile.add_string(6, value);
        protozero::pbf_writer(sample).add_message(3, pair(next, next + 1));
        next += 2;
    }
    profile.add_message(2, sample);
    return bytes;
}

void await_requests(const Pyroscope& server, std::size_t count) {
    for (int waits = 0; server.log().requests.size() < count && waits < 6000; ++waits)
        std::this_thread::sleep_for(10ms);
}

void make_certificate(const Scratch& folder, const std::string& name, const std::string& subject) {
    REQUIRE(run(folder, "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout " +
                            name + ".key -out " + name + ".crt -addext subjectAltName=" + subject)
                .status == 0);
}

}  // namespace

TEST_CASE("a program and its workers push all their time, by variables and under wick run") {
    const Scratch folder;
    const Pyroscope server({.prefix = "/base", .authorization = "Basic dXNlcjpzM2NyZXQ=", .tenant = "team"});
    const std::string settings = GENERATE(
        "WICK_PUSH=$url/ WICK_PUSH_SERVICE=shop.api WICK_PUSH_LABELS='env=a b&c=%, zone=é' WICK_PUSH_TENANT=team "
        "WICK_EVERY=0.2",
        "WICK_PUSH=$url wick run --service shop.api --push-labels 'env=a b&c=%' --push-labels zone=é --tenant team "
        "--every 200ms --");
    const Outcome outcome = run(folder, "url=" + server.url() + R"(; printf 's3cret\r\n' >password
        WICK_PUSH_USER=user WICK_PUSH_PASSWORD_FILE=password )" +
                                            settings + " remote_host parent 0.5 workers 2 0.5");
    CHECK(outcome.err.empty());
    CHECK(outcome.status == 0);

    const Pyroscope::Log log = server.log();
    CHECK(log.refusals == none);
    REQUIRE(log.accepted.size() >= 4);
    CHECK(log.accepted.back().service == "shop.api");
    CHECK(log.accepted.back().labels == remote::Labels{{"env", "a b&c=%"}, {"zone", "é"}});
    CHECK(seconds_under(server.received(), "parent_work") == about(0.5));
    CHECK(seconds_under(server.received(), "worker_work") == about(1));
    CHECK(!exists(folder / "profile.html"));

    if (run(folder, "command -v go").status != 0) SKIP_ALOUD("Go is not installed");
    write_file(folder / "body", log.accepted[1].body);
    const Outcome decoded = run(folder, "HOME=$PWD go tool pprof -raw body");
    CHECK(decoded.status == 0);
    CHECK_HAS(decoded.out, "samples/count cpu/nanoseconds");
    CHECK_HAS(decoded.out, "thread_name:[remote_host]");
    CHECK(decoded.out.find("id:[") == std::string::npos);
}

TEST_CASE("the workers of a program that pushes by the API push too") {
    const Scratch folder;
    const Pyroscope server({});
    const Outcome outcome = run(folder, "remote_host push " + server.url() + " workers 2 0.5 parent 0.5");
    CHECK((outcome.status == 0 && outcome.err.empty()));
    CHECK(server.log().refusals == none);
    CHECK(seconds_under(server.received(), "parent_work") == about(0.5));
    CHECK(seconds_under(server.received(), "worker_work") == about(1));
}

TEST_CASE("a stack that is too deep for the server keeps both of its ends") {
    const Pyroscope server({});
    std::string calls;
    for (int depth = 0; depth < 1200; ++depth) calls += "call;";
    CHECK(give(remote::push({.url = server.url()}).open("test", false), piece_of("main;" + calls + "leaf 7\n", true)) ==
          "no error");
    std::ostringstream folded;
    server.received().write(folded, Format::folded);
    CHECK(std::ranges::count(folded.str(), ';') == 999);
    for (const char* part : {"main;call;", "call;[frames cut];call", ";call;leaf 7"}) CHECK_HAS(folded.str(), part);
}

TEST_CASE("labels that would have the server refuse an upload are made to fit") {
    const Pyroscope server({});
    remote::Labels own{{"1st", "a"}, {"__name__", "b"}, {"a-b", "c"},
                       {"a b", "d"}, {"big", "x"},      {"step", std::string(3000, 's')}};
    while (own["big"].size() < 3000) own["big"] += "é";
    remote::Labels fixed;
    while (own.size() < 40) own["more" + std::to_string(own.size())] = "e";
    while (fixed.size() < 15) fixed["fixed" + std::to_string(fixed.size())] = "f";
    const Outlet outlet = remote::push({.url = server.url(), .labels = fixed}).open("test", false);
    CHECK(give(outlet, piece_of(pprof_with(own), true)) == "no error");
    REQUIRE(server.log().refusals == none);

    const Scratch folder;
    write_file(folder / "body", server.log().accepted.at(0).body);
    const std::string plain = run(folder, "zcat <body").out;
    for (const char* key : {"label_1st", "label___name__", "a_b"}) CHECK_HAS(plain, key);
    CHECK_HAS(plain, own["big"].substr(0, 2047));
    CHECK(plain.find("\ufffd") == std::string::npos);
    CHECK_HAS(plain, "labels beyond 7 per sample are omitted");
    CHECK_HAS(plain, "label values are truncated to 2048 bytes");
    CHECK(server.received().total() == 1000);
}

TEST_CASE("a large profile is split and paced to the server's limits") {
    const Pyroscope server({.version = GENERATE(Pyroscope::Version::v2_1, Pyroscope::Version::v2_5)});
    std::string folded;
    for (int stack = 0; stack < 40'000; ++stack)
        folded += "main;" + std::string(80, 'f') + std::to_string(stack) + " 3\n";
    const Outlet outlet = remote::push({.url = server.url()}).open("a program+", false);
    CHECK(give(outlet, piece_of(folded)) == "no error");
    await_requests(server, 3);
    CHECK(give(outlet, {.last = true}) == "no error");
    CHECK(server.log().refusals == none);
    CHECK(server.log().accepted.size() == 3);
    CHECK(server.log().accepted.at(0).service == "a_program_");
    CHECK(server.received().total() == 120'000);
}

TEST_CASE("408, 429 and 5xx are tried again, after pauses that double") {
    const Pyroscope server({.first_statuses = {503, 429, 408}});
    const Outlet outlet = remote::push({.url = server.url()}).open("test", false);
    give(outlet, piece_of("a 1\n"));
    await_requests(server, 4);
    CHECK_HAS(give(outlet, {.last = true}), "the server answers; uploads sent: 1, waiting: 0, dropped: 0");
    const auto times = server.log().requests;
    REQUIRE(times.size() == 4);
    for (int retry = 0; retry < 3; ++retry) CHECK(times[retry + 1] - times[retry] >= 500ms * (1 << retry));
    CHECK(server.received().total() == 1);
}

TEST_CASE("a rate limit and an unavailable backend are retried, whichever status the server's version gives them") {
    using enum Pyroscope::Failure;
    const auto version = GENERATE(Pyroscope::Version::v2_1, Pyroscope::Version::v2_5);
    const auto failure = GENERATE(rate_limit, ingester_unavailable, segment_writer_unavailable);
    CAPTURE(version, failure);
    const Scratch directory;
    write_file(directory / "token", "s3cret\n");
    // With credentials the reply is not quoted, but it must still be read.
    const Pyroscope server({.version = version, .first_failures = {failure}, .authorization = "Bearer s3cret"});
    const Outlet outlet = remote::push({.url = server.url(), .token_file = directory / "token"}).open("test", false);
    give(outlet, piece_of("a 5\n"));
    await_requests(server, 2);
    give(outlet, {.last = true});
    REQUIRE(server.log().accepted.size() == 1);
    CHECK(server.log().refusals.size() == 1);
    CHECK(server.received().total() == 5);
}

TEST_CASE("a validation failure is not retried") {
    const Pyroscope server({.version = GENERATE(Pyroscope::Version::v2_1, Pyroscope::Version::v2_5),
                            .first_failures = {Pyroscope::Failure::validation}});
    const std::string report = give(remote::push({.url = server.url()}).open("test", false), piece_of("a 1\n", true));
    for (const char* expected : {"HTTP 422", "invalid labels", "dropped: 1"}) CHECK_HAS(report, expected);
    CHECK(server.log().requests.size() == 1);
}

TEST_CASE("forked workers that push recordings with one start time get distinct milliseconds") {
    const Scratch directory;
    const Pyroscope server({.version = Pyroscope::Version::v2_1});
    const Outcome outcome = run(directory, "remote_host push_copies " + server.url() + " 8");
    CHECK(outcome.status == 0);
    CHECK(server.log().refusals == none);
    REQUIRE(server.log().accepted.size() == 8);
    CHECK(server.received().total() == Approx(8 * std::stod(outcome.out)));
}

TEST_CASE("the bodies of a split recording start a millisecond apart") {
    Profile profile({.clock = Clock::wall});
    for (const char* name : {"first", "second", "third"}) {
        const Step step{name};
        std::this_thread::sleep_for(50ms);
    }
    const Recording recording = profile.stop();
    const Scratch directory;
    const Pyroscope server({});
    const std::vector<PprofBody> bodies = pprof_bodies(recording, {.samples = 1, .series_labels = 10});
    REQUIRE(bodies.size() > 1);
    for (const PprofBody& body : bodies) CHECK(forward_body(directory, server.url(), body.gzipped) == "200");
    CHECK(server.log().refusals == none);
    CHECK(server.received().total() == Approx(recording.total()));
}

TEST_CASE("other refusals and redirects are dropped, and counted") {
    const int status = GENERATE(307, 400, 401, 413, 422);
    const Pyroscope server({.first_statuses = {status}, .for_ever = true});
    const Outlet outlet = remote::push({.url = server.url()}).open("test", false);
    give(outlet, piece_of("a 1\n"));
    const std::string report = give(outlet, piece_of("b 1\n", true));
    CHECK_HAS(report, "HTTP " + std::to_string(status));
    CHECK_HAS(report, "sent: 0, waiting: 0, dropped: 2");
    CHECK(server.log().requests.size() == 2);
}

TEST_CASE("a server that never answers holds a bounded queue, and the end has a deadline") {
    const Pyroscope server({.first_statuses = {Pyroscope::hang}, .for_ever = true});
    const Outlet outlet = remote::push({.url = server.url()}).open("test", false);
    give(outlet, piece_of("a 1\n"));
    await_requests(server, 1);
    std::string report;
    for (int piece = 1; piece < 200; ++piece) report = give(outlet, piece_of("a 1\n"));
    CHECK_HAS(report, "the server is too slow; uploads sent: 0, waiting: 65, dropped: 135");
    const auto start = steady_clock::now();
    CHECK_HAS(give(outlet, {.last = true}), "waiting: 0, dropped: 200");
    CHECK(steady_clock::now() - start < 10s);  // A request's own timeout is 30.
}

TEST_CASE("a host whose server fails is told so, and its secret is not") {
    const Scratch folder;
    const Pyroscope server({.first_statuses = {GENERATE(500, int{Pyroscope::hang})}, .for_ever = true});
    const Outcome outcome =
        run(folder, "WICK_PUSH_TOKEN=s3cret WICK_PUSH=" + server.url() + " remote_host workers 1 0.1 parent 0.1 leave");
    CHECK(outcome.status == 0);
    CAPTURE(outcome.err);
    CHECK(std::ranges::count(outcome.err, '\n') == 2);
    CHECK_HAS(outcome.err, "dropped: 1");
    CHECK(outcome.err.find("s3cret") == std::string::npos);
}

TEST_CASE("a server that is down costs a host nothing but a report") {
    const Scratch folder;
    // The port is this test's, and nothing listens on it.
    const int port = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(port, reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(getsockname(port, reinterpret_cast<sockaddr*>(&address), &size) == 0);
    const std::string host = "WICK_PUSH=http://127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + " remote_host";

    const Outcome told = run(folder, host + " close parent 0.1 manners");
    CHECK(told.status == 0);
    CHECK_HAS(told.err, "connect");
    CHECK_HAS(told.err, "sent: 0, waiting: 0, dropped: 1");
    // Standard error is a pipe whose reader has gone, and then one that is never read.
    CHECK(run(folder, "mkfifo gone; exec 3<>gone 4>gone 3<&-; " + host + " parent 0.1 2>&4").status == 0);
    CHECK(run(folder, "mkfifo full; timeout 60 env " + host + " clog parent 0.1 2<>full").status == 0);
    close(port);
}

TEST_CASE("wick run keeps the credentials from the program and from its profile") {
    const Scratch folder;
    const Pyroscope server({.authorization = "Bearer s3cret"});
    const Outcome outcome =
        run(folder,
            "WICK_PUSH_TOKEN=s3cret WICK_SERVE_TOKEN=s3cret wick run --clock wall --serve 0 "
            "-o app.pb.gz --push " +
                server.url() + " -- remote_host parent 0.2 show environ show cmdline; zcat app.pb.gz");
    CHECK(outcome.status == 0);
    CHECK_HAS(outcome.out, "WICK_PUSH_TOKEN=");
    CHECK((outcome.out + outcome.err).find("s3cret") == std::string::npos);
    CHECK(server.log().accepted.size() == 1);
}

TEST_CASE("a proxy is used, and its password is in no report") {
    const Scratch folder;
    const Pyroscope proxy({.first_statuses = {407}, .for_ever = true});
    // libcurl takes this name for the mock's own address, and wick does not.
    const std::string address = proxy.url().substr(7), port = address.substr(address.find(':'));
    const std::string scheme = GENERATE("http", "misspelt");
    const Outcome outcome = run(folder, "http_proxy=" + scheme + "://user:s3cret@" + address +
                                            " WICK_PUSH=http://mock.localhost" + port + " remote_host parent 0.1");
    CHECK_HAS(outcome.err, scheme == "http" ? "HTTP 407" : "proxy");
    CHECK(outcome.err.find("s3cret") == std::string::npos);
}

TEST_CASE("no report goes to a file that has taken standard error's number") {
    const Scratch folder;
    const Pyroscope server({.first_statuses = {400}, .for_ever = true});
    CHECK(run(folder, "WICK_PUSH=" + server.url() + " remote_host reuse parent 0.1").status == 0);
    CHECK(server.log().requests.size() == 1);
    CHECK(read_file(folder / "data").empty());
}

TEST_CASE("TLS is verified, and works at exit and across forks without a trace in the host") {
    const Scratch folder;
    make_certificate(folder, "right", "IP:127.0.0.1");
    make_certificate(folder, "other", "DNS:other.invalid");
    const auto push_to = [&](const Pyroscope& server, const std::string& rest) {
        const Outcome outcome = run(folder, "WICK_PUSH_TOKEN=s3cret WICK_PUSH=" + server.url() + " " + rest);
        INFO(outcome.out);
        CHECK(outcome.status == 0);
        return outcome.err;
    };
    const Pyroscope server(
        {.authorization = "Bearer s3cret", .certificate = folder / "right.crt", .key = folder / "right.key"});

    SECTION("a certificate that is not trusted, or not for the host") {
        const Pyroscope impostor({.certificate = folder / "other.crt", .key = folder / "other.key"});
        CHECK_HAS(push_to(server, "WICK_PUSH_CA_FILE=other.crt remote_host parent 0.1"), "certificate");
        CHECK_HAS(push_to(server, "remote_host parent 0.1"), "dropped: 1");
        CHECK_HAS(push_to(impostor, "WICK_PUSH_CA_FILE=other.crt remote_host parent 0.1"), "certificate");
        CHECK(server.log().requests.size() + impostor.log().requests.size() == 0);
    }
    SECTION("the only upload is at exit") {
        CHECK(push_to(server, "WICK_PUSH_CA_FILE=right.crt remote_host forks 1 parent 0.2").empty());
        CHECK(seconds_under(server.received(), "parent_work") == about(0.2));
    }
    SECTION("forks and closes meet uploads") {
        const std::string steps = "close parent 0.2 manners forks 60 close parent 0.2 manners";
        const std::string report = push_to(server, "WICK_PUSH_CA_FILE=right.crt WICK_EVERY=20ms remote_host " + steps);
        CAPTURE(report);
        CHECK(report.empty());
        CHECK(server.log().refusals == none);
        CHECK(seconds_under(server.received(), "parent_work") == about(0.7));
    }
}

TEST_CASE("the API pushes until it is stopped, and reads the token's file for each upload") {
    const Scratch folder;
    const Pyroscope server({.authorization = "Bearer second"});
    write_file(folder / "token", "first\n");
    Continuous profile(remote::push({.url = server.url(), .token_file = folder / "token"}),
                       {.clock = Clock::wall, .name = "by-api"});
    write_file(folder / "token", "second\n");
    std::this_thread::sleep_for(300ms);
    profile.stop();
    REQUIRE(server.log().accepted.size() == 1);
    CHECK(server.log().accepted[0].service == "by-api");
    CHECK(server.received().metrics().front() == "wall");
}

TEST_CASE("the URL may be the server's base or its /ingest, with or without a last slash") {
    const std::string ending = GENERATE("/", "/ingest", "/ingest/");
    CAPTURE(ending);
    const Pyroscope server({});
    Continuous profile(remote::push({.url = server.url() + ending}), {.clock = Clock::wall});
    std::this_thread::sleep_for(100ms);
    profile.stop();
    CHECK(server.log().accepted.size() == 1);
}

TEST_CASE("bad settings for a push are refused at once") {
    const Scratch folder;
    const Pyroscope server({});
    const std::string url = server.url();
    const auto refusal = [](const remote::Push& settings) { return error_of([&] { remote::push(settings); }); };
    const std::string with_password = refusal({.url = "http://user:s3cret@" + url.substr(7)});
    CHECK_HAS(with_password, "WICK_PUSH_PASSWORD");
    CHECK(with_password.find("s3cret") == std::string::npos);
    CHECK_HAS(refusal({.url = url.substr(7)}), "must be such as");
    CHECK_HAS(refusal({.url = url, .service = "a{b"}), "'a{b'");
    CHECK_HAS(refusal({.url = url, .labels = {{"a-b", "c"}}}), "'a-b'");
    CHECK_HAS(refusal({.url = url, .labels = {{"a", "b,c=d"}}}), "'b,c=d'");
    CHECK_HAS(refusal({.url = url, .tenant = "a\r\nHost: b"}), "one line");
    CHECK_HAS(refusal({.url = url, .user = "alone"}), "both a user and a password");
    CHECK_HAS(refusal({.url = url, .token_file = folder / "absent"}), "No such file");
    CHECK_HAS(refusal({.url = url, .ca_file = folder / "absent"}), "No such file");
    CHECK_HAS(error_of([] { remote::parse_labels("labels", "a=1,b"); }), "KEY=VALUE");

    const Outcome outcome = run(folder, "WICK_PUSH=" + url + " WICK_EVERY=0 remote_host");
    CHECK(outcome.status == 0);
    CHECK_HAS(outcome.err, "WICK_EVERY must be a time from 1ms to 24h, not '0'; the program runs without WICK_PUSH");
    CHECK(server.log().requests.empty());
}

TEST_CASE("the command loads the network libraries only to use them") {
    const Scratch folder;
    const Outcome plain = run(folder, "wick run --rotate a.pb.gz -- remote_host show maps | sed 1,/^end$/d");
    CHECK_HAS(plain.out, "libwick.so");
    CHECK(plain.out.find("libcurl") == std::string::npos);

    const Outcome without =
        run(folder, "cp '" WICK_BUILD_DIR "/lib/libwick.so.0' .; LD_LIBRARY_PATH=$PWD wick run --serve 0 -- touch ran");
    CHECK(without.status == 2);
    CHECK_HAS(without.err, "--serve needs wick built with libcurl");
    CHECK(!exists(folder / "ran"));

    CHECK_HAS(run(folder, "WICK_SERVE=0 sample_until_exit").err, "wick::remote is not loaded");
}
