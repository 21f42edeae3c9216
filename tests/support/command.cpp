#include "support/command.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace wick::test {

Scratch::Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "wick-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    path_ = pattern;
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& path) {
    std::ifstream in(path, std::ios::binary);
    if (!in) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream content;
    content << in.rdbuf();
    return content.str();
}

void write_file(const std::filesystem::path& path, std::string_view content) {
    if (!(std::ofstream(path, std::ios::binary) << content)) throw std::runtime_error("cannot write " + path.string());
}

Outcome shell(const Scratch& folder, const std::string& command) {
    const Scratch streams;
    // Newer Go compiles `go tool pprof` on first use, which takes a minute. So tests that change HOME share one cache.
    const std::string prologue =
        "[[ ! -w $HOME ]] || export GOCACHE=${GOCACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/go-build}\n"
        "PATH='" WICK_BUILD_DIR "/bin':$PATH\n";
    write_file(streams / "script", prologue + "cd '" + folder.path().string() + "'\n" + command);
    const std::string base = "'" + streams.path().string() + "'/";
    const int status = std::system(("bash " + base + "script </dev/null >" + base + "out 2>" + base + "err").c_str());
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_file(streams / "out"),
            read_file(streams / "err")};
}

}  // namespace wick::test
