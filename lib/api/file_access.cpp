#include "api/file_access.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <optional>
#include <ostream>
#include <string>

#include <wick/error.hpp>

#include "formats/scan.hpp"
#include "os/files.hpp"
#include "os/own_thread.hpp"

namespace wick::api {
namespace {

namespace fs = std::filesystem;

// The descriptor that `path` leads to. Opening the path anew would fail for a socket, and start a file over.
std::optional<int> descriptor_of(fs::path path) {
    constexpr int most_links = 40;
    std::error_code error;
    const fs::path descriptors = fs::canonical("/proc/self/fd", error);
    for (int links = 0; links < most_links && !error; ++links) {
        if (fs::canonical(path.parent_path(), error) == descriptors) {
            return formats::to_number<int>(path.filename().native());
        }
        path = path.parent_path() / fs::read_symlink(path, error);
    }
    return std::nullopt;
}

class OpenFile {
public:
    OpenFile(const fs::path& path, int flags) : descriptor_(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY)) {
        if (descriptor_ < 0) throw Error(std::strerror(errno));
    }
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() { close(descriptor_); }

    [[nodiscard]] int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

// Gives `use` the host's own descriptor if the path names one that is within reach, and otherwise opens the path.
void with_descriptor(const fs::path& path, int flags, const std::function<void(int)>& use) {
    const std::optional<int> descriptor = descriptor_of(path);
    if (descriptor && os::run_aside_with_host_descriptors([&] { use(*descriptor); })) return;
    os::run_aside([&] { use(OpenFile(path, flags).descriptor()); });
}

// Repeats a read or write that was interrupted, or that found the host's descriptor non-blocking.
template <class Transfer>
std::size_t patiently(int descriptor, short event, const Transfer& transfer) {
    for (;;) {
        if (const ssize_t size = transfer(); size >= 0) return static_cast<std::size_t>(size);
        if (errno != EAGAIN && errno != EINTR) throw Error(std::strerror(errno));
        pollfd wanted{descriptor, event, 0};
        poll(&wanted, 1, -1);
    }
}

// Leaves the descriptor open. It has no buffer, as the writers hand over large pieces.
class DescriptorBuffer : public std::streambuf {
public:
    explicit DescriptorBuffer(int descriptor) : descriptor_(descriptor) {}

private:
    std::streamsize xsputn(const char* bytes, std::streamsize size) override {
        for (std::string_view rest(bytes, size); !rest.empty();) {
            const auto transfer = [&] { return ::write(descriptor_, rest.data(), rest.size()); };
            rest.remove_prefix(patiently(descriptor_, POLLOUT, transfer));
        }
        return size;
    }
    int_type overflow(int_type next) override {
        const char byte = traits_type::to_char_type(next);
        if (next != traits_type::eof()) xsputn(&byte, 1);
        return traits_type::not_eof(next);
    }

    int descriptor_;
};

void write_to_descriptor(const fs::path& path, const std::function<void(std::ostream&)>& write) try {
    with_descriptor(path, O_WRONLY | O_APPEND, [&](int descriptor) {
        const int flags = fcntl(descriptor, F_GETFL);
        if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) throw Error("the descriptor is not open for writing");
        DescriptorBuffer buffer(descriptor);
        std::ostream out(&buffer);
        out.exceptions(std::ios::badbit);
        write(out);
    });
} catch (const Error& error) {
    throw Error("cannot write " + path.string() + ": " + error.what());
}

}  // namespace

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    if (descriptor_of(path)) return write_to_descriptor(path, write);
    os::run_aside([&] { os::replace_file(path, write); });
}

void check_file(const fs::path& path) {
    if (descriptor_of(path)) return write_to_descriptor(path, [](std::ostream&) {});
    os::run_aside([&] { os::check_writable(path); });
}

void read_file(const fs::path& path, const std::function<void(const formats::Source&)>& read) {
    with_descriptor(path, O_RDONLY, [&](int descriptor) {
        read([descriptor](std::span<char> room) {
            return patiently(descriptor, POLLIN, [&] { return ::read(descriptor, room.data(), room.size()); });
        });
    });
}

}  // namespace wick::api
