#include "formats/input.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <utility>

#include <wick/error.hpp>

#include "formats/gzip.hpp"
#include "formats/limits.hpp"

namespace wick::formats {
namespace {

// Small enough to stay in the processor's cache between being read and being parsed.
constexpr std::size_t piece_size = 256 << 10;

// Gives `first`, then what `then` gives.
Source joined(std::string first, Source then) {
    return [first = std::move(first), then = std::move(then), given = std::size_t{0}](std::span<char> room) mutable {
        const std::size_t size = first.copy(room.data(), room.size(), given);
        given += size;
        return size > 0 || !then ? size : then(room);
    };
}

}  // namespace

void refuse_size(std::uint64_t limit) {
    throw Error(fmt::format("it is larger than {} GiB, which is the limit for its format", limit / limits::gibibyte));
}

Input::Input(Source source) : source_(std::move(source)) {
    if (const std::string_view start = head(); start.starts_with(gzip_magic)) {
        restart(gunzip(joined(std::string(start), ended_ ? nullptr : std::move(source_))));
    }
    if (head().starts_with("\xff\xfe") || head().starts_with("\xfe\xff")) decode_utf16();
    if (head().starts_with(utf8_mark)) begin_ += utf8_mark.size();
}

void Input::restart(Source source) {
    source_ = std::move(source);
    begin_ = end_ = size_ = 0;
    ended_ = false;
}

void Input::decode_utf16() {
    const std::string_view wide = rest();
    std::string text(wide.size() / 2 * 3, '\0');
    char* in = const_cast<char*>(wide.data());
    char* out = text.data();
    std::size_t in_left = wide.size(), out_left = text.size();

    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == reinterpret_cast<iconv_t>(-1)) throw Error("it is UTF-16, which this system cannot convert");
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    if (in_left > 0) throw Error(fmt::format("its UTF-16 is cut or damaged at byte {}", wide.size() - in_left));
    text.resize(text.size() - out_left);
    restart(joined(std::move(text), nullptr));
}

void Input::make_room() {
    if (begin_ > 0) std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    if (capacity_ - end_ >= piece_size / 2) return;
    const std::size_t capacity = std::max(piece_size, capacity_ * 2);
    char* larger = static_cast<char*>(std::realloc(buffer_.get(), capacity));
    if (larger == nullptr) throw std::bad_alloc();
    std::ignore = buffer_.release();
    buffer_.reset(larger);
    capacity_ = capacity;
}

bool Input::fill() {
    if (ended_) return false;
    make_room();
    const std::size_t size = source_({buffer_.get() + end_, std::min(capacity_ - end_, piece_size)});
    end_ += size;
    size_ += size;
    if (size_ > limits::streamed_size) refuse_size(limits::streamed_size);
    ended_ = size == 0;
    return !ended_;
}

std::string_view Input::head() {
    while (unread().size() < piece_size / 2 && fill()) {
    }
    return unread();
}

std::string_view Input::lines() {
    for (std::size_t searched = 0;;) {
        const std::string_view text = unread();
        if (const void* last = memrchr(text.data() + searched, '\n', text.size() - searched)) {
            const std::string_view whole = text.substr(0, static_cast<const char*>(last) + 1 - text.data());
            begin_ += whole.size();
            return whole;
        }
        searched = text.size();
        if (searched > limits::line_size) {
            throw Error(fmt::format("it has a line longer than {} MiB, which is the limit",
                                    limits::line_size / limits::mebibyte));
        }
        if (fill()) continue;
        if (searched == 0) return {};
        make_room();
        buffer_.get()[end_++] = '\n';
    }
}

std::string_view Input::rest() {
    while (fill()) {
        if (unread().size() > limits::whole_size) refuse_size(limits::whole_size);
    }
    const std::string_view all = unread();
    begin_ = end_;
    return all;
}

}  // namespace wick::formats
