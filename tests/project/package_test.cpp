// wick as its users get it, from outside the checkout.
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick::test;

namespace {

constexpr const char* prologue = "set -e; cp -r '" WICK_SOURCE_DIR "/tests/project/consumer' .\n";

// The installation is moved, and to a name with a space, since it has to work anywhere.
constexpr const char* install = "cmake --install '" WICK_BUILD_DIR
                                "' --prefix \"$PWD/first\"\n"
                                "mv first 'any prefix'; prefix=\"$PWD/any prefix\"\n";

void check_consumers(const Scratch& folder, const std::string& build) {
    const Outcome outcome = shell(folder, prologue + build + "\nbuilt/scope; WICK_OUTPUT=silent.folded built/silent");
    INFO(outcome.out << outcome.err);
    REQUIRE(outcome.status == 0);
    CHECK_HAS(read_file(folder / "scope.svg"), "consumer_work");
    CHECK_HAS(read_file(folder / "silent.folded"), "main;consumer_work");
    CHECK_HAS(shell(folder, "WICK_SERVE=0 built/served").err, "serving http://127.0.0.1:");
    CHECK(shell(folder, "built/timed --wick_out=%n.folded").status == 0);
    CHECK_HAS(read_file(folder / "BM_work.folded"), "BM_work;consumer_work");
}

}  // namespace

TEST_CASE("find_package gives a working wick") {
    check_consumers(Scratch(), install + std::string(R"(cmake -S consumer -B built -DCMAKE_PREFIX_PATH="$prefix"
        cmake --build built)"));
}

TEST_CASE("the component benchmark says when Google Benchmark is missing") {
    const Outcome outcome = shell(Scratch(), prologue + std::string(install) + R"(
        cmake -S consumer -B built -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON)");
    CHECK(outcome.status == 1);
    CHECK_HAS(outcome.err, "needs Google Benchmark");
}

TEST_CASE("pkg-config gives a working wick") {
    check_consumers(Scratch(), install + std::string(R"(mv "$prefix" plain; mkdir built
        export PKG_CONFIG_PATH=$(dirname $(find "$PWD/plain" -name wick.pc))
        flags=$(pkg-config --cflags --libs wick)
        c++ -Wl,--as-needed consumer/silent.cpp $(pkg-config --libs wick-remote) -o built/served
        c++ -std=c++20 consumer/timed.cpp $(find plain -path '*/integrations/*.cpp') $flags -lbenchmark -o built/timed \
            -Wl,--wrap=_ZN9benchmark5State{16StartKeepRunning,17FinishKeepRunning,11PauseTiming,12ResumeTiming}Ev
        for name in scope silent; do c++ -std=c++17 -Wl,--as-needed consumer/$name.cpp $flags -o built/$name; done)"));
}

TEST_CASE("FetchContent gives a working wick, and builds none of its tests") {
    const Scratch folder;
    check_consumers(folder, "mkdir source; cp -r '" WICK_SOURCE_DIR R"('/{CMakeLists.txt,cmake,docs,include,lib} source
        git -C source init -qb main; git -C source add .
        git -C source -c user.name=test -c user.email=test@localhost commit -qm wick
        cmake -S consumer -B built -G Ninja -DWICK_URL="file://$PWD/source" -DCMAKE_CXX_FLAGS_DEBUG=-g1 \
            -DCMAKE_BUILD_TYPE=Debug
        cmake --build built)");
    CHECK(shell(folder, "find built -type f -executable | grep -E '_test$|/sample_'").out.empty());
}

TEST_CASE("the installed command finds its libraries under any prefix") {
    const Scratch folder;
    const Outcome outcome = shell(folder, prologue + std::string(install) + R"(c++ consumer/silent.cpp -o silent
        "$prefix/bin/wick" run -o a.folded -- sh -c './silent; cat /proc/$$/maps' | grep libwick)");
    INFO(outcome.err);
    CHECK(outcome.status == 0);
    CHECK_HAS(outcome.out, "any prefix");
    CHECK_HAS(read_file(folder / "a.folded"), "main;consumer_work");
}

TEST_CASE("one configure error lists every missing dependency, with the commands that install them") {
    const Outcome outcome = shell(Scratch(), "cmake -S '" WICK_SOURCE_DIR R"(' -B built \
        -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,nlohmann_json}=ON --log-level=ERROR)");
    CHECK(outcome.status == 1);
    CHECK(outcome.err.find("CMake Error") == outcome.err.rfind("CMake Error"));
    CHECK_HAS(outcome.err, "fmt, nlohmann/json\n");
    CHECK_HAS(outcome.err, "apt install libfmt-dev nlohmann-json3-dev\n");
    CHECK_HAS(outcome.err, "dnf install fmt-devel json-devel\n");
    CHECK_HAS(outcome.err, "pacman -S fmt nlohmann-json\n");
}

TEST_CASE("an optional part is left out by its option or for lack of its dependency") {
    const Scratch directory;
    // This version of libcurl is too old.
    write_file(directory / "libcurl.pc", "Name: libcurl\nDescription: An old version\nVersion: 7.0\n");
    const auto list_targets = [&](const std::string& environment, const std::string& options) {
        return shell(directory, "set -e; rm -rf built; " + environment + " cmake -S '" WICK_SOURCE_DIR "' -B built " +
                                    options + " -G Ninja >&2; ninja -C built -t targets all | grep -o '^wick[a-z_]*:'");
    };
    const Outcome switched_off = list_targets("", "-DWICK_REMOTE=OFF -DWICK_BENCHMARK=OFF");
    CHECK_HAS(switched_off.out, "wick_cli:");
    CHECK(switched_off.out.find("wick_remote:") == std::string::npos);
    CHECK(switched_off.out.find("wick_benchmark:") == std::string::npos);

    const Outcome automatic = list_targets("PKG_CONFIG_PATH=$PWD", "");
    CHECK_HAS(automatic.out, "wick_benchmark:");
    CHECK(automatic.out.find("wick_remote:") == std::string::npos);
    CHECK_HAS(automatic.err, "wick::remote is left out");

    CHECK_HAS(list_targets("PKG_CONFIG_PATH=$PWD", "-DWICK_REMOTE=ON").err, "apt install libcurl4-openssl-dev\n");
}

TEST_CASE("a program runs without libunwind, and its profile fails with the loader's message") {
    const Outcome outcome = shell(Scratch(), R"(touch )" WICK_LIBUNWIND_SONAME R"(
        LD_LIBRARY_PATH=$PWD WICK_OUTPUT=out.folded wick_consumer_silent)");
    CHECK(outcome.status == 0);
    CHECK_HAS(outcome.err, "libunwind could not be loaded");
    CHECK_HAS(outcome.err, WICK_LIBUNWIND_SONAME ": file too short");
}
