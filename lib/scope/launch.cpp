#include "scope/launch.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <cstring>
#include <sstream>

#include <wick/program.hpp>

#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "os/own_thread.hpp"
#include "sampler/run_environment.hpp"

namespace wick::scope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_start(const std::string& name, int error) {
    throw StartError("cannot run " + name + ": " + std::strerror(error), error == ENOENT ? 127 : 126);
}

fs::path search_path(const std::string& name) {
    if (name.find('/') != std::string::npos) return name;
    const char* folders = std::getenv("PATH");
    std::istringstream list(folders != nullptr ? folders : "/bin:/usr/bin");
    std::error_code ignored;
    for (std::string folder; std::getline(list, folder, ':');) {
        fs::path path = fs::path(folder.empty() ? "." : folder) / name;
        if (fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0) return path;
    }
    const std::string hint = fs::is_regular_file(name, ignored) ? "; did you mean ./" + name + "?" : "";
    throw StartError("cannot run " + name + ": it is not on the PATH" + hint, 127);
}

// Why the loader would not preload a library into it, or nothing.
std::string obstacle_in(const fs::path& path) {
    struct stat file{};
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
    const os::Descriptor opened(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(opened.get(), ELF_C_READ, nullptr), elf_end);
    GElf_Ehdr header;
    const bool is_elf = gelf_getehdr(elf.get(), &header) != nullptr;
    // The kernel ignores these marks on a script.
    if (opened && !is_elf) return {};

    const bool sets_user = (file.st_mode & S_ISUID) != 0 && file.st_uid != getuid();
    const bool sets_group = (file.st_mode & S_ISGID) != 0 && file.st_gid != getgid();
    const bool has_capabilities = getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
    if (sets_user || sets_group || has_capabilities) {
        const std::string mark = sets_user ? "is setuid" : sets_group ? "is setgid" : "has file capabilities";
        return "it " + mark + ", so the loader ignores LD_PRELOAD. Profile a copy without that";
    }
    if (!is_elf) return {};
    if (header.e_machine != EM_X86_64 || gelf_getclass(elf.get()) != ELFCLASS64) return "it is not an x86-64 program";
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf.get(), index, &segment) != nullptr; ++index) {
        if (segment.p_type == PT_INTERP) return {};
    }
    const bool is_loader = fs::canonical(path).filename().string().starts_with("ld-");
    return is_loader ? "" : "it is statically linked, so no library can be loaded into it. Link it dynamically";
}

}  // namespace

fs::path find_program(const std::string& name) {
    fs::path path = search_path(name);
    std::string obstacle;
    os::run_aside([&] { obstacle = obstacle_in(path); });
    if (!obstacle.empty()) throw Error("cannot profile " + name + ": " + obstacle);
    return path;
}

PreloadPath::PreloadPath() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&find_program), &self);
    const fs::path library = fs::weakly_canonical(self.dli_fname).parent_path() / "wick/libwick-preload.so";
    if (!fs::exists(library)) throw Error("wick's installation lacks " + library.string());
    path_ = library;
    // The loader splits LD_PRELOAD at these, and nothing escapes them.
    if (path_.find_first_of(" :") == std::string::npos) return;
    link_folder_ = os::make_temporary_folder();
    path_ = link_folder_ / library.filename();
    fs::create_symlink(library, path_);
}

PreloadPath::~PreloadPath() {
    if (link_folder_.empty()) return;
    unlink(path_.c_str());
    rmdir(link_folder_.c_str());
}

pid_t launch(const fs::path& program, const std::vector<std::string>& command, const std::string& preload,
             const std::string& invitation, const InheritedSignals& signals) {
    std::vector<char*> arguments, environment;
    arguments.reserve(command.size() + 1);
    for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
    arguments.push_back(nullptr);
    const std::string outer_run = std::string(sampler::invitation_variable) + "=";
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        if (!std::string_view(*entry).starts_with(outer_run)) environment.push_back(*entry);
    }
    environment.push_back(nullptr);

    return sampler::RunVariables{preload.c_str(), invitation}.with(environment.data(), [&](char** changed) {
        volatile int error = 0;
        const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions): posix_spawn cannot set the death signal.
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            sigaction(SIGCHLD, &signals.on_child, nullptr);
            sigprocmask(SIG_SETMASK, &signals.mask, nullptr);
            // Like a shell, this runs a script that has no first line for it.
            execvpe(program.c_str(), arguments.data(), changed);
            error = errno;
            _exit(127);
        }
        if (child < 0) fail_to_start(command.front(), errno);
        if (error == 0) return child;
        waitpid(child, nullptr, 0);
        fail_to_start(command.front(), error);
    });
}

}  // namespace wick::scope
