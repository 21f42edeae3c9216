// Which files names come from, and what happens when they change.
#include <malloc.h>

#include <algorithm>
#include <random>

#include "naming.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick::test;
using wick::symbols::Module;
using wick::symbols::ModuleSource;

namespace {

const std::string inlined_names = "shop::checkout;shop::(anonymous namespace)::Scale::price;shop::weigh";

// A copy of the fixture, as libshop.so in a folder of its own. Another build lies beside it as other.so.
struct Copy {
    explicit Copy(const std::string& variant = "gcc-dwarf5") : original(fixture(variant)) {
        copy_file(original, file);
        copy_file(fixture("gcc-lto"), folder / "other.so");
    }

    void run(const std::string& command) const { output_of("cd '" + folder.path().string() + "'; " + command); }

    void split_off_debug_file() const {
        run("objcopy --only-keep-debug libshop.so shop.debug; objcopy -S --add-gnu-debuglink=shop.debug libshop.so");
    }

    void file_by_build_id(const std::string& name) const {
        run("id=$(readelf -n " + name + " | awk '/Build ID/ { print $3 }'); mkdir -p debug/.build-id/${id:0:2}; mv " +
            name + " debug/.build-id/${id:0:2}/${id:2}.debug");
    }

    [[nodiscard]] ModuleSource source() const {
        ModuleSource described = source_of(file);
        described.debug_folder = folder / "debug";
        return described;
    }

    [[nodiscard]] std::string names(const ModuleSource& described) const {
        Module module(described);
        return names_at(module, weigh);
    }

    void check_all_frames_are_as_before() const {
        Module before({.path = "/nonexistent/libshop.so", .other_paths = {original}});
        Module after(source());
        const Addresses addresses = instructions(original);
        CHECK(names_at(after, weigh) == inlined_names);
        for (const auto address : addresses) {
            const Frames wanted = frames_at(before, address);
            // dwz drops the mark of an inline namespace.
            if (wanted[0].name != "shop::label") REQUIRE(frames_at(after, address) == wanted);
        }
    }

    Scratch folder;
    Path original;
    Path file = folder / "libshop.so";
    std::uint64_t weigh = probe(original, "weigh");
};

std::ptrdiff_t open_descriptors() { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); }

}  // namespace

TEST_CASE("stripped code is unknown, and never takes a neighbour's name") {
    const Copy copy;
    copy.run("strip libshop.so");
    Module module(copy.source());
    CHECK(names_at(module, probe(copy.original, "secret")) == "[libshop.so]");
    CHECK(names_at(module, probe(copy.original, "close")) == "till_close");
    CHECK(names_at(module, copy.weigh) == "shop::checkout");
    CHECK(names_at(module, ~std::uint64_t{0}) == "[libshop.so]");
}

TEST_CASE("a separate debug file gives the same frames") {
    const Copy copy;
    copy.split_off_debug_file();
    SECTION("beside the library") {}
    SECTION("in .debug") { copy.run("mkdir .debug; mv shop.debug .debug"); }
    SECTION("below the system's folder") { copy.run("mkdir -p debug$PWD; mv shop.debug debug$PWD"); }
    SECTION("by build id") { copy.file_by_build_id("shop.debug"); }
    SECTION("beside a link's target") {
        copy.run("mkdir real; mv shop.debug libshop.so real; ln -s real/libshop.so .");
    }
    copy.check_all_frames_are_as_before();
}

TEST_CASE("a debug file of another build is refused") {
    // The second has no build id, and so goes by the checksum.
    const Copy copy(GENERATE("gcc-dwarf5", "gcc-dwarf4"));
    copy.split_off_debug_file();
    CHECK(copy.names(copy.source()) == inlined_names);
    copy.run("objcopy --only-keep-debug other.so shop.debug");
    CHECK(copy.names(copy.source()) == "shop::checkout");
}

TEST_CASE("compressed debug data gives the same frames") {
    const Copy copy;
    copy.run(std::string("objcopy libshop.so --compress-debug-sections=") + GENERATE("zlib", "zlib-gnu"));
    copy.check_all_frames_are_as_before();
}

TEST_CASE("what dwz moved to a shared file is found there") {
    const Copy copy;
    if (shell(copy.folder, "command -v dwz").status != 0) SKIP_ALOUD("dwz is not installed");
    copy.run("cp libshop.so twin.so; dwz -m shared.debug libshop.so twin.so");
    SECTION("by its path") { copy.check_all_frames_are_as_before(); }
    SECTION("by its build id") {
        copy.file_by_build_id("shared.debug");
        copy.check_all_frames_are_as_before();
    }
    SECTION("and symbols remain when it is another build's") {
        copy.run("cp other.so shared.debug");
        CHECK(copy.names(copy.source()) == "shop::checkout");
    }
    SECTION("with no descriptor left open") {
        const auto before = open_descriptors();
        Module module(copy.source());
        Module split(source_of(fixture("gcc-split")));
        CHECK(names_at(module, copy.weigh) == inlined_names);
        CHECK(names_at(split, probe(fixture("gcc-split"), "weigh")) == inlined_names);
        CHECK(open_descriptors() == before);
    }
}

TEST_CASE("a file that is not the one that was loaded gives no names") {
    const Copy copy;
    ModuleSource loaded = copy.source();
    copy.run("mv libshop.so loaded.so; cp other.so libshop.so");
    CHECK(copy.names(loaded) == "[libshop.so]");
    SECTION("but another path to the right one does") {
        loaded.other_paths = {"/nonexistent", copy.folder / "loaded.so"};
    }
    SECTION("but the debug file of the loaded build does") {
        copy.run("objcopy --only-keep-debug loaded.so");
        copy.file_by_build_id("loaded.so");
    }
    CHECK(copy.names(loaded) == inlined_names);
}

TEST_CASE("what is not a library gives no names") {
    const Copy copy;
    const ModuleSource loaded = copy.source();
    copy.run(std::string("rm libshop.so; ") +
             GENERATE("true", "mkfifo libshop.so", "mkdir libshop.so", "touch libshop.so"));
    CHECK(copy.names(loaded) == "[libshop.so]");
}

TEST_CASE("names outlast their file") {
    const Copy copy;
    const std::string change = GENERATE("rm libshop.so", "mv other.so libshop.so", "cp other.so libshop.so");
    CAPTURE(change);
    if (!change.starts_with("cp")) copy.run("truncate -s 20M libshop.so");
    Module module(copy.source());
    copy.run(change);
    CHECK(names_at(module, copy.weigh) == inlined_names);
}

TEST_CASE("a mapped file that changes in place gives neither a signal nor another build's names") {
    const Copy copy;
    copy.split_off_debug_file();
    copy.run("truncate -s 20M libshop.so");
    Module module(copy.source());
    if (GENERATE(false, true)) CHECK(names_at(module, copy.weigh) == inlined_names);

    copy.run("truncate -s 4096 shop.debug");
    CHECK(names_at(module, copy.weigh) == "shop::checkout");
    copy.run(GENERATE("truncate -s 0 libshop.so", "cp other.so libshop.so; truncate -s 20M libshop.so"));
    CHECK(names_at(module, copy.weigh) == "[libshop.so]");
}

TEST_CASE("a damaged file gives a frame for every address") {
    const Copy copy(GENERATE("gcc-dwarf5", "gcc-dwarf4", "gcc-lto"));
    const std::string whole = read_file(copy.file);
    const Addresses addresses = instructions(copy.original);
    std::mt19937 random(1);
    for (int round = 0; round < 100; ++round) {
        std::string bytes = whole;
        // The section headers are at the end.
        const std::size_t reach = round % 3 == 0 ? 2500 : bytes.size();
        for (int hit = 0; hit < round; ++hit) bytes[bytes.size() - 1 - random() % reach] = static_cast<char>(random());
        if (round % 10 == 0) bytes.resize(random() % bytes.size());
        write_file(copy.file, bytes);
        Module module(copy.source());
        wick::model::Builder builder({wick::model::Metric{"cpu", "nanoseconds"}});
        const auto places = module.name(addresses, builder);
        CHECK(places.size() == addresses.size());
        CHECK(std::ranges::none_of(places, [](const auto& place) { return place.frames.empty(); }));
    }
}

TEST_CASE("naming again gives the same frames in no more memory") {
    Module module(source_of(fixture("gcc-dwarf5")));
    const Addresses addresses = instructions(fixture("gcc-dwarf5"));
    const auto first = frames_at(module, addresses);
    const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
    const auto memory_after = [&](int calls) {
        bool same = true;
        for (int call = 0; call < calls; ++call) same &= frames_at(module, addresses) == first;
        const std::size_t used = heap();
        CHECK(same);
        return used;
    };
    const std::size_t settled = memory_after(20);
    if (settled == 0) SKIP_ALOUD("this allocator does not report its use");
    // A byte for each address in each call would be more. The allowance is for malloc's caches.
    CHECK(memory_after(300) < settled + 300 * addresses.size());
}
