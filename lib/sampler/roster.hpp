// The threads that are sampled, and the profiles that want them: who gets which timer and which perf events.
#pragma once

#include <map>
#include <vector>

#include "sampler/subscription.hpp"
#include "sampler/watched.hpp"

namespace wick::sampler {

// All of it needs the sampler's lock.
class Roster {
public:
    // Arms the timers. Throws `Error` if too many kinds of event are in use. True if the collector has to `tend`
    // before the profile can begin.
    bool add(Subscription& subscription);
    void remove(Subscription& subscription);
    [[nodiscard]] const std::vector<Subscription*>& subscriptions() const { return subscriptions_; }

    // Catches up with the slots.
    void update();
    // A thread by its serial. One that came and went between two updates is made up from what its records say.
    Watched& find(std::uint32_t serial, pid_t tid);
    using Threads = std::map<std::uint32_t, Watched>;
    Threads& threads() { return threads_; }
    Threads::iterator forget(Threads::iterator thread) {
        ++version_;
        return threads_.erase(thread);
    }
    // Changes whenever a thread, or its waits, may have come or gone.
    [[nodiscard]] unsigned version() const { return version_; }

    // On the collector: looks in /proc for threads that no hook has seen.
    void search();
    // On the collector: opens and closes perf events, and starts or stops watching waits.
    void tend(std::int64_t last_poll);
    // After its CPU time is measured: gives a thread that runs in step with the tick a perf event, as at higher rates.
    void check_tick_aliasing(Watched& thread);
    // On the collector: fits each event's period to its rate, and suspends sampling while the thread blocks the signal.
    void adapt_counters(Watched& thread);
    // On the collector, as it ends.
    void close_counters();

    // Tells the profiles that cover `thread` and take `source`.
    void note(const Watched& thread, capture::Source source, std::string_view text) const;

    // The shortest among the wall-clock profiles, or 0.
    [[nodiscard]] std::int64_t wall_period() const { return wall_period_; }
    [[nodiscard]] bool is_new_to_wall_clock(const Watched& thread) const { return thread.start_time > wall_start_; }
    [[nodiscard]] bool has_counters() const { return has_counters_ || has_aliased_threads_; }
    [[nodiscard]] bool has_streams() const { return has_streams_; }

private:
    capture::Source source_for(const os::PerfEvent& event, const Subscription& adding);
    void plan(Slot* slot, std::uint32_t serial);
    void tend(Watched& thread, std::int64_t last_poll);
    [[nodiscard]] CounterPlan limit_plan(const Watched& thread, capture::Source source) const;
    void open_counter(Watched& thread, capture::Source source);
    void report_counter_error(const Watched& thread, capture::Source source, int error) const;

    CounterLimits counter_limits_;  // Outlives the counters in `threads_`.
    std::vector<Subscription*> subscriptions_;
    Threads threads_;
    unsigned version_ = 0;
    std::array<os::PerfEvent, capture::source_count> events_;
    std::array<double, capture::source_count> measured_rates_{};
    Random random_;
    std::uint32_t seen_version_ = 0;
    unsigned plan_version_ = 1;
    bool needs_tending_ = false;
    bool has_scanned_ = false;  // Since sampling of all threads began.
    std::int64_t wall_period_ = 0;
    std::int64_t wall_start_ = never;  // Of the wall-clock profiles of all threads that have been open since.
    bool has_counters_ = false;
    bool has_aliased_threads_ = false;
    bool has_streams_ = false;
};

}  // namespace wick::sampler
