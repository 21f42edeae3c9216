// The thread that takes a profile's pieces and hands them to a feed's outlet.
#pragma once

#include <pthread.h>

#include <condition_variable>
#include <mutex>
#include <optional>

#include <wick/continuous.hpp>

#include "os/per_process.hpp"

namespace wick::scope {

// It outlives a fork: each process has a source, an outlet and a thread of its own, and all keep the same ticks.
class Pump {
public:
    using Source = std::function<Recording(bool last)>;
    using Time = std::chrono::steady_clock::time_point;

    // Long enough to name the frames of a large program for the first time.
    static constexpr std::chrono::seconds patience{10};

    // Opens the feed. Throws `Error`.
    Pump(Feed feed, std::string name);
    Pump(const Pump&) = delete;
    Pump& operator=(const Pump&) = delete;
    ~Pump();

    // Throws `Error`. The thread holds on to `pump`, since it may be left behind.
    static void start(const std::shared_ptr<Pump>& pump, Source source);

    // In the child of a fork. The first allocates nothing, and ticks pass unused until the second.
    void start_in_child();
    void set_source(Source source);

    void ask_to_stop();
    // Waits for the last piece to be taken, and past `deadline` leaves the thread behind and says so.
    void wait_until_stopped(Time deadline);

    // An allocator that does not prepare for a fork must not be in use by a pump at that moment.
    static void before_fork();
    static void after_fork_in_parent();

private:
    struct Run {
        std::mutex mutex;
        std::condition_variable changed;
        std::optional<pthread_t> thread;
        bool stopping = false, stopped = false;
        Source source;

        // The thread's own.
        std::shared_ptr<Pump> keeper;
        Outlet outlet;
        std::string complaint;  // The newest that has not been printed.
        Time quiet_until;
    };

    int start_thread(Run& run);
    void work();
    static void complain_in_time(Run& run, const Piece& piece);
    void hand_over(Run& run, const Source& source, Piece piece);
    [[nodiscard]] Time tick_before(Time time) const;

    Feed feed_;
    std::string name_;
    Time origin_;
    os::PerProcess<Run> run_;
};

}  // namespace wick::scope
