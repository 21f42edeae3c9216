#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <deque>
#include <utility>

#include <wick/continuous.hpp>
#include <wick/error.hpp>

#include "api/output_path.hpp"
#include "model/data.hpp"
#include "os/own_thread.hpp"
#include "scope/ledger.hpp"
#include "scope/open_profile.hpp"

namespace wick {
namespace {

namespace fs = std::filesystem;
using std::chrono::nanoseconds;
using std::chrono::steady_clock;
using std::chrono::system_clock;

void check_keep(std::string_view option, std::size_t keep, std::string_view given) {
    if (keep >= 1 && keep <= 100'000) return;
    throw Error(fmt::format("{} must be a whole number from 1 to 100,000, not '{}'", option, given));
}

fs::path unused_name(const fs::path& wanted) {
    fs::path file = wanted;
    std::error_code unknown;
    for (int number = 2; exists(symlink_status(file, unknown)); ++number) {
        file = api::before_extension(wanted, fmt::format("_{}", number));
    }
    return file;
}

// Writes one process's files.
class FileSeries {
public:
    FileSeries(Rotation rotation, nanoseconds steady_epoch, bool forked)
        : rotation_(std::move(rotation)), steady_epoch_(steady_epoch), forked_(forked) {}

    void operator()(const Piece& piece) {
        if (!forked_ || !piece.recording.empty()) waiting_.push_back(piece);
        try {
            if (!waiting_.empty()) os::run_aside([&] { save_waiting(); });
        } catch (const Error& error) {
            for (; waiting_.size() > (piece.last ? 0 : most_waiting); waiting_.pop_front()) ++dropped_;
            has_failed_ = true;
            throw Error(fmt::format("{}; intervals waiting: {}, dropped: {}", error.what(), waiting_.size(), dropped_));
        }
        if (!std::exchange(has_failed_, false) && (!piece.last || dropped_ == 0)) return;
        throw Error(fmt::format("rotated files are written again; intervals dropped: {}", dropped_));
    }

private:
    // What a full disk or a vanished folder may hold up.
    static constexpr std::size_t most_waiting = 10;

    void save_waiting() {
        for (; !waiting_.empty(); waiting_.pop_front()) {
            const Piece& piece = waiting_.front();
            const model::Data& data = piece.recording.data();
            const system_clock::time_point from{piece.from.time_since_epoch() + steady_epoch_};
            const auto start = data.start_time != 0 ? system_clock::time_point(nanoseconds(data.start_time)) : from;
            const fs::path wanted =
                api::expand_path(forked_ ? api::with_pid(rotation_.path) : rotation_.path, data.name, getpid(), start);

            // All who may want the same file share a ledger, and so its lock.
            scope::Ledger ledger(wanted.parent_path(),
                                 api::expand_path(rotation_.path.filename(), data.name, 0, {}).native());
            ledger.add(piece.recording.save(api::as_pattern(unused_name(wanted)), rotation_.drawing),
                       from.time_since_epoch() / rotation_.every * rotation_.every.count());
            try {
                ledger.keep_newest(rotation_.keep);
            } catch (const Error&) {
                // It has been written, and a second try would count it twice.
                waiting_.pop_front();
                throw;
            }
        }
    }

    Rotation rotation_;
    nanoseconds steady_epoch_;
    bool forked_;
    std::deque<Piece> waiting_;
    std::uint64_t dropped_ = 0;
    bool has_failed_ = false;
};

}  // namespace

Feed rotate(const Rotation& rotation) {
    check_keep("keep", rotation.keep, std::to_string(rotation.keep));
    Rotation checked = rotation;
    checked.path = api::with_time(scope::Output::checked(rotation.path, rotation.drawing, {}).path);
    const auto steady_epoch = system_clock::now().time_since_epoch() - steady_clock::now().time_since_epoch();
    return {rotation.every, [checked, steady_epoch](const std::string&, bool forked) -> Outlet {
                return FileSeries(checked, steady_epoch, forked);
            }};
}

std::size_t parse_keep(std::string_view option, std::string_view text) {
    std::size_t keep = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), keep);
    check_keep(option, error == std::errc{} && end == text.end() ? keep : 0, text);
    return keep;
}

}  // namespace wick
