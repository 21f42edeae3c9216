// The files that users name, read and written where the host cannot notice. Each function throws `Error`.
// A path such as /dev/stdout or /dev/fd/3 stands for that descriptor of the host's, at its present offset.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

#include "formats/input.hpp"

namespace wick::api {

void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

// Fails as `write_file` would on opening.
void check_file(const std::filesystem::path& path);

// Its own errors give the cause alone: the caller adds the path, as it does for errors in the content.
void read_file(const std::filesystem::path& path, const std::function<void(const formats::Source&)>& read);

}  // namespace wick::api
