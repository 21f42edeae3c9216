#include "scope/pump.hpp"

#include <fmt/format.h>

#include <cstring>
#include <shared_mutex>
#include <utility>

#include <wick/background.hpp>
#include <wick/error.hpp>

#include "os/own_thread.hpp"
#include "scope/exception_text.hpp"

namespace wick {
namespace scope {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

os::PerProcess<std::shared_timed_mutex> working;
[[gnu::tls_model("initial-exec")]] thread_local bool holds_pumps_for_fork = false;

bool is_valid_interval(std::chrono::nanoseconds every) { return every >= 1ms && every <= 24h; }

}  // namespace

Pump::Pump(Feed feed, std::string name) : feed_(std::move(feed)), name_(std::move(name)) {
    if (!is_valid_interval(feed_.every)) throw Error("every must be a time from 1 ms to 24 h");
    if (!feed_.open) throw Error("the feed has no function to open it");
    run_->outlet = feed_.open(name_, false);
    origin_ = steady_clock::now();
}

void Pump::start(const std::shared_ptr<Pump>& pump, Source source) {
    Run& run = *pump->run_;
    run.source = std::move(source);
    run.keeper = pump;
    if (const int error = pump->start_thread(run)) {
        run.keeper = nullptr;
        throw Error(std::string("cannot start a thread for continuous profiling: ") + std::strerror(error));
    }
}

Pump::~Pump() {
    run_->source = nullptr;
    run_->outlet = nullptr;
}

// The parent's `keeper` is never released here, so the pump lives on.
void Pump::start_in_child() { start_thread(*run_); }

int Pump::start_thread(Run& run) {
    pthread_t thread{};
    const int error = os::start_own_thread(thread, [](void* pump) { static_cast<Pump*>(pump)->work(); }, this);
    const std::lock_guard lock(run.mutex);
    if (error == 0) run.thread = thread;
    return error;
}

void Pump::set_source(Source source) {
    const std::lock_guard lock(run_->mutex);
    if (!run_->stopping) run_->source = std::move(source);
}

void Pump::ask_to_stop() {
    const std::lock_guard lock(run_->mutex);
    run_->stopping = true;
    run_->changed.notify_all();
}

void Pump::wait_until_stopped(Time deadline) {
    Run& run = *run_;
    std::unique_lock lock(run.mutex);
    if (!run.thread) return;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    const bool stopped = run.changed.wait_until(lock, deadline, [&] { return run.stopped; });
    pthread_setcancelstate(cancel_state, nullptr);
    const std::optional<pthread_t> thread = std::exchange(run.thread, std::nullopt);
    lock.unlock();
    if (!thread) return;
    if (stopped) return os::join_own_thread(*thread);
    pthread_detach(*thread);
    notify(fmt::format("gave up waiting for the last piece of the profile after {} s", patience.count()));
}

void Pump::before_fork() { holds_pumps_for_fork = working->try_lock_for(20ms); }

void Pump::after_fork_in_parent() {
    if (holds_pumps_for_fork) working->unlock();
}

Pump::Time Pump::tick_before(Time time) const { return time - (time - origin_) % feed_.every; }

void Pump::work() {
    Run& run = *run_;
    const std::shared_ptr<Pump> keeper = run.keeper;
    std::unique_lock lock(run.mutex);
    Source source;
    for (Piece piece{.to = tick_before(keeper ? origin_ : steady_clock::now())}; !piece.last;) {
        piece.from = piece.to;
        piece.last = run.changed.wait_until(lock, piece.from + feed_.every, [&] { return run.stopping; });
        piece.to = tick_before(steady_clock::now()) + (piece.last ? feed_.every : 0ns);
        if (!source) source.swap(run.source);
        lock.unlock();
        if (source) hand_over(run, source, piece);
        complain_in_time(run, piece);
        lock.lock();
    }
    lock.unlock();
    source = nullptr;
    run.outlet = nullptr;
    run.keeper = nullptr;
    lock.lock();
    run.stopped = true;
    run.changed.notify_all();
}

void Pump::hand_over(Run& run, const Source& source, Piece piece) try {
    const std::shared_lock lock(*working);
    piece.recording = source(piece.last);
    // Most children are gone before they have anything to tell.
    if (!run.outlet && piece.last && piece.recording.empty()) return;
    if (!run.outlet) run.outlet = feed_.open(name_, true);
    run.outlet(piece);
} catch (...) {
    run.complaint = describe_current_exception();
}

void Pump::complain_in_time(Run& run, const Piece& piece) {
    if (run.complaint.empty() || (piece.to < run.quiet_until && !piece.last)) return;
    notify(std::exchange(run.complaint, {}));
    run.quiet_until = piece.to + 1min;
}

}  // namespace scope

std::chrono::nanoseconds parse_every(std::string_view option, std::string_view text) {
    const std::chrono::nanoseconds every = parse_time(option, text);
    if (scope::is_valid_interval(every)) return every;
    throw Error(fmt::format("{} must be a time from 1ms to 24h, not '{}'", option, text));
}

}  // namespace wick
