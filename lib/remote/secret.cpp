#include "secret.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <wick/background.hpp>
#include <wick/error.hpp>
#include <wick/options.hpp>

namespace wick::remote {
namespace {

constexpr std::size_t longest = 8000;

std::string start_of(const std::filesystem::path& path) {
    std::string text(longest + 1, '\0');
    Background([&] {
        std::ifstream file(path, std::ios::binary);
        text.resize(static_cast<std::size_t>(file.read(text.data(), std::ssize(text)).gcount()));
        if (!file && !file.eof()) throw Error(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
    }).join();
    return text;
}

}  // namespace

Secret::Secret(const std::filesystem::path& file, const std::string& variable) : file_(file), variable_(variable) {
    if (file_.empty()) {
        value_ = setting(variable.c_str()).value_or("");
        file_ = setting((variable + "_FILE").c_str()).value_or("");
    }
    if (file_.empty()) return;
    if (!value_.empty()) throw Error(fmt::format("{0} and {0}_FILE are both set: give one", variable));
    file_ = absolute(file_);
}

std::string Secret::read() const {
    if (!*this) return {};
    std::string text = file_.empty() ? value_ : start_of(file_);
    const bool is_too_long = text.size() > longest;
    if (constexpr std::string_view byte_order_mark = "\xef\xbb\xbf"; text.starts_with(byte_order_mark)) {
        text.erase(0, byte_order_mark.size());
    }
    text.erase(text.find_last_not_of("\r\n") + 1);
    if (!is_too_long && !text.empty() && !has_control_character(text)) return text;
    throw Error(fmt::format("{} must hold one line of up to 8,000 bytes", file_.empty() ? variable_ : file_.string()));
}

bool has_control_character(std::string_view text) {
    return std::ranges::any_of(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; });
}

}  // namespace wick::remote
