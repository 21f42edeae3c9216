// What an address is called.
#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstdlib>
#include <latch>
#include <thread>

#include "naming.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick::test;
using wick::model::Owner;
using wick::symbols::Module;

namespace {

const std::string sources = WICK_SOURCE_DIR "/tests/symbols/fixture/";

// Runs `check` on each variant, as each compiler built it.
template <class Check>
void for_each_build(std::initializer_list<const char*> variants, Check check) {
    for (const std::string compiler : {"gcc", "clang"}) {
        for (const char* variant : variants) {
            const Path file = fixture(compiler + "-" + variant);
            if (!exists(file)) SKIP_ALOUD(compiler + " is not installed");
            CAPTURE(file);
            Module module(source_of(file));
            check(file, module);
        }
    }
}

constexpr auto full_debug_data = {"dwarf5", "dwarf4", "unoptimized", "lto", "split"};

// The `file:line` of each frame at each address, outermost first.
std::vector<std::vector<std::string>> ask_addr2line(const Path& file, const Addresses& addresses) {
    std::vector<std::vector<std::string>> answers;
    const auto lines = output_of(fmt::format("addr2line -afie '{}' {:x}", file.string(), fmt::join(addresses, " ")));
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (lines[at].starts_with("0x")) {
            answers.emplace_back();
            continue;
        }
        // Nothing here is recursive: a function within itself is a part that GCC split off and inlined again.
        const bool is_rejoined = !answers.back().empty() && lines[at] == lines[at - 2];
        const std::string& text = lines.at(++at);
        const Path place = text.substr(0, text.find(" (discriminator"));
        if (!is_rejoined) answers.back().insert(answers.back().begin(), place.lexically_normal());
    }
    return answers;
}

}  // namespace

TEST_CASE("several threads give the names that one gives") {
    const auto side_by_side = [](std::size_t count, const wick::symbols::Crew::Job& job) {
        std::latch ready(static_cast<std::ptrdiff_t>(count));
        std::vector<std::jthread> members(count);
        for (std::size_t member = 0; member < count; ++member) {
            members[member] = std::jthread([&, member] { ready.arrive_and_wait(), job(member); });
        }
    };
    for_each_build(full_debug_data, [&](const Path& file, Module& alone) {
        const Addresses addresses = instructions(file);
        const std::vector<Frames> expected = frames_at(alone, addresses);
        Module shared(source_of(file), {2, side_by_side});
        // The second time, each unit has its reader.
        for (int time = 0; time < 2; ++time) CHECK(frames_at(shared, addresses) == expected);
    });
}

TEST_CASE("inlined calls have their own frames, files and lines") {
    for_each_build(full_debug_data, [](const Path& file, Module& module) {
        const Frames frames = frames_at(module, probe(file, "weigh"));
        REQUIRE(frames.size() == 3);
        CHECK(frames[0] == Named{"shop::checkout", "shop::checkout()", sources + "shop.cpp",
                                 line_of("shop.cpp", "call of price"), Owner::user, false});
        CHECK(frames[1].name == "shop::(anonymous namespace)::Scale::price");
        CHECK(frames[1].line == line_of("shop.cpp", "call of weigh"));
        CHECK(frames[2] == Named{"shop::weigh", "shop::weigh()", sources + "probe.hpp",
                                 line_of("probe.hpp", "PROBE(weigh)"), Owner::user, true});
    });
}

TEST_CASE("a call that the linker inlined from another unit has its frame") {
    for_each_build({"lto"}, [](const Path& file, Module& module) {
        const auto places = frames_at(module, addresses_from("nm '" + file.string() + "' | grep probe_ring"));
        const auto inlined = std::ranges::find(places, 2U, &Frames::size);
        REQUIRE(inlined != places.end());
        CHECK(inlined->front().line == line_of("shop.cpp", "call of ring"));
        CHECK(inlined->back().name == "shop::ring");
        CHECK(inlined->back().file == sources + "till.cpp");
    });
}

TEST_CASE("frames agree with addr2line at every instruction") {
    // binutils 2.40 misreads the inlined calls of Clang's DWARF 5.
    for (const char* variant : {"gcc-dwarf5", "gcc-dwarf4", "gcc-unoptimized", "gcc-lines", "clang-dwarf4"}) {
        const Path file = fixture(variant);
        if (!exists(file)) SKIP_ALOUD("a compiler is not installed");
        Module module(source_of(file));
        const Addresses addresses = instructions(file);
        const auto ours = frames_at(module, addresses);
        const auto theirs = ask_addr2line(file, addresses);
        REQUIRE(theirs.size() == ours.size());
        std::size_t compared = 0;
        for (std::size_t index = 0; index < ours.size(); ++index) {
            std::vector<std::string> places;
            for (const Named& frame : ours[index]) places.push_back(fmt::format("{}:{}", frame.file, frame.line));
            // Start-up code has no lines, and compilers give some instructions none in their function's file.
            if (std::ranges::count(ours[index], 0U, &Named::line) > 0) continue;
            CAPTURE(variant, addresses[index]);
            CHECK(places == theirs[index]);
            ++compared;
        }
        CAPTURE(variant);
        CHECK(compared > ours.size() * 2 / 3);
    }
}

TEST_CASE("names keep their operators, and lose templates and inline namespaces") {
    for_each_build(full_debug_data, [](const Path& file, Module& module) {
        CHECK(names_at(module, probe(file, "edition")) == "shop::label");
        CHECK(names_at(module, probe(file, "arrow")) == "shop::Basket::operator->");
        CHECK(names_at(module, probe(file, "shift")) == "shop::Basket::operator<<");
        CHECK(names_at(module, probe(file, "conversion")) == "shop::Basket::operator bool");
        CHECK(frames_at(module, probe(file, "shift"))[0].full_name == "shop::Basket<long>::operator<<(long const&)");
    });
}

TEST_CASE("a lambda is named for its function and line") {
    for_each_build(full_debug_data, [](const Path& file, Module& module) {
        CHECK(names_at(module, probe(file, "lambda")) ==
              fmt::format("shop::restock::lambda:{}", line_of("shop.cpp", "the lambda apart")));
        CHECK(names_at(module, probe(file, "inlined_lambda")) ==
              fmt::format("shop::restock;shop::restock::lambda:{}", line_of("shop.cpp", "the inlined lambda")));
    });
}

TEST_CASE("line tables alone give qualified functions and their inlined calls") {
    for_each_build({"lines"}, [](const Path& file, Module& module) {
        const Frames frames = frames_at(module, probe(file, "weigh"));
        REQUIRE(frames.size() == 3);
        CHECK(frames[0].name == "shop::checkout");
        CHECK(frames[2].name.ends_with("weigh"));
        CHECK(frames[2].file == sources + "probe.hpp");
        CHECK(frames[2].line == line_of("probe.hpp", "PROBE(weigh)"));
        CHECK(names_at(module, probe(file, "lambda")).starts_with("shop::restock::lambda"));
    });
}

TEST_CASE("clones and aliases go by their function's public name, with debug data and without") {
    REQUIRE(!output_of("nm '" + fixture("gcc-dwarf5").string() + "' | grep 'refund.*constprop.*cold'").empty());
    for_each_build({"dwarf5", "lto"}, [](const Path& file, Module& with_dwarf) {
        const Scratch folder;
        REQUIRE(shell(folder, "objcopy --strip-debug '" + file.string() + "' bare.so").status == 0);
        Module without(source_of(folder / "bare.so"));
        for (Module* module : {&with_dwarf, &without}) {
            CHECK(names_at(*module, probe(file, "cold")) == "shop::refund");
            CHECK(names_at(*module, probe(file, "clone")) == "shop::refund");
            CHECK(names_at(*module, probe(file, "alias")) == "till_count");
        }
        CHECK(names_at(without, probe(file, "lambda")) == "shop::restock::lambda#2");
    });
}

TEST_CASE("stubs are named as objdump names them") {
    for_each_build({"dwarf5", "lines", "unoptimized"}, [](const Path& file, Module& module) {
        const auto stubs = output_of("objdump -d '" + file.string() + "' | grep -E '^[0-9a-f]+ <_*[a-z][a-z_]*@plt>:'");
        CHECK(stubs.size() >= 5);
        for (const std::string& stub : stubs) {
            const std::uint64_t address = std::stoull(stub, nullptr, 16);
            CAPTURE(stub);
            CHECK(stub.ends_with("<" + names_at(module, address) + ">:"));
            CHECK(names_at(module, address + 5) == names_at(module, address));
        }
    });
}

TEST_CASE("the standard library is told from the user's code that it is inlined into") {
    for_each_build({"dwarf5", "lines"}, [](const Path& file, Module& module) {
        int inlined = 0;
        for (const Frames& frames : frames_at(module, instructions(file))) {
            for (const Named& frame : frames) {
                CAPTURE(frame.name, frame.file);
                if (frame.name.starts_with("shop::")) CHECK(frame.owner == Owner::user);
                if (frame.name.starts_with("std::")) CHECK(frame.owner == Owner::library);
                inlined += frames[0].owner == Owner::user && frame.owner == Owner::library ? 1 : 0;
            }
        }
        CHECK(inlined > 0);
    });
}

TEST_CASE("the C library's functions go by the names that programs call") {
    void* libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    REQUIRE(libc != nullptr);
    Dl_info info{};
    REQUIRE(dladdr(dlsym(libc, "puts"), &info) != 0);
    auto source = source_of(info.dli_fname);
    SECTION("with its debug file, if one is installed") {}
    SECTION("without") { source.debug_folder = "/nonexistent"; }
    Module module(source);
    for (const char* name : {"malloc", "free", "puts", "write", "pthread_mutex_lock", "nanosleep"}) {
        const Named frame =
            frames_at(module, static_cast<char*>(dlsym(libc, name)) - static_cast<char*>(info.dli_fbase))[0];
        CHECK(frame.name == name);
        CHECK(frame.owner == Owner::system);
    }
}

TEST_CASE("the vDSO is named from memory") {
    void* vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (vdso == nullptr) SKIP_ALOUD("this kernel maps no vDSO");
    Module module({.path = "[vdso]"});
    const auto address = reinterpret_cast<std::uintptr_t>(dlsym(vdso, "__vdso_clock_gettime"));
    CHECK(frames_at(module, address - getauxval(AT_SYSINFO_EHDR)) ==
          Frames{{.name = "clock_gettime", .owner = Owner::system}});
    CHECK(names_at(module, 0) == "[vdso]");
}
