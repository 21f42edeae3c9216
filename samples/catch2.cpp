// Ordinary Catch2 benchmarks, and one header more. `WICK_BENCHMARK_OUTPUT=%n.svg sample_catch2` draws each benchmark,
// and `WICK_TEST_OUTPUT=%n.svg sample_catch2` each test case.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#define CATCH_CONFIG_RUNNER
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <algorithm>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <wick/catch2.hpp>

std::string write_numbers(int count) {
    std::mt19937 random(1);
    std::string text;
    for (int number = 0; number < count; ++number) text += std::to_string(random() % 100'000) + ".5 ";
    return text;
}

std::vector<double> parse_numbers(const std::string& text) {
    std::istringstream stream(text);
    std::vector<double> numbers;
    for (double number = 0; stream >> number;) numbers.push_back(number);
    return numbers;
}

TEST_CASE("numbers") {
    const std::string text = write_numbers(10'000);
    REQUIRE(parse_numbers(text).size() == 10'000);

    BENCHMARK("parse") { return parse_numbers(text); };

    BENCHMARK_ADVANCED("sort")(Catch::Benchmark::Chronometer meter) {
        std::vector<std::vector<double>> unsorted(meter.runs(), parse_numbers(text));
        meter.measure([&](int run) { std::sort(unsorted[run].begin(), unsorted[run].end()); });
    };
}

int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
