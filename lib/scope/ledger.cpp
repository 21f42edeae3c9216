#include "scope/ledger.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <zlib.h>

#include <cstring>
#include <iomanip>
#include <set>
#include <sstream>

#include <wick/error.hpp>

namespace wick::scope {
namespace {

namespace fs = std::filesystem;

// It differs for another file of the same name, and once the file is changed.
std::string identity_of(const fs::path& path) {
    struct stat file{};
    if (lstat(path.c_str(), &file) != 0) return "none";
    return fmt::format("{}:{}:{}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

}  // namespace

Ledger::Ledger(const fs::path& folder, std::string_view series)
    : folder_(folder),
      path_(folder / fmt::format(".wick-rotation-{}-{:08x}", geteuid(),
                                 crc32_z(0, reinterpret_cast<const Bytef*>(series.data()), series.size()))),
      file_(open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)) {
    struct stat file{};
    if (!file_ || fstat(file_.get(), &file) != 0) fail(std::strerror(errno));
    // In a folder that all may write to, another user could list files for wick to delete.
    if (file.st_uid != geteuid() || file.st_nlink > 1) fail("it is not this user's alone");
    if (flock(file_.get(), LOCK_EX) != 0 || fstat(file_.get(), &file) != 0) fail(std::strerror(errno));

    std::string text(static_cast<std::size_t>(file.st_size), '\0');
    if (pread(file_.get(), text.data(), text.size(), 0) < 0) fail(std::strerror(errno));
    std::istringstream lines(std::move(text));
    lines.imbue(std::locale::classic());
    for (Entry entry; lines >> entry.interval >> entry.identity >> std::quoted(entry.name);) entries_.push_back(entry);
}

void Ledger::add(const fs::path& file, std::int64_t interval) {
    entries_.push_back({interval, identity_of(file), file.filename()});
}

void Ledger::keep_newest(std::size_t intervals) {
    std::set<std::int64_t> seen, kept;
    std::vector<std::int64_t> in_order;
    for (const Entry& entry : entries_) {
        if (seen.insert(entry.interval).second) in_order.push_back(entry.interval);
    }
    kept.insert(in_order.end() - static_cast<std::ptrdiff_t>(std::min(intervals, in_order.size())), in_order.end());

    std::ostringstream lines;
    lines.imbue(std::locale::classic());
    for (const Entry& entry : entries_) {
        if (kept.contains(entry.interval)) {
            lines << entry.interval << ' ' << entry.identity << ' ' << std::quoted(entry.name) << '\n';
        } else if (const fs::path file = folder_ / fs::path(entry.name).filename();
                   identity_of(file) == entry.identity) {
            unlink(file.c_str());
        }
    }
    const std::string text = std::move(lines).str();
    errno = ENOSPC;
    if (pwrite(file_.get(), text.data(), text.size(), 0) != std::ssize(text) ||
        ftruncate(file_.get(), std::ssize(text)) != 0) {
        fail(std::strerror(errno));
    }
}

void Ledger::fail(const std::string& cause) const { throw Error("cannot write " + path_.string() + ": " + cause); }

}  // namespace wick::scope
