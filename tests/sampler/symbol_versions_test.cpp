// The hooks must call the same version of a glibc function as the program would.
#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <map>
#include <set>
#include <sstream>
#include <string>

#include "sampler/next.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick;
using namespace wick::test;

namespace {

// The addresses of each function that `library` exports, in all its versions.
std::map<std::string, std::set<std::string>> read_exports(const std::string& library) {
    const Outcome outcome = shell(Scratch(), "nm -D --defined-only '" + library + "'");
    REQUIRE(outcome.status == 0);
    std::map<std::string, std::set<std::string>> exports;
    std::istringstream lines(outcome.out);
    for (std::string address, type, name; lines >> address >> type >> name;) {
        exports[name.substr(0, name.find('@'))].insert(address);
    }
    return exports;
}

}  // namespace

TEST_CASE("a hook binds the requested symbol version, whichever dlsym prefers") {
    void* libc = dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);
    REQUIRE(dlvsym(libc, "posix_spawn", "GLIBC_2.2.5") != dlvsym(libc, "posix_spawn", "GLIBC_2.15"));
    for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.15"}) {
        sampler::Next<void()> function("posix_spawn", version);
        CHECK(reinterpret_cast<void*>(function.get()) == dlvsym(libc, "posix_spawn", version));
    }
}

TEST_CASE("of the hooked functions, only posix_spawn and posix_spawnp have versions that differ") {
    Dl_info libc{};
    REQUIRE(dladdr(dlsym(RTLD_NEXT, "execve"), &libc) != 0);
    auto libc_exports = read_exports(libc.dli_fname);
    std::set<std::string> versioned_hooks;
    for (const auto& [name, addresses] : read_exports(WICK_BUILD_DIR "/lib/wick/libwick-preload.so")) {
        if (libc_exports[name].size() > 1) versioned_hooks.insert(name);
    }
    CHECK(versioned_hooks == std::set<std::string>{"posix_spawn", "posix_spawnp"});
}

TEST_CASE("under wick run, posix_spawn does not pass a file of unknown format to the shell") {
    const Outcome outcome = shell(Scratch(), R"(echo true > script; chmod +x script
        wick run -o out.folded -- /usr/bin/python3 -c 'import os; os.posix_spawn("./script", ["script"], {})')");
    CHECK_HAS(outcome.err, "Exec format error");
}
