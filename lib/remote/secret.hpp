// A password or a token. No error holds its text.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace wick::remote {

class Secret {
public:
    Secret() = default;

    // What `file` holds, or with no file the value of `variable`, or what the file in `variable`_FILE holds.
    Secret(const std::filesystem::path& file, const std::string& variable);

    explicit operator bool() const { return !file_.empty() || !value_.empty(); }

    // With no line end. Throws `Error` if it cannot be read or cannot stand in a header.
    [[nodiscard]] std::string read() const;

private:
    std::filesystem::path file_;
    std::string value_, variable_;
};

bool has_control_character(std::string_view text);

}  // namespace wick::remote
