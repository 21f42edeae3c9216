// A service that keeps a file for each minute, and shows its last five minutes at the URL that it prints.
// With no code at all, `WICK_PUSH=http://localhost:4040 ./sample_service` sends its profile to Pyroscope as well.
#include <algorithm>
#include <iostream>
#include <random>
#include <thread>
#include <vector>

#include <wick/remote.hpp>

using namespace std::chrono_literals;

unsigned handle_request(std::mt19937& random) {
    std::vector<unsigned> scores(100'000);
    std::ranges::generate(scores, std::ref(random));
    std::ranges::sort(scores);
    return scores[scores.size() / 2];
}

int main() {
    const auto print = [](const std::string& url) {
        std::cout << "For ten minutes, see " << url << '\n' << std::flush;
    };
    const wick::Continuous files{wick::rotate({.path = "service.pb.gz", .every = 1min, .keep = 5})};
    const wick::Continuous server{wick::remote::serve({.address = "0", .listening = print})};

    std::mt19937 random(std::random_device{}());
    unsigned highest = 0;
    for (int request = 0; request < 12'000; ++request) {
        highest = std::max(highest, handle_request(random));
        std::this_thread::sleep_for(50ms);
    }
    std::cout << "The highest median was " << highest << '\n';
}
