// Names the hexadecimal addresses on standard input, as `addr2line -aCfi -e FILE` does.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "symbols/module.hpp"

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: bench_names FILE <ADDRESSES\n";
        return 2;
    }
    std::vector<std::uint64_t> addresses;
    for (std::uint64_t address = 0; std::cin >> std::hex >> address;) addresses.push_back(address);
    std::ranges::sort(addresses);

    wick::model::Builder builder({wick::model::Metric{"cpu", "nanoseconds"}});
    wick::symbols::Module module({.path = std::filesystem::absolute(argv[1])});
    const auto places = module.name(addresses, builder);

    const wick::model::Data& data = builder.data();
    for (std::size_t index = 0; index < places.size(); ++index) {
        fmt::print("{:#x}\n", addresses[index]);
        const auto& frames = places[index].frames;
        std::for_each(frames.rbegin(), frames.rend(), [&](wick::model::FrameId frame) {
            fmt::print("{}\n{}:{}\n", data.name_of(frame), data.strings[data.function_of(frame).file],
                       data.frames[frame].line);
        });
    }
}
