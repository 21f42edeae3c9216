// Rules about the source itself.
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "support/catch.hpp"
#include "support/command.hpp"

using namespace wick::test;
namespace fs = std::filesystem;

namespace {

const fs::path source = WICK_SOURCE_DIR;

std::vector<std::string> lines_of(const fs::path& path) {
    std::istringstream text(read_file(path));
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
}

void check_compiles(const Scratch& folder, const std::string& options) {
    const Outcome outcome = shell(folder, "printf '%s\\0' *.cpp | xargs -0 -n 1 -P 2 '" COMPILER "' " + options +
                                              " -Wall -Wextra -Werror -fsyntax-only -I'" WICK_SOURCE_DIR "/include'");
    INFO(outcome.err);
    CHECK(outcome.status == 0);
}

}  // namespace

TEST_CASE("includes run one way") {
    const std::map<std::string, std::set<std::string>> may_use{
        {"model", {}},
        {"os", {}},
        {"capture", {}},
        {"sampler", {"capture", "os"}},
        {"symbols", {"model"}},
        {"formats", {"model"}},
        {"render", {"model"}},
        {"api", {"model", "os", "formats", "render"}},
        {"scope", {"model", "os", "capture", "sampler", "symbols", "api"}},
        {"preload", {"sampler"}},
        {"cli", {}},
        {"remote", {}},
        {"integrations", {}}};
    for (const fs::path& file : fs::recursive_directory_iterator(source / "lib")) {
        if (file.extension() != ".cpp" && file.extension() != ".hpp") continue;
        const std::string part = *file.lexically_relative(source / "lib").begin();
        for (const std::string& line : lines_of(file)) {
            constexpr std::string_view start = "#include \"";
            if (!line.starts_with(start) || line.find('/') == std::string::npos) continue;
            const std::string used = line.substr(start.size(), line.find('/') - start.size());
            CAPTURE(file, line);
            CHECK((used == part || may_use.at(part).contains(used)));
        }
    }
}

TEST_CASE("each public header compiles alone as C++17") {
    const Scratch folder;
    for (const fs::path& header : fs::directory_iterator(source / "include/wick")) {
        // That one goes after Catch2's own header, and is compiled so by its tests.
        if (header.stem() == "catch2") continue;
        write_file(folder / (header.stem().string() + ".cpp"), "#include <wick/" + header.filename().string() + ">\n");
    }
    check_compiles(folder, "-std=c++17 -Wpedantic");
}

TEST_CASE("the code in the docs compiles") {
    const Scratch folder;
    std::vector<fs::path> pages{source / "README.md"};
    for (const fs::path& page : fs::directory_iterator(source / "docs")) {
        if (page.extension() == ".md") pages.push_back(page);
    }
    for (const fs::path& page : pages) {
        std::string code;
        int number = 0;
        for (const std::string& line : lines_of(page)) {
            ++number;
            if (line == "```" && !code.empty()) {
                write_file(folder / (page.stem().string() + std::to_string(number) + ".cpp"), std::exchange(code, {}));
            }
            if (!code.empty()) code += line + '\n';
            if (line == "```cpp") code = "#line " + std::to_string(number + 1) + " \"" + page.string() + "\"\n";
        }
    }
    check_compiles(folder, "-std=c++20");
}

// wick samples from its load, and saves after the program's destructors. Its own globals must be usable at both times.
TEST_CASE("the library has no global that is constructed or destroyed at run time") {
    const Outcome outcome = shell(Scratch(), "set -e; nm -C '" WICK_BUILD_DIR R"(/lib/libwick.so' >symbols
        grep -q ' t wick::capture::handle_signal' symbols
        ! grep -E '_GLOBAL__sub_I|__cxa_thread_atexit@' symbols)");
    INFO(outcome.out << outcome.err);
    CHECK(outcome.status == 0);
}
