// The bytes of a file as the readers want them: unpacked, with no byte order mark, and UTF-16 turned into UTF-8.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace wick::formats {

// Fills the start of its argument and returns how much of it. 0 is the end.
using Source = std::function<std::size_t(std::span<char>)>;

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

// Throws the `Error` for an input of more than `limit` bytes.
[[noreturn]] void refuse_size(std::uint64_t limit);

// A view that it returns holds until the next call. Each call throws `Error` for input past a limit.
class Input {
public:
    explicit Input(Source source);

    // The start, which stays unread.
    std::string_view head();

    // The next whole lines, each with its newline, which the last line gets if it has none. Empty at the end.
    std::string_view lines();

    // All that is left.
    std::string_view rest();

private:
    struct Free {
        void operator()(char* bytes) const { std::free(bytes); }
    };

    [[nodiscard]] std::string_view unread() const { return {buffer_.get() + begin_, end_ - begin_}; }
    void make_room();
    bool fill();
    void restart(Source source);
    void decode_utf16();

    Source source_;
    // From realloc, which grows a large buffer without copying or clearing it.
    std::unique_ptr<char, Free> buffer_;
    std::size_t capacity_ = 0, begin_ = 0, end_ = 0;
    std::uint64_t size_ = 0;
    bool ended_ = false;
};

}  // namespace wick::formats
