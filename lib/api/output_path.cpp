#include "api/output_path.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <string>

#include <wick/error.hpp>
#include <wick/format.hpp>

namespace wick::api {
namespace {

// Leaves room for the checksum and the rest of a pattern in the 255 bytes of a file name.
constexpr std::size_t longest_name = 120;

bool is_safe(unsigned char byte, bool first) {
    if (byte == '.' || byte == '-') return !first;
    return byte == '_' || byte >= 0x80 || (byte >= '0' && byte <= '9') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

std::string file_name_of(std::string_view name) {
    if (name.empty()) return "profile";
    std::string safe;
    for (const unsigned char byte : name) {
        const bool inside_character = (byte & 0xc0) == 0x80;
        if (safe.size() >= longest_name + (inside_character ? 3 : 0)) break;
        if (is_safe(byte, safe.empty())) {
            safe += static_cast<char>(byte);
        } else if (!safe.ends_with('_')) {
            safe += '_';
        }
    }
    if (safe == name) return safe;
    if (safe.size() > 1 && safe.ends_with('_')) safe.pop_back();
    return fmt::format("{}-{:08x}", safe, crc32_z(0, reinterpret_cast<const Bytef*>(name.data()), name.size()));
}

std::string time_stamp(std::chrono::system_clock::time_point time) {
    using namespace std::chrono;
    const auto day = floor<days>(time);
    const year_month_day date(day);
    const hh_mm_ss clock(floor<seconds>(time - day));
    return fmt::format("{:04}{:02}{:02}T{:02}{:02}{:02}Z", int{date.year()}, unsigned{date.month()},
                       unsigned{date.day()}, clock.hours().count(), clock.minutes().count(), clock.seconds().count());
}

}  // namespace

std::filesystem::path expand_path(const std::filesystem::path& pattern, std::string_view name, pid_t pid,
                                  std::chrono::system_clock::time_point time) {
    const std::string& text = pattern.native();
    std::string path;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '%') {
            path += text[i];
            continue;
        }
        switch (text[++i]) {
            case 'p':
                path += std::to_string(pid);
                break;
            case 't':
                path += time_stamp(time);
                break;
            case 'n':
                path += file_name_of(name);
                break;
            case '%':
                path += '%';
                break;
            default:
                throw Error(
                    fmt::format("unknown {} in the path {}: use %p (pid), %t (time), %n (name) or %% (a percent sign)",
                                text.substr(i - 1, 2), text));
        }
    }
    return path;
}

std::filesystem::path as_pattern(const std::filesystem::path& path) {
    std::string pattern;
    for (const char letter : path.native()) pattern.append(letter == '%' ? 2 : 1, letter);
    return pattern;
}

std::filesystem::path before_extension(const std::filesystem::path& pattern, const std::string& text) {
    std::filesystem::path stem = pattern;
    const Format format = format_of(pattern);
    stem.replace_extension();
    if (format == Format::speedscope || format == Format::pprof) stem.replace_extension();
    return stem.native() + text + pattern.native().substr(stem.native().size());
}

std::filesystem::path with_pid(const std::filesystem::path& pattern) {
    const bool has_pid = expand_path(pattern, {}, 1, {}) != expand_path(pattern, {}, 2, {});
    return has_pid ? pattern : before_extension(pattern, ".%p");
}

std::filesystem::path with_time(const std::filesystem::path& pattern) {
    const bool has_time =
        expand_path(pattern, {}, 1, {}) != expand_path(pattern, {}, 1, std::chrono::system_clock::now());
    return has_time ? pattern : before_extension(pattern, ".%t");
}

}  // namespace wick::api
