#include "os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <ext/stdio_filebuf.h>
#include <ostream>
#include <string>

#include <wick/error.hpp>

namespace wick::os {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, int error) {
    throw Error("cannot write " + path.string() + ": " + std::strerror(error));
}

// The file that a save writes: a temporary one beside the target, or the target if it cannot be replaced.
class Destination {
public:
    explicit Destination(const fs::path& path) : path_(path), target_(path) {
        exists_ = stat(path.c_str(), &existing_) == 0;
        if (!exists_ && errno != ENOENT) fail(path, errno);
        if (exists_ && S_ISDIR(existing_.st_mode)) fail(path, EISDIR);
        if (exists_ && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) fail(path, errno);
        for (std::error_code error; !in_place() && fs::is_symlink(target_, error);) {
            target_ = target_.parent_path() / fs::read_symlink(target_, error);
        }
    }
    Destination(const Destination&) = delete;
    Destination& operator=(const Destination&) = delete;
    ~Destination() {
        if (!temporary_.empty()) unlink(temporary_.c_str());
    }

    [[nodiscard]] bool in_place() const { return exists_ && !S_ISREG(existing_.st_mode); }

    int open_for_writing() {
        if (in_place()) return checked(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
        for (int attempt = 0;; ++attempt) {
            const fs::path name =
                target_.parent_path() / (".wick-" + std::to_string(gettid()) + "-" + std::to_string(attempt));
            const int file = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
            if (file < 0 && errno == EEXIST) continue;
            checked(file);
            temporary_ = name;
            if (exists_) fchmod(file, existing_.st_mode & ACCESSPERMS);
            return file;
        }
    }

    void commit(int file) {
        if (in_place()) return;
        // Some file systems report a full disk only here, and the earlier file must outlive a power cut.
        if (exists_) checked(fdatasync(file));
        checked(rename(temporary_.c_str(), target_.c_str()));
        temporary_.clear();
    }

private:
    int checked(int result) const {  // NOLINT(modernize-use-nodiscard)
        if (result < 0) fail(path_, errno);
        return result;
    }

    fs::path path_, target_, temporary_;
    struct stat existing_{};
    bool exists_ = false;
};

}  // namespace

void replace_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    Destination destination(path);
    __gnu_cxx::stdio_filebuf<char> file(destination.open_for_writing(), std::ios::out, 1 << 16);
    std::ostream out(&file);
    out.exceptions(std::ios::badbit);
    try {
        write(out);
        out.flush();
    } catch (const std::ios::failure&) {
        fail(path, errno);
    }
    destination.commit(file.fd());
}

void check_writable(const fs::path& path) {
    Destination destination(path);
    if (!destination.in_place()) close(destination.open_for_writing());
}

fs::path make_temporary_folder() {
    std::error_code error;
    std::string path = fs::temp_directory_path(error) / "wick-XXXXXX";
    if (error || mkdtemp(path.data()) == nullptr) fail("a temporary folder", error ? error.value() : errno);
    return path;
}

}  // namespace wick::os
