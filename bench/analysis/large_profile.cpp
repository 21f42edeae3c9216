// Saves the profile of a made-up large program. Every seed is another run of the same program.
#include <iostream>
#include <random>
#include <string>

#include <wick/recording.hpp>

#include "model/builder.hpp"

using namespace wick::model;

int main(int argc, char** argv) {
    if (argc != 4) {
        std::cerr << "usage: bench_large_profile SAMPLES SEED FILE\n";
        return 2;
    }
    constexpr std::uint32_t function_count = 20'000;
    constexpr double period = 1e6;
    Builder builder({{"cpu", "nanoseconds", period}});
    std::vector<FunctionId> functions;
    for (std::uint32_t i = 0; i < function_count; ++i) {
        const std::string type = "Component" + std::to_string(i / 16);
        functions.push_back(
            builder.function({.name = builder.string("server::" + type + "::handle" + std::to_string(i)),
                              .file = builder.string("src/server/" + type + ".cpp")}));
    }

    // A function calls its first callee most, its second less, and so on.
    std::mt19937 random(static_cast<std::uint32_t>(std::stoul(argv[2])));
    std::geometric_distribution<std::uint32_t> callee(0.8);
    std::uniform_int_distribution depth(8, 40);
    for (auto samples = std::stoul(argv[1]); samples > 0; --samples) {
        StackId stack = empty_stack;
        std::uint32_t function = 0;
        for (int frames = depth(random); frames > 0; --frames) {
            const std::uint32_t call = callee(random);
            stack = builder.stack(stack, builder.frame({functions[function], 10 + call}));
            function = (function * 7919 + call * 104'729 + 1) % function_count;
        }
        builder.add({.stack = stack}, period);
    }
    wick::Recording(std::move(builder).finish()).save(argv[3]);
}
