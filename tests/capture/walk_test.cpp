#include "capture/walk.hpp"

#include <sys/mman.h>
#include <unwind.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <set>
#include <sstream>

#include "os/own_thread.hpp"
#include "sampler/capture_setup.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick;
using namespace wick::capture;

namespace {

void prepare() {
    [[maybe_unused]] static const bool prepared = [] {
        sampler::ask_loader();
        sampler::prepare_capture();
        return true;
    }();
}

Place place_of(std::uint64_t address) {
    Memory memory;
    return find_mapping(address, memory).place_of(address);
}

// Walks from here, and has libgcc's unwinder do the same.
struct Both {
    Trace trace;
    std::vector<void*> addresses;

    [[gnu::noinline]] void take() {
        // A sanitizer's qsort compares more than once.
        *this = {};
        ucontext_t context;
        getcontext(&context);
        Memory memory;
        walk(registers_of(context), memory, trace);
        const auto add = [](_Unwind_Context* frame, void* both) {
            if (const _Unwind_Ptr address = _Unwind_GetIP(frame))
                static_cast<Both*>(both)->addresses.push_back(reinterpret_cast<void*>(address));
            return _URC_NO_REASON;
        };
        _Unwind_Backtrace(add, this);
    }

    // Outermost first.
    [[nodiscard]] std::vector<Place> expected(std::size_t depth) const {
        std::vector<Place> places;
        for (auto address = addresses.rbegin(); places.size() < depth; ++address) {
            places.push_back(place_of(reinterpret_cast<std::uint64_t>(*address) - 1));
        }
        return places;
    }

    void check() const {
        REQUIRE(trace.is_whole());
        const std::vector<Place> found(trace.places().rbegin(), trace.places().rend() - 1);
        REQUIRE(addresses.size() == trace.places().size());
        CHECK(found == expected(found.size()));
    }
};

// Frames of several kinds: with alloca, realigned, and inside libc.
[[gnu::noinline]] void descend(std::mt19937& random, int depth, Both& both) {
    if (depth == 0) return both.take();
    const auto next = [&] { descend(random, depth - 1, both); };
    if (random() % 3 == 0) {
        alignas(64) std::array<char, 100> aligned{};
        void* scratch = alloca(random() % 300);
        asm volatile("" : : "r"(scratch), "r"(aligned.data()) : "memory");
        next();
    } else if (random() % 8 == 0 && depth < 40) {
        std::array<char, 2> pair{};
        const auto compare = [](const void*, const void*, void* call) {
            (*static_cast<decltype(&next)>(call))();
            return 0;
        };
        qsort_r(pair.data(), 2, 1, compare, const_cast<void*>(static_cast<const void*>(&next)));
    } else {
        next();
    }
    asm volatile("");
}

}  // namespace

TEST_CASE("a walk finds the frames that libgcc's unwinder finds") {
    prepare();
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        Both both;
        descend(random, round % 20, both);
        both.check();
    }
}

TEST_CASE("a stack of 1,024 frames is whole, and a deeper one keeps both ends") {
    prepare();
    std::mt19937 random(2);
    Both deep;
    descend(random, 512, deep);
    CHECK(deep.trace.places().size() >= 1024);
    CHECK_FALSE(deep.trace.is_cut());
    deep.check();

    Both deeper;
    descend(random, 3001, deeper);
    const std::span places = deeper.trace.places();
    constexpr std::size_t half = Trace::capacity / 2;
    CHECK((deeper.trace.is_cut() && deeper.trace.is_whole() && places.size() == Trace::capacity));
    CHECK(std::vector(places.rbegin(), places.rbegin() + half) == deeper.expected(half));
    const std::vector<Place> all = deeper.expected(deeper.addresses.size());
    CHECK(std::search(all.rbegin(), all.rbegin() + half + 2, places.begin() + 1, places.begin() + half) <=
          all.rbegin() + 2);
}

TEST_CASE("a walk ends without a fault, whatever the registers and the stack hold") {
    prepare();
    const unsigned seed = GENERATE(1U, 2U, 3U);
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    constexpr std::size_t size = 4 * page_size;
    auto* mapping =
        static_cast<char*>(mmap(nullptr, size + 2 * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    const std::span stack(reinterpret_cast<std::uint64_t*>(mapping + page_size), size / 8);
    REQUIRE(mprotect(stack.data(), size, PROT_READ | PROT_WRITE) == 0);

    // Real return addresses make the walk go on, and the signal trampoline lets it jump anywhere.
    Both real;
    std::mt19937 shape(seed);
    descend(shape, 30, real);
    struct sigaction installed{};
    sigaction(SIGUSR1, &installed, nullptr);
    sigaction(SIGUSR1, nullptr, &installed);
    real.addresses.push_back(reinterpret_cast<void*>(installed.sa_restorer));
    Memory plain;
    const std::array modules{find_mapping(reinterpret_cast<std::uint64_t>(installed.sa_restorer), plain),
                             find_mapping(reinterpret_cast<std::uint64_t>(&prepare), plain)};
    const auto any_word = [&]() -> std::uint64_t {
        const Mapping& module = modules[random() % 2];
        const std::uint64_t in_stack = reinterpret_cast<std::uint64_t>(mapping) + random() % (size + 2 * page_size);
        const std::array<std::uint64_t, 8> kinds{
            random(),
            random() % 64,
            in_stack,
            in_stack & ~7ULL,
            in_stack & ~7ULL,
            module.start + random() % (module.end - module.start),
            reinterpret_cast<std::uint64_t>(real.addresses.back()),
            reinterpret_cast<std::uint64_t>(real.addresses[random() % real.addresses.size()])};
        return kinds[random() % kinds.size()];
    };

    const auto copies = std::make_unique<Memory::Copies>();
    std::size_t long_walks = 0;
    for (int round = 0; round < 20'000; ++round) {
        if (round % 100 == 0) std::ranges::generate(stack, any_word);
        Registers registers{};
        for (unsigned number = 0; number < register_count; ++number) {
            if (number == stack_pointer || number == instruction_pointer || random() % 4 != 0)
                registers.set(number, any_word());
        }
        // Most walks should get past their first frame.
        if (round % 4 != 0) {
            registers.set(stack_pointer, reinterpret_cast<std::uint64_t>(&stack[random() % stack.size()]));
            registers.set(instruction_pointer,
                          reinterpret_cast<std::uint64_t>(real.addresses[random() % real.addresses.size()]));
        }
        Memory memory = round % 8 == 0 ? Memory(*copies) : Memory();
        Trace trace;
        // The stack is the thread's own, or a fiber's, or the thread's bounds are unknown.
        const auto stack_start = reinterpret_cast<std::uint64_t>(stack.data());
        const std::array<StackBounds, 3> bounds{{{stack_start, stack_start + size}, {page_size, 2 * page_size}, {}}};
        walk(registers, memory, trace, bounds[round % bounds.size()]);
        long_walks += trace.places().size() > 2;
    }
    CHECK(long_walks > 100);
    munmap(mapping, size + 2 * page_size);
}

TEST_CASE("the handler's code calls nothing but what is known to be safe") {
    const test::Scratch folder;
    const test::Outcome outcome =
        test::shell(folder, "ld -r --whole-archive " CAPTURE_ARCHIVE " -o all.o && nm -uj all.o");
    REQUIRE(outcome.status == 0);
    const std::set<std::string> allowed{"_GLOBAL_OFFSET_TABLE_", "__errno_location", "__stack_chk_fail",
                                        "_dl_find_object"};
    std::istringstream lines(outcome.out);
    for (std::string symbol; lines >> symbol;) {
        CAPTURE(symbol);
        CHECK(allowed.contains(symbol));
    }
    CHECK_HAS(outcome.out, "_dl_find_object");
}
