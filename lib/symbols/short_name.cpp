#include "symbols/short_name.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>

namespace wick::symbols {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view operator_word = "operator";
constexpr std::string_view lambda_word = "lambda#";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) {
    const bool beyond_ascii = (c & 0x80) != 0;
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' || beyond_ascii;
}

bool is_numbered(std::string_view name, std::string_view stem) {
    return name.size() > stem.size() && name.starts_with(stem) &&
           std::ranges::all_of(name.substr(stem.size()), is_digit);
}

// Where the last part of a short name starts, if that part is a lambda.
std::size_t last_lambda(std::string_view name) {
    const std::size_t start = name.rfind(lambda_word);
    return start != nowhere && is_numbered(name.substr(start), lambda_word) ? start : nowhere;
}

// The length of the operator's sign that `text` starts with, or 0. In `operator<<int>` the sign is `<`.
std::size_t sign_length(std::string_view text) {
    if (text.starts_with("()") || text.starts_with("[]")) return 2;
    for (const std::string_view sign : {"<=>", "->*", "<<=", ">>=", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&",
                                        "||",  "++",  "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^="}) {
        if (text.starts_with(sign) && (text.size() == sign.size() || !is_letter(text[sign.size()]))) return sign.size();
    }
    return !text.empty() && std::string_view("+-*/%^&|~!=<>,").find(text[0]) != nowhere ? 1 : 0;
}

// Whether the angle at `at` starts an operator's name or a comparison, and so is no bracket.
bool is_in_sign(std::string_view text, std::size_t at) {
    const std::string_view before = text.substr(0, at);
    return before.ends_with(operator_word) || text.substr(at + 1).starts_with('=') ||
           (text[at] == '<' && before.ends_with(')'));
}

// The length of the bracketed group that `text` starts with, or `nowhere` if it does not end.
std::size_t group_length(std::string_view text) {
    std::size_t angles = 0;
    std::size_t others = 0;  // Within these, an angle may be a comparison, and need not be counted.
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '(' || c == '{' || c == '[') {
            ++others;
        } else if (c == ')' || c == '}' || c == ']') {
            if (others-- == 0) return nowhere;
        } else if (others > 0 || (c != '<' && c != '>')) {
            continue;
        } else if (is_in_sign(text, at)) {
            at += sign_length(text.substr(at)) - 1;
        } else if (c == '<') {
            ++angles;
        } else if (!text.substr(0, at).ends_with('-')) {
            --angles;
        }
        if (angles == 0 && others == 0) return at + 1;
    }
    return nowhere;
}

// Reads a name from left to right. What has been read turns out to be a return type when a space follows it.
class Shortener {
public:
    explicit Shortener(std::string_view text) : rest_(text) {}

    std::string run() && {
        while (!rest_.empty()) step();
        end_part();
        return broken_ ? std::string() : std::move(name_);
    }

private:
    void step() {
        if (take("::")) {
            if (is_version_namespace(name_, part_)) part_.clear();
            end_part();
        } else if (take(anonymous_namespace)) {
            part_ = anonymous_namespace;
        } else if (take("decltype(auto)")) {
            return;
        } else if (take("decltype ") || rest_[0] == '<' || rest_[0] == '[') {
            take_group();
        } else if (rest_[0] == '{') {
            read_unnamed();
        } else if (rest_[0] == '(' && !part_.empty()) {
            skip_arguments();
        } else if (is_letter(rest_[0]) || rest_[0] == '~') {
            read_word();
        } else {
            rest_.remove_prefix(1);
            name_.clear();
            part_.clear();
        }
    }

    bool take(std::string_view start) {
        if (!rest_.starts_with(start)) return false;
        rest_.remove_prefix(start.size());
        return true;
    }

    std::string_view take_first(std::size_t length) {
        const std::string_view taken = rest_.substr(0, length);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::string_view take_word() {
        return take_first(std::find_if_not(rest_.begin() + 1, rest_.end(), is_letter) - rest_.begin());
    }

    std::string_view take_group() {
        const std::size_t length = group_length(rest_);
        broken_ |= length == nowhere;
        return take_first(length);
    }

    void end_part() {
        const bool is_lambda_body = part_ == "operator()" && last_lambda(name_) != nowhere;
        if (!part_.empty() && !is_lambda_body) name_.append(name_.empty() ? "" : "::").append(part_);
        part_.clear();
    }

    // The name ends with its arguments, unless something local to the function follows.
    void skip_arguments() {
        take_group();
        while (take(" const") || take(" volatile") || take(" &&") || take(" &")) continue;
        if (!rest_.starts_with("::")) rest_ = {};
    }

    // `{lambda(int)#2}`, `{unnamed type#1}` or `{default arg#1}`.
    void read_unnamed() {
        const std::string_view group = take_group();
        if (group.starts_with("{unnamed")) part_ = unnamed_class;
        if (!group.starts_with("{lambda")) return;
        const std::string_view number = group.substr(group.rfind('#') + 1);
        part_.assign(lambda_word).append(number.substr(0, number.size() - 1));
    }

    void read_word() {
        const std::string_view word = take_word();
        part_ = word;
        if (word == operator_word) read_operator();
        // Clang calls the lambdas of a function `$_0`, `$_1` and so on.
        if (is_numbered(word, "$_")) {
            unsigned index = 0;
            std::from_chars(word.data() + 2, word.data() + word.size(), index);
            part_.assign(lambda_word).append(std::to_string(index + 1));
        }
    }

    void read_operator() {
        if (const std::size_t length = sign_length(rest_)) {
            part_ += take_first(length);
            if (rest_.starts_with(" <")) take(" ");
            return;
        }
        // A conversion's type, `new[]` or a literal's suffix. Only a function pointer's brackets follow a space.
        while (!rest_.empty() && (rest_[0] != '(' || part_.ends_with(' ') || rest_.starts_with("(*"))) {
            if (rest_[0] == '<' || rest_.starts_with("[abi:")) {
                take_group();
            } else if (rest_[0] == '(') {
                part_ += take_group();
                if (rest_.starts_with('(')) part_ += take_group();
            } else if (is_letter(rest_[0])) {
                const std::string_view word = take_word();
                if (!is_version_namespace({}, word) || !take("::")) part_ += word;
            } else {
                part_ += take_first(1);
            }
        }
        while (part_.ends_with(' ')) part_.pop_back();
    }

    std::string_view rest_;
    std::string name_;  // The parts before `part_`.
    std::string part_;
    bool broken_ = false;
};

}  // namespace

std::string short_name(std::string_view demangled) {
    // A method's name may come with its qualifiers and without its arguments.
    for (const std::string_view qualifier : {" &&", " &", " volatile", " const"}) {
        if (demangled.ends_with(qualifier)) demangled.remove_suffix(qualifier.size());
    }
    return Shortener(demangled).run();
}

bool is_version_namespace(std::string_view outer, std::string_view name) {
    for (const std::string_view stem : {"__cxx", "__", "__ndk", "__n", "_V"}) {
        if (is_numbered(name, stem)) return true;
    }
    return name.starts_with("json_abi") || (outer == "fmt" && is_numbered(name, "v")) ||
           (outer == "absl" && (name.starts_with("lts_") || is_numbered(name, "debian")));
}

std::string with_lambda_line(std::string name, unsigned line) {
    std::size_t start = last_lambda(name);
    if (start == nowhere || line == 0) return name;
    while (start > 2) {
        const std::size_t outer = last_lambda(std::string_view(name).substr(0, start - 2));
        if (outer == nowhere) break;
        start = outer;
    }
    name.resize(start);
    return name + "lambda:" + std::to_string(line);
}

}  // namespace wick::symbols
