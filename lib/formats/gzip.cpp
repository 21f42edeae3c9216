#include "formats/gzip.hpp"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include <wick/error.hpp>

#include "formats/limits.hpp"

namespace wick::formats {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;

class Inflater {
public:
    explicit Inflater(Source packed) : packed_(std::move(packed)) {
        if (inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&stream_); }

    std::size_t read(std::span<char> room) {
        const auto wanted = static_cast<uInt>(std::min<std::size_t>(room.size(), limits::mebibyte));
        stream_.next_out = reinterpret_cast<Bytef*>(room.data());
        stream_.avail_out = wanted;
        while (stream_.avail_out == wanted && (stream_.avail_in > 0 || refill())) step();

        unpacked_size_ += wanted - stream_.avail_out;
        if (unpacked_size_ > std::max(limits::free_expansion, packed_size_ * limits::expansion)) {
            throw Error(fmt::format("its gzip data expands more than {} times, which is the limit", limits::expansion));
        }
        return wanted - stream_.avail_out;
    }

private:
    bool refill() {
        stream_.next_in = reinterpret_cast<const Bytef*>(buffer_.data());
        stream_.avail_in = static_cast<uInt>(packed_(buffer_));
        packed_size_ += stream_.avail_in;
        if (stream_.avail_in == 0 && inside_member_) throw Error("it is truncated: its gzip data ends too soon");
        return stream_.avail_in > 0;
    }

    void step() {
        const int result = inflate(&stream_, Z_NO_FLUSH);
        inside_member_ = result != Z_STREAM_END;
        if (result == Z_STREAM_END) {
            inflateReset(&stream_);
        } else if (result != Z_OK) {
            throw Error(fmt::format("its gzip data is damaged: {}", stream_.msg ? stream_.msg : zError(result)));
        }
    }

    Source packed_;
    z_stream stream_{};
    std::array<char, 1 << 16> buffer_;
    std::uint64_t packed_size_ = 0, unpacked_size_ = 0;
    bool inside_member_ = true;
};

}  // namespace

Source gunzip(Source packed) {
    return [inflater = std::make_shared<Inflater>(std::move(packed))](std::span<char> room) {
        return inflater->read(room);
    };
}

std::string gzip(std::string_view bytes) {
    constexpr int level = 3;  // Higher levels take several times as long, for a few percent.
    constexpr int memory_level = 8;
    z_stream stream{};
    if (deflateInit2(&stream, level, Z_DEFLATED, gzip_window, memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, deflateEnd);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    std::string packed;
    for (int result = Z_OK; result == Z_OK; packed.resize(stream.total_out)) {
        stream.avail_out = 1 << 16;
        packed.resize(stream.total_out + stream.avail_out);
        stream.next_out = reinterpret_cast<Bytef*>(packed.data() + stream.total_out);
        result = deflate(&stream, Z_FINISH);
    }
    return packed;
}

}  // namespace wick::formats
