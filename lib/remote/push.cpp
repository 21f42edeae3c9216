// The queue between a process's pieces and the server, and what is tried again.
#include <fmt/format.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include <wick/background.hpp>
#include <wick/error.hpp>
#include <wick/pprof.hpp>
#include <wick/remote.hpp>

#include "timestamps.hpp"
#include "uploader.hpp"

namespace wick::remote {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using std::chrono::system_clock;

constexpr std::size_t most_waiting = 64, most_waiting_bytes = 4 << 20;
constexpr auto last_chance = 2s;
// The retries of Grafana Alloy.
constexpr int most_tries = 10;
constexpr auto first_pause = 500ms;
// A server takes no older profile, and no more bytes than these, counted before gzip.
constexpr auto oldest = 1h;
constexpr double bytes_a_second = 4e6;

struct Upload {
    std::string url;
    PprofBody body;
    steady_clock::time_point from;
};

std::chrono::nanoseconds to_unix_time(steady_clock::time_point time) {
    return (system_clock::now() - (steady_clock::now() - time)).time_since_epoch();
}

class Pusher {
public:
    Pusher(std::shared_ptr<const Target> target, const std::string& name) : target_(std::move(target)) {
        prepare_uploads();
        url_ = target_->ingest_url(name);
    }
    Pusher(const Pusher&) = delete;
    Pusher& operator=(const Pusher&) = delete;
    ~Pusher() { close(); }

    void receive(const Piece& piece) {
        if (!piece.recording.empty()) enqueue(piece);
        if (piece.last) close();

        const std::lock_guard lock(mutex_);
        if (!std::exchange(has_news_, false) && (!piece.last || dropped_ == 0)) return;
        throw Error(fmt::format("push to {}: {}; uploads sent: {}, waiting: {}, dropped: {}", target_->base,
                                failure_.empty() ? "the server answers" : failure_, sent_, made_ - sent_ - dropped_,
                                dropped_));
    }

private:
    void enqueue(const Piece& piece) {
        const std::optional<Trust>& trust = piece.recording.trust();
        const std::string url =
            fmt::format("{}&sampleRate={}&from={}&until={}", url_, trust && trust->rate > 0 ? trust->rate : 100,
                        to_unix_time(piece.from) / 1s, to_unix_time(steady_clock::now()) / 1s);
        const auto map_timestamp = [&](std::int64_t timestamp_ns) {
            return reserve_timestamp(timestamp_ns != 0 ? timestamp_ns : to_unix_time(piece.from).count());
        };
        std::vector<PprofBody> bodies =
            pprof_bodies(piece.recording, {.series_labels = target_->spare_labels, .map_timestamp = map_timestamp});
        const std::lock_guard lock(mutex_);
        for (PprofBody& body : bodies) {
            body.gzipped.shrink_to_fit();
            waiting_.push_back({url, std::move(body), piece.from});
            waiting_bytes_ += waiting_.back().body.gzipped.size();
            ++made_;
        }
        while (waiting_.size() > most_waiting || waiting_bytes_ > most_waiting_bytes) {
            next_upload();
            drop(failure_.empty() ? "the server is too slow" : failure_);
        }
        changed_.notify_all();
        if (!thread_) thread_.emplace([this] { send_all(); });
    }

    void close() {
        std::unique_lock lock(mutex_);
        deadline_ = steady_clock::now() + last_chance;
        changed_.notify_all();
        lock.unlock();
        thread_.reset();
        lock.lock();
        dropped_ = made_ - sent_;
    }

    Upload next_upload() {
        Upload upload = std::move(waiting_.front());
        waiting_.pop_front();
        waiting_bytes_ -= upload.body.gzipped.size();
        return upload;
    }

    void drop(std::string cause) {
        ++dropped_;
        has_news_ = true;
        failure_ = std::move(cause);
    }

    [[nodiscard]] bool is_out_of_time() const { return deadline_ && steady_clock::now() >= *deadline_; }

    void send_all() {
        Uploader uploader(*target_);
        std::unique_lock lock(mutex_);
        for (;;) {
            changed_.wait(lock, [&] { return deadline_ || !waiting_.empty(); });
            if (waiting_.empty()) return;
            if (is_out_of_time() || late_failures_ == most_late_failures) {
                if (failure_.empty()) failure_ = "the server is too slow";
                return;
            }
            send(uploader, next_upload(), lock);
        }
    }

    void send(Uploader& uploader, const Upload& upload, std::unique_lock<std::mutex>& lock) {
        const std::chrono::duration<double> pace(static_cast<double>(upload.body.size) / bytes_a_second);
        changed_.wait_until(lock, last_accepted_ + duration_cast<steady_clock::duration>(pace), [] { return false; });
        for (int tries = 1;; ++tries) {
            if (steady_clock::now() - upload.from > oldest) return drop("a profile is over an hour old");
            lock.unlock();
            Answer answer = uploader.post(upload.url, upload.body.gzipped, [this] {
                const std::lock_guard again(mutex_);
                return is_out_of_time();
            });
            lock.lock();
            has_news_ = has_news_ || answer.failure != failure_;
            failure_ = std::move(answer.failure);
            if (failure_.empty()) break;
            if (!answer.may_retry || tries == most_tries || !pause_after(tries, lock)) return drop(failure_);
        }
        ++sent_;
        last_accepted_ = steady_clock::now();
    }

    // False if there is to be no further try. An exit cuts a long pause short, and does not wait for a dead server.
    bool pause_after(int tries, std::unique_lock<std::mutex>& lock) {
        if (!deadline_) {
            changed_.wait_for(lock, first_pause * (1 << (tries - 1)), [&] { return deadline_.has_value(); });
            return true;
        }
        if (++late_failures_ == most_late_failures) return false;
        return !changed_.wait_until(lock, std::min(*deadline_, steady_clock::now() + first_pause),
                                    [&] { return is_out_of_time(); });
    }

    static constexpr int most_late_failures = 3;

    std::shared_ptr<const Target> target_;
    std::string url_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Upload> waiting_;
    std::size_t waiting_bytes_ = 0;
    std::uint64_t made_ = 0, sent_ = 0, dropped_ = 0;
    std::string failure_;  // Empty while uploads succeed.
    bool has_news_ = false;
    steady_clock::time_point last_accepted_;
    std::optional<steady_clock::time_point> deadline_;  // Set by the last piece.
    int late_failures_ = 0;

    std::optional<Background> thread_;
};

}  // namespace

Feed push(const Push& settings) {
    const auto open = [target = std::make_shared<const Target>(settings)](const std::string& name, bool) -> Outlet {
        return [pusher = std::make_shared<Pusher>(target, name)](const Piece& piece) { pusher->receive(piece); };
    };
    return {settings.every, open};
}

}  // namespace wick::remote
