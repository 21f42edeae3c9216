// Scratch folders, files and shell commands for tests.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace wick::test {

// A new folder that is removed with all that it holds.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);

struct Outcome {
    int status = 0;  // As a shell gives it: 128 plus the number of a fatal signal.
    std::string out;
    std::string err;
};

// Runs a bash command in `folder`, with no input, and with the programs of this build first on the PATH.
Outcome shell(const Scratch& folder, const std::string& command);

}  // namespace wick::test
