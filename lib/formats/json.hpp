// JSON, by nlohmann's parser. A document is never built: that would take ten times the size of the text.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace wick::formats {

// Valid UTF-8, with its quotes.
std::string json_string(std::string_view text);

// A value, or the start of an array or object. Asking for what it is not throws `Error`, with its path.
struct JsonValue {
    struct Other {};
    struct List {};

    std::string_view path;
    std::string_view key;  // Empty in an array.
    std::variant<Other, List, std::uint64_t, double, std::string_view> content;

    void expect_list() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] std::uint64_t whole_number() const;
    [[nodiscard]] std::string_view text() const;
    // What is not a line number is 0.
    [[nodiscard]] std::uint32_t line() const;
};

// `path` is keys from the top, joined by dots, with `*` for any element or key: "profiles.*.unit".
struct JsonField {
    std::string_view path;
    std::function<void(const JsonValue&)> take;
};

// Hands each value at one of the paths to its field, in the order of the text. A null under a key counts as absent.
void read_json(std::string_view text, const std::vector<JsonField>& fields);

}  // namespace wick::formats
