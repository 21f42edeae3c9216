// Ordinary benchmarks, linked with wick::benchmark_main. `sample_google_benchmark --wick_out=%n.svg` draws each one's
// timed loop, with neither the making of the words nor their shuffling.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

std::vector<std::string> make_words(std::int64_t count) {
    std::mt19937 random(1);
    std::vector<std::string> words(static_cast<std::size_t>(count));
    for (std::string& word : words) word = "word number " + std::to_string(random() % 5000);
    return words;
}

void BM_sort(benchmark::State& state) {
    std::vector<std::string> words = make_words(state.range(0));
    std::mt19937 random(2);
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        std::shuffle(words.begin(), words.end(), random);
        state.ResumeTiming();
        std::sort(words.begin(), words.end());
    }
}
BENCHMARK(BM_sort)->Arg(1000)->Arg(100'000);

template <class Map>
void BM_count(benchmark::State& state) {
    const std::vector<std::string> words = make_words(20'000);
    for ([[maybe_unused]] auto iteration : state) {
        Map counts;
        for (const std::string& word : words) ++counts[word];
        benchmark::DoNotOptimize(counts);
    }
}
using Tree = std::map<std::string, int>;
using Hash = std::unordered_map<std::string, int>;
BENCHMARK(BM_count<Tree>);
BENCHMARK(BM_count<Hash>)->Threads(2);
