#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <list>
#include <string>
#include <thread>
#include <utility>

#include <wick/remote.hpp>

#include "checks.hpp"
#include "pyroscope.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::chrono_literals;

namespace {

// One connection to a port of the test's own.
class Client {
public:
    explicit Client(int port) {
        const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
        REQUIRE(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    }
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client() { close(socket_); }

    [[nodiscard]] bool send(const std::string& text) const {
        return ::send(socket_, text.data(), text.size(), MSG_NOSIGNAL) == std::ssize(text);
    }

    Client& ask(const std::string& target, const std::string& headers = "Host: localhost\r\n") {
        REQUIRE(send("GET " + target + " HTTP/1.1\r\n" + headers + "\r\n"));
        return *this;
    }

    void close_write_side() const { shutdown(socket_, SHUT_WR); }

    [[nodiscard]] std::string reply() const {
        std::string text;
        std::array<char, 4096> room{};
        for (ssize_t size = 0; (size = recv(socket_, room.data(), room.size(), 0)) > 0;) text.append(room.data(), size);
        return text;
    }

    [[nodiscard]] std::string status() const { return reply().substr(std::string("HTTP/1.1 ").size(), 3); }

private:
    int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

struct Served {
    int port = 0;
    Continuous profile;

    explicit Served(const std::filesystem::path& token_file = {}) {
        const auto note = [this](const std::string& url) { port = std::stoi(url.substr(url.rfind(':') + 1)); };
        profile = Continuous(remote::serve({.address = "0", .token_file = token_file, .listening = note}),
                             {.clock = Clock::wall});
    }
};

// Starts `host` serving, runs `client` with its `$url`, and lets the host end.
Outcome while_serving(const Scratch& folder, const std::string& host, const std::string& client) {
    return run(folder, "trap 'touch done; cat log >&2' EXIT; set -e; mkfifo alive; export HOME=$PWD\n" + host +
                           R"( 2>log >alive & host=$!
        cat alive >&2 & ended=$!
        await grep -qs serving log; url=$(grep -o 'http.*' log)
        )" + client + "\ntouch done; wait $host; wait $ended");
}

}  // namespace

TEST_CASE("Go's pprof gets a program and its workers, and the viewer shows them") {
    const Scratch folder;
    // Newer Go compiles the tool now, which can take longer than the host serves.
    if (run(folder, "go tool -n pprof").status != 0) SKIP_ALOUD("Go's pprof is not installed");
    const std::string host =
        GENERATE("WICK_SERVE=0 remote_host close serving manners", "WICK_SERVE=localhost:0 remote_host daemon serving",
                 "remote_host serve 0 serving", "wick run --serve 127.0.0.1:0 -- remote_host serving");
    const Outcome outcome = while_serving(folder, host, R"(
        await curl -sf -o first.pb.gz "${url}debug/pprof/profile?seconds=1"
        await curl -sf -o viewer.html "$url"
        go tool pprof -proto -output got.pb.gz "${url}debug/pprof/profile?seconds=2"
        go tool pprof -top got.pb.gz
        go tool pprof -top "${url}debug/pprof/profile?seconds=301" || true)");
    CAPTURE(host, outcome.err);
    REQUIRE(outcome.status == 0);
    CHECK_HAS(outcome.out, "Type: cpu");
    CHECK_HAS(outcome.out, "worker_work");
    CHECK_HAS(outcome.out, "parent_work");
    CHECK_HAS(outcome.err, "seconds must be a whole number from 1 to 300");
    CHECK(read_file(folder / "viewer.html").find("remote_host") != std::string::npos);
}

TEST_CASE("a request that is pending when the host exits gets its profile") {
    const Scratch directory;
    const Outcome outcome = while_serving(directory, "WICK_SERVE=0 remote_host serving", R"(
        port=${url##*:}; exec 3<>/dev/tcp/127.0.0.1/${port%/}
        printf 'GET /debug/pprof/profile?seconds=300 HTTP/1.1\r\nHost: localhost\r\n\r\n' >&3
        await curl -sf -o later.pb.gz "${url}debug/pprof/profile?seconds=2"
        touch done; cat <&3)");
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    REQUIRE(outcome.out.starts_with("HTTP/1.1 200"));
    CHECK(seconds_under(read_bytes(outcome.out.substr(outcome.out.find("\r\n\r\n") + 4)), "parent_work") > 0);
}

TEST_CASE("a served profile is as long as was asked") {
    const Served server;
    std::this_thread::sleep_for(1s);
    const std::string reply = Client(server.port).ask("/debug/pprof/profile?seconds=3").reply();
    // This thread alone, by the wall clock. The pieces are whole seconds, so a wrong count is a second out.
    CHECK(read_bytes(reply.substr(reply.find("\r\n\r\n") + 4)).total() / 1e9 == Approx(3).margin(0.5));
}

TEST_CASE("a served profile that exceeds Pyroscope's limits is pruned, unless prune=0") {
    // The first exceeds the sample limit, and the second the size limit.
    const auto [stack_count, name_size] = GENERATE(std::pair(17'000, 1), std::pair(2'500, 1'000));
    std::string folded = "main;heavy 5000\n";
    for (int stack = 0; stack < stack_count; ++stack) {
        folded += "main;dispatch;" + std::string(name_size, 'f') + std::to_string(stack) + " 3\n";
    }
    const Recording expected = read_bytes(folded);
    int port = 0;
    const auto store_port = [&](const std::string& url) { port = std::stoi(url.substr(url.rfind(':') + 1)); };
    const Outlet outlet = remote::serve({.address = "0", .listening = store_port}).open("test", false);
    outlet({expected, std::chrono::steady_clock::now(), std::chrono::steady_clock::now() + 200s});
    // After the client's end of file, the server replies at once with what it has.
    const auto scrape = [&](const std::string& parameters) {
        Client client(port);
        client.ask("/debug/pprof/profile?seconds=300" + parameters).close_write_side();
        const std::string reply = client.reply();
        return reply.substr(reply.find("\r\n\r\n") + 4);
    };
    const std::string pruned_body = scrape(""), full_body = scrape("&prune=0");
    CHECK(scrape("&prune=no") == "prune must be 0 or 1\n");
    CHECK(read_bytes(full_body).functions().size() == expected.functions().size());

    const Scratch directory;
    for (const auto version : {Pyroscope::Version::v2_1, Pyroscope::Version::v2_5}) {
        const Pyroscope server({.version = version});
        CHECK(forward_body(directory, server.url(), full_body) == "422");
        REQUIRE(forward_body(directory, server.url(), pruned_body) == "200");
        const Recording received = server.received();
        CHECK(received.total() == expected.total());
        for (const char* name : {"heavy", "dispatch"})
            CHECK(received.function(name).total == expected.function(name).total);
        CHECK(received.function("[merged stacks]").total > 0);
        CHECK(received.function("[merged stacks]").total < 0.3 * expected.total());
    }
    if (run(directory, "command -v go").status != 0) SKIP_ALOUD("Go is not installed");
    CHECK_HAS(run(directory, "HOME=$PWD go tool pprof -comments forwarded").out,
              "of the total, end in [merged stacks]");
}

TEST_CASE("the server refuses foreign hosts and bad requests") {
    const Served server;
    for (const std::string host :
         {"example.invalid", "localhost.example.invalid:80", "127.0.0.1.example.invalid", ""}) {
        CHECK(Client(server.port).ask("/", "Host: " + host + "\r\n").status() == "403");
    }
    for (const std::string host : {"LOCALHOST:1", "127.0.0.1", "[::1]:6060", "[::1]"}) {
        CHECK(Client(server.port).ask("/debug/pprof/heap", "Host: " + host + "\r\n").status() == "404");
    }
    for (const std::string seconds : {"0", "-1", "301", "1.5", "x", "", "99999999999999999999"}) {
        CHECK(Client(server.port).ask("/debug/pprof/profile?seconds=" + seconds).status() == "400");
    }
    const Client endless(server.port);
    int megabytes = 0;
    while (megabytes < 100 && endless.send(std::string(1 << 20, 'a'))) ++megabytes;
    CHECK(megabytes < 100);
}

TEST_CASE("the server decodes the request target, and rejects malformed and oversized headers") {
    const Served server;
    const auto get_reply = [&](const std::string& request) {
        const Client client(server.port);
        REQUIRE(client.send(request));
        return client.reply();
    };
    CHECK(Client(server.port).ask("/debug/%70prof/profile?a&&%73econds=%31&seconds=0#b").status() == "200");
    CHECK(Client(server.port).ask("/?%73econds=0").status() == "400");
    CHECK(Client(server.port).ask("/%00").status() == "404");
    CHECK(Client(server.port).ask("/%zz%").status() == "404");
    CHECK_HAS(get_reply("GET / SMTP\r\n\r\n"), "400 Bad Request");
    CHECK_HAS(get_reply("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n"), "Allow: GET");
    CHECK_HAS(get_reply("GET /absent HTTP/1.0\r\nhost: localhost\r\n\r\n"), "404 Not Found");

    const std::string head_reply = get_reply("HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    for (const char* expected :
         {"405", "Connection: close", "Cache-Control: no-store", "nosniff", "Content-Length: 8"}) {
        CHECK_HAS(head_reply, expected);
    }
    CHECK(head_reply.ends_with("\r\n\r\n"));

    const std::string host_header = "Host: localhost\r\n";
    const auto make_cookie = [](std::size_t size) { return "Cookie: " + std::string(size, 'a') + "\r\n"; };
    CHECK(Client(server.port).ask("/absent", make_cookie(30'000) + host_header).status() == "404");
    CHECK(Client(server.port).ask("/absent", make_cookie(33'000) + host_header).status() == "431");
}

TEST_CASE("a request may arrive in fragments, and an incomplete one times out") {
    const Served server;
    const Client stalled(server.port), fragmented(server.port);
    REQUIRE(stalled.send("GET / HTTP/1.1\r\nHost: local"));
    for (const char* fragment : {"GE", "T /absent HTTP/1.1\r", "\nHost: local", "host\r\n\r", "\n"}) {
        REQUIRE(fragmented.send(fragment));
        std::this_thread::sleep_for(20ms);
    }
    CHECK(fragmented.status() == "404");
    CHECK(stalled.status() == "400");
}

TEST_CASE("the server limits the requests at once, and answers them as it stops") {
    Served server;
    std::list<Client> waiting;
    const auto await_status = [&](const std::string& status) {
        for (int tries = 0; tries < 600; ++tries, std::this_thread::sleep_for(50ms)) {
            if (Client(server.port).ask("/").status() == status) return true;
        }
        return false;
    };
    for (int client = 0; client < 5; ++client)
        waiting.emplace_back(server.port).ask("/debug/pprof/profile?seconds=300");
    CHECK(await_status("429"));
    waiting.clear();
    CHECK(await_status("200"));

    Client last(server.port);
    last.ask("/debug/pprof/profile?seconds=300");
    const Client silent(server.port);
    std::this_thread::sleep_for(1s);
    server.profile.stop();
    CHECK(last.status() == "200");
}

TEST_CASE("a token is asked of every request, and any address but loopback needs one") {
    const Scratch folder;
    write_file(folder / "token", "s3cret\n");
    const Served server(folder / "token");
    const auto status_with = [&](const std::string& credentials) {
        return Client(server.port).ask("/absent", "Host: localhost\r\nAuthorization: " + credentials + "\r\n").status();
    };
    for (const char* wrong : {"", "Bearer", "Bearer s3cre", "Bearer s3crets3cret"}) CHECK(status_with(wrong) == "401");
    CHECK(status_with("Bearer s3cret") == "404");
    CHECK(status_with("Basic d2ljazpzM2NyZXQ=") == "404");

    // Making a feed opens no socket.
    for (const char* address : {"0.0.0.0:0", "[::]:0"}) {
        CHECK_HAS(error_of([&] { remote::serve({address}); }), "needs WICK_SERVE_TOKEN");
        CHECK(error_of([&] { remote::serve({address, folder / "token"}); }) == "no error");
    }
    for (const char* address : {"", "65536", "http", "localhost", "example.invalid:0", "127.0.0.1:"}) {
        CHECK_HAS(error_of([&] { remote::serve({address}); }), "must be PORT, IP:PORT or [IP]:PORT");
    }
}

TEST_CASE("a port that is taken stops wick run before the program, and never a host") {
    const Scratch folder;
    const Served server;
    const std::string port = std::to_string(server.port);
    const Outcome command = run(folder, "wick run --serve " + port + " -- touch ran");
    CHECK((command.status == 2 && !exists(folder / "ran")));
    CHECK_HAS(command.err, "Address already in use");
    const Outcome host = run(folder, "WICK_SERVE=" + port + " remote_host close manners");
    CHECK(host.status == 0);
    CHECK_HAS(host.err, "Address already in use; the program runs without WICK_SERVE");
}
