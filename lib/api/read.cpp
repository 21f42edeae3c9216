#include <wick/read.hpp>

#include <istream>

#include <wick/error.hpp>

#include "api/file_access.hpp"
#include "formats/readers.hpp"

namespace wick {
namespace {

// `feed` hands the bytes of the input to the function that it is given.
template <class Feed>
Reading read_named(const std::string& name, const Feed& feed) try {
    formats::Remarks remarks;
    model::Data data;
    feed([&](const formats::Source& source) { data = formats::read_any(source, remarks); });
    Reading reading{Recording(std::move(data)), remarks.unread_lines(), remarks.messages()};
    for (std::string& warning : reading.warnings) warning.insert(0, name + ": ");
    return reading;
} catch (const Error& error) {
    throw Error("cannot read " + name + ": " + error.what());
} catch (const std::bad_alloc&) {
    throw Error("cannot read " + name + ": out of memory");
}

}  // namespace

Reading read(const std::filesystem::path& path) {
    return read_named(path.string(), [&](const auto& reader) { api::read_file(path, reader); });
}

Reading read(std::istream& in, std::string_view name) {
    // Through the buffer, so that reaching the end is no failure for a stream that is set to throw.
    const auto source = [&](std::span<char> room) -> std::size_t {
        if (!in) throw Error("the stream has failed");
        try {
            return in.rdbuf()->sgetn(room.data(), std::ssize(room));
        } catch (const std::ios::failure& failure) {
            throw Error(failure.code().message());
        }
    };
    return read_named(std::string(name), [&](const auto& reader) { reader(source); });
}

}  // namespace wick
