// Where a command writes its recording, and how.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <wick/recording.hpp>

namespace wick::cli {

struct Outputs {
    std::vector<std::string> files;  // `-` is standard output.
    std::optional<Format> format;
    Drawing drawing;

    // `format` where there is one file, and otherwise where the extension picks none. Standard output is folded text.
    [[nodiscard]] Format format_for(const std::string& file) const;

    [[nodiscard]] bool has_standard_output() const;

    // Throws `Error` for all that is known to be wrong before the work starts. `name` is for a path's `%n`.
    void check(std::string_view name = {}) const;

    // Returns the paths that it wrote. One failure does not stop the others, and is thrown after them.
    std::vector<std::filesystem::path> write(const Recording& recording) const;  // NOLINT(modernize-use-nodiscard)
};

}  // namespace wick::cli
