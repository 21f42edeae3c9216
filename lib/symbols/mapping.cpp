#include "symbols/mapping.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <utility>

namespace wick::symbols {
namespace {

constexpr int no_descriptor = -1;

// The kernel reads the mask before it rejects the request, and reports a bad page instead of raising a signal.
bool ends_readably(std::string_view mapped) {
    constexpr std::uintptr_t mask_size = 8;
    const std::uintptr_t last_word = reinterpret_cast<std::uintptr_t>(&mapped.back()) & ~(mask_size - 1);
    return syscall(SYS_rt_sigprocmask, -1, last_word, nullptr, mask_size) == 0 || errno != EFAULT;
}

}  // namespace

Mapping::Mapping(int descriptor, std::size_t size) : is_copy_(descriptor == no_descriptor) {
    const int flags = MAP_PRIVATE | MAP_NORESERVE | (is_copy_ ? MAP_ANONYMOUS : 0);
    // In a program that called mlockall, a writable mapping would at once be read, copied and pinned as a whole.
    void* start = mmap(nullptr, size, PROT_NONE, flags, descriptor, 0);
    if (start == MAP_FAILED) return;
    munlock(start, size);
    madvise(start, size, MADV_DONTDUMP);
    if (mprotect(start, size, PROT_READ | PROT_WRITE) == 0) {
        bytes_ = {static_cast<char*>(start), size};
    } else {
        munmap(start, size);
    }
}

Mapping Mapping::of_file(const std::string& path, std::size_t copy_limit) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) return {};
    Mapping mapping;
    struct stat status{};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        const auto size = static_cast<std::size_t>(status.st_size);
        const bool copy = size <= copy_limit;
        mapping = Mapping(copy ? no_descriptor : descriptor, size);
        if (copy && read(descriptor, mapping.bytes_.data(), mapping.bytes_.size()) != status.st_size) mapping = {};
    }
    close(descriptor);
    return mapping;
}

Mapping Mapping::copy_of(std::string_view bytes) {
    Mapping mapping(no_descriptor, bytes.size());
    bytes.copy(mapping.bytes_.data(), mapping.bytes_.size());
    return mapping;
}

Mapping::Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})), is_copy_(other.is_copy_) {}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(is_copy_, other.is_copy_);
    return *this;
}

Mapping::~Mapping() {
    if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

void Mapping::page_out(std::size_t offset, std::size_t size) const {
    if (is_copy_ || offset > bytes_.size() || size > bytes_.size() - offset) return;
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t start = (offset + page - 1) / page * page;
    const std::size_t end = (offset + size) / page * page;
    if (start < end) madvise(bytes_.data() + start, end - start, MADV_DONTNEED);
}

// The first KiB holds the build id, and where the segments and section headers lie.
Seal::Seal(std::string_view mapped) : mapped_(mapped), head_(mapped.substr(0, 1024)) {}

bool Seal::intact() const { return mapped_.empty() || (ends_readably(mapped_) && mapped_.starts_with(head_)); }

}  // namespace wick::symbols
