// Three programs on loopback. `serve` and `sink` print their port, and end when their standard input does.
//   serve       a server with work to do for each request. It links wick::remote, for WICK_PUSH.
//   sink        takes uploads, and at its end prints their count.
//   load PORT   keeps the server busy for as long as it answers.
#include <httplib.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

// Parsing, allocation and sorting, for stacks of some depth and variety.
std::string word_counts(const std::string& text) {
    static const std::regex word("[a-z]+");
    std::map<std::string, int> counts;
    for (std::sregex_iterator next(text.begin(), text.end(), word), end; next != end; ++next) ++counts[next->str()];
    std::vector<std::pair<std::string, int>> ranked(counts.begin(), counts.end());
    std::ranges::stable_sort(ranked, std::greater{}, &std::pair<std::string, int>::second);
    std::ostringstream out;
    for (const auto& [name, count] : ranked) out << name << ' ' << count << '\n';
    return out.str();
}

void load(int port) {
    std::mt19937 random(std::random_device{}());
    std::string text(20'000, ' ');
    for (char& letter : text) letter = " abcdef"[random() % 7];
    std::vector<std::jthread> clients;
    clients.reserve(4);
    while (clients.size() < 4) {
        clients.emplace_back([&] {
            httplib::Client client("127.0.0.1", port);
            client.set_keep_alive(true);
            client.set_tcp_nodelay(true);
            while (client.Post("/count", text, "application/octet-stream")) {
            }
        });
    }
}

}  // namespace

int main(int count, char** words) {
    const std::string role = count > 1 ? words[1] : "";
    if (role == "load" && count > 2) return load(std::stoi(words[2])), 0;

    std::atomic<int> uploads = 0;
    httplib::Server server;
    server.set_tcp_nodelay(true).set_keep_alive_max_count(1000);
    server.Post("/ingest", [&](const httplib::Request&, httplib::Response&) { ++uploads; });
    server.Post("/count", [](const httplib::Request& request, httplib::Response& response) {
        response.set_content(word_counts(request.body), "application/octet-stream");
    });
    std::cout << server.bind_to_any_port("127.0.0.1") << '\n' << std::flush;
    const std::jthread listener([&] { server.listen_after_bind(); });
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
    server.stop();
    if (role == "sink") std::cout << uploads << '\n';
}
