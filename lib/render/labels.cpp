#include "render/labels.hpp"

#include <algorithm>

namespace wick::render {
namespace {

constexpr std::size_t most_scopes = 6;

bool is_word(char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           static_cast<unsigned char>(c) >= 0x80;
}

// The length of the operator's name that `text` starts with, such as `operator<<` or `operator()`, or 0.
std::size_t operator_length(std::string_view text) {
    constexpr std::string_view word = "operator";
    if (!text.starts_with(word)) return 0;
    if (text.substr(word.size()).starts_with("()")) return word.size() + 2;
    return std::min(text.find_first_not_of("<>=-+*/%&|^!~[],", word.size()), text.size());
}

// A name without the template and call arguments that follow its words, and where each of its scopes ends.
struct Outline {
    std::string bare;
    std::vector<std::size_t> starts;
};

Outline outline(std::string_view name) {
    Outline result;
    std::string& bare = result.bare;
    const bool has_colons = name.find("::") != std::string_view::npos;
    int depth = 0;
    bool dropping = false;
    bool past_name = false;  // A space starts a remark, as in `f [clone .cold]` or `run (app.py:12)`.
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char c = name[i];
        if (const std::size_t length = depth == 0 && c == 'o' ? operator_length(name.substr(i)) : 0) {
            bare += name.substr(i, length);
            i += length - 1;
        } else if (c == '<' || c == '(' || c == '[' || c == '{') {
            if (depth++ == 0) {
                dropping = (c == '<' || c == '(') && i > 0 && name[i - 1] != ' ' && name[i - 1] != ':';
            }
            if (!dropping) bare += c;
        } else if (depth > 0) {
            if (c == '>' || c == ')' || c == ']' || c == '}') --depth;
            if (!dropping) bare += c;
        } else {
            bare += c;
            past_name |= c == ' ' && !has_colons;
            // Java's methods follow `:.` or `:::`, and Ruby's `#`.
            const bool follows_colon = (c == ':' || c == '.') && i > 0 && name[i - 1] == ':';
            const bool ends_scope = (follows_colon && !name.substr(i + 1).starts_with(':')) || c == '/' || c == '#';
            if (ends_scope && !past_name && i + 1 < name.size()) result.starts.push_back(bare.size());
        }
    }
    if (depth > 0) return {std::string(name), {}};
    return result;
}

// `operator()` or a lambda says nothing without the scope around it.
bool needs_scope(std::string_view name) {
    return name.starts_with("operator()") || name.starts_with("lambda") ||
           (!name.empty() && !is_word(name[0]) && name[0] != '~');
}

}  // namespace

char annotation(std::string_view name) {
    const std::size_t size = name.size();
    if (size < 5 || name[size - 4] != '_' || name[size - 3] != '[' || name.back() != ']') return 0;
    return std::string_view("kijw").find(name[size - 2]) == std::string_view::npos ? '\0' : name[size - 2];
}

std::string_view without_annotation(std::string_view name) {
    return annotation(name) != 0 ? name.substr(0, name.size() - 4) : name;
}

std::vector<std::string> label_forms(std::string_view name) {
    std::vector<std::string> forms{std::string(without_annotation(name))};
    auto [bare, starts] = outline(forms[0]);
    if (bare != forms[0]) forms.push_back(bare);
    while (!starts.empty() && needs_scope(std::string_view(bare).substr(starts.back()))) starts.pop_back();
    for (std::size_t i = starts.size() - std::min(starts.size(), most_scopes); i < starts.size(); ++i) {
        forms.push_back(bare.substr(starts[i]));
    }
    return forms;
}

}  // namespace wick::render
