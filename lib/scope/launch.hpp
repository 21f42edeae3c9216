// Finds a program, makes sure that wick can be loaded into it, and starts it.
#pragma once

#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

namespace wick::scope {

// As a shell would find it. Throws `StartError` if there is none, and `Error` if it cannot be profiled.
std::filesystem::path find_program(const std::string& name);

// The library to preload, by a path that LD_PRELOAD can hold.
class PreloadPath {
public:
    PreloadPath();
    PreloadPath(const PreloadPath&) = delete;
    PreloadPath& operator=(const PreloadPath&) = delete;
    ~PreloadPath();

    [[nodiscard]] const std::string& get() const { return path_; }

private:
    std::string path_;
    std::filesystem::path link_folder_;
};

// What the program is to inherit, as this process had it before it made ready to wait.
struct InheritedSignals {
    sigset_t mask;
    struct sigaction on_child;
};

// Throws `StartError`.
pid_t launch(const std::filesystem::path& program, const std::vector<std::string>& command, const std::string& preload,
             const std::string& invitation, const InheritedSignals& signals);

}  // namespace wick::scope
