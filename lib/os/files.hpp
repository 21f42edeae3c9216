// Writing files so that a failure loses nothing. Each function throws `Error`, with the path and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace wick::os {

// Has `write` fill a temporary file, and puts that in the place of `path` once it is whole. A symbolic link is
// followed, and a device or a pipe is written in place.
void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

// Fails as `replace_file` would on opening, and leaves nothing behind.
void check_writable(const std::filesystem::path& path);

// A new folder among the temporary files, for this user alone.
std::filesystem::path make_temporary_folder();

}  // namespace wick::os
