// A file's bytes in memory, which need no descriptor and outlive the file's name.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace wick::symbols {

// Private and writable, since libelf edits section headers in place.
class Mapping {
public:
    // Empty unless `path` is a regular file that can be read. A file of at most `copy_limit` bytes is copied, so that
    // it also survives being written over.
    static Mapping of_file(const std::string& path, std::size_t copy_limit = 0);
    static Mapping copy_of(std::string_view bytes);

    Mapping() = default;
    Mapping(Mapping&& other) noexcept;
    Mapping& operator=(Mapping&& other) noexcept;
    ~Mapping();

    [[nodiscard]] std::span<char> bytes() const { return bytes_; }
    [[nodiscard]] std::string_view text() const { return {bytes_.data(), bytes_.size()}; }

    // Takes a part that was only read out of the process's resident memory. It comes back from the file when needed.
    void page_out(std::size_t offset, std::size_t size) const;

private:
    Mapping(int descriptor, std::size_t size);

    std::span<char> bytes_;
    bool is_copy_ = true;
};

// Notices that a mapped file was cut short or written over, after which reading it could raise SIGBUS.
class Seal {
public:
    explicit Seal(std::string_view mapped);
    [[nodiscard]] bool intact() const;

private:
    std::string_view mapped_;
    std::string head_;
};

}  // namespace wick::symbols
