// Writes pprof with SAMPLES samples over STACKS distinct stacks to standard output: a program's call tree, with a few
// hot paths and a long tail.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>
#include <set>

#include "formats/writers.hpp"
#include "model/builder.hpp"

using namespace wick::model;

int main(int count, char** arguments) {
    if (count != 3) {
        std::cerr << "usage: viewer_bench_profile SAMPLES STACKS\n";
        return 2;
    }
    const std::size_t samples = std::stoul(arguments[1]);
    const std::size_t distinct = std::stoul(arguments[2]);
    constexpr std::int64_t period = 1'000'000;
    Builder builder({{"cpu", "nanoseconds", period}});
    std::mt19937 random(1);
    const auto skewed = [&](std::size_t size, double power) {
        return static_cast<std::size_t>(std::pow(std::uniform_real_distribution()(random), power) *
                                        static_cast<double>(size));
    };

    std::vector<FrameId> frames;
    for (std::uint32_t i = 0; i < 5000; ++i) {
        const std::string name = fmt::format("part{}::Widget{}::process_{}", i % 23, i / 10, i);
        const Owner owner = i % 3 == 0 ? Owner::library : Owner::user;
        const Function function{
            .name = builder.string(name), .file = builder.string("widget.cpp"), .line = i + 1, .owner = owner};
        frames.push_back(builder.frame({builder.function(function), i + 2}));
    }

    std::vector<StackId> stacks;
    for (std::set<StackId> seen; stacks.size() < distinct;) {
        StackId stack = builder.stack(empty_stack, frames[1]);
        for (std::size_t depth = 1, last = 8 + random() % 24; depth < last; ++depth) {
            const std::size_t callee = skewed(1 + depth / 2, 12);
            stack = builder.stack(stack, frames[(stack * 7919ULL + callee * 104729) % frames.size()]);
        }
        if (seen.insert(stack).second) stacks.push_back(stack);
    }

    // Each stack has a turn, and as many turns go to the hot ones. A turn lasts some samples, as it does in a program;
    // with a new stack at each of a million samples, speedscope's tab crashes.
    const std::size_t turns = 2 * distinct;
    for (std::size_t i = 0; i < distinct; ++i) stacks.push_back(stacks[skewed(distinct, 8)]);
    std::ranges::shuffle(stacks, random);
    for (std::size_t i = 0; i < samples; ++i) {
        const StackId stack = stacks[i * turns / samples];
        const auto jitter = static_cast<std::int64_t>(random() % 100'000);
        builder.add({.stack = stack, .time = static_cast<std::int64_t>(i + 1) * period + jitter}, period);
    }
    builder.data().title = "bench";
    builder.data().timed = true;
    wick::formats::write_pprof(std::move(builder).finish(), std::cout);
}
