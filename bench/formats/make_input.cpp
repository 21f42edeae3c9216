// usage: bench_make_input perf MEGABYTES | folded STACKS
// Prints the profile of an imagined program: 20,000 functions that each call a few others, some far more than the rest.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace {

constexpr std::size_t functions = 20'000;

// A function, and the place in it: which call it is in, or which instruction if it is the innermost.
struct Place {
    std::size_t function, offset;
};

class Program {
public:
    Program() {
        constexpr std::array words{"parse", "Node", "visit", "Table", "find", "buffer", "Request", "encode", "next"};
        for (std::size_t i = 0; i < functions; ++i) {
            std::string name = fmt::format("{}{}", words[below(words.size())], i);
            while (below(3) != 0) name.insert(0, std::string(words[below(words.size())]) + "::");
            if (below(8) == 0) name += "<std::vector<int, std::allocator<int> > >";
            names_.push_back(name);
            for (std::size_t& callee : callees_.emplace_back()) callee = below(functions);
        }
    }

    std::size_t below(std::size_t limit) { return random_() % limit; }
    [[nodiscard]] const std::string& name(std::size_t function) const { return names_[function]; }

    // Root first. Outer functions seldom vary.
    std::vector<Place> stack() {
        std::vector<Place> places{{0, 0}};
        for (std::size_t depth = 8 + below(12) + below(12); places.size() < depth;) {
            std::size_t call = 0;
            while (call < 5 && below(100) < std::min<std::size_t>(2 * places.size(), 25)) ++call;
            places.back().offset = 0x20 * call + 9;
            places.push_back({callees_[places.back().function][call], 4 * below(24)});
        }
        return places;
    }

private:
    std::mt19937_64 random_{1};
    std::vector<std::string> names_;
    std::vector<std::array<std::size_t, 6>> callees_;
};

void print_perf(Program& program, std::size_t size) {
    constexpr std::array modules{"/opt/server/bin/server", "/usr/lib/x86_64-linux-gnu/libstore.so.2",
                                 "/opt/server/lib/libnet.so"};
    for (std::size_t printed = 0, sample = 0; printed < size; ++sample) {
        std::string record = fmt::format("server {:5} {:12.6f}: {:10} cycles:ppp: \n", 4100 + program.below(8),
                                         812 + static_cast<double>(sample) / 4000, 700'000 + program.below(9000));
        const std::vector<Place> stack = program.stack();
        for (std::size_t i = stack.size(); i-- > 0;) {
            const auto [function, offset] = stack[i];
            record += fmt::format("\t{:16x} {}+{:#x} ({})\n", 0x400000 + 0x100 * function + offset,
                                  program.name(function), offset, modules[function % modules.size()]);
        }
        fmt::print("{}\n", record);
        printed += record.size() + 1;
    }
}

void print_folded(Program& program, std::size_t count) {
    std::set<std::string> stacks;
    while (stacks.size() < count) {
        std::vector<std::string_view> names;
        for (const Place& place : program.stack()) names.emplace_back(program.name(place.function));
        stacks.insert(fmt::to_string(fmt::join(names, ";")));
    }
    for (const std::string& stack : stacks) fmt::print("{} {}\n", stack, 1 + 1000 / (1 + program.below(1000)));
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    Program program;
    if (std::string_view(argv[1]) == "perf") {
        print_perf(program, std::stoul(argv[2]) * 1'000'000);
    } else {
        print_folded(program, std::stoul(argv[2]));
    }
}
