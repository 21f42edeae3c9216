// Drains the ring in rounds, holds the samples against the kernel's clocks and hands them to the profiles.
#pragma once

#include <memory>

#include "sampler/batch.hpp"
#include "sampler/roster.hpp"
#include "sampler/unsampled.hpp"

namespace wick::sampler {

// All of it needs the sampler's lock.
class Collector {
public:
    Roster& roster() { return roster_; }

    // On the collector's thread: does what is due, and returns when to come again. `asked` forces a round.
    std::int64_t work(bool asked);

    // On any thread: a round that reads no perf event, and opens no file in the caller's descriptor table.
    void drain() {
        gap_detector_.check_signal_handler();
        round(false, true);
    }

    // After a round: tells a profile how much time its samples so far stand for.
    void report_progress(Subscription& subscription);

private:
    void poll(std::int64_t time, bool everyone);
    void round(bool on_collector, bool is_flush_requested);
    void read_ring();
    void end_thread(const capture::ThreadEndRecord& record);
    void measure(Watched& thread, bool on_collector);
    void measure_cpu(Watched& thread, bool on_collector);
    void resolve_run_queue_delays(Watched& thread, bool is_flush_requested);
    void settle(const Observation& observation);
    void close(Watched& thread, bool on_collector);
    bool retire(Watched& thread, bool on_collector);
    void refresh_name(Watched& thread, std::int64_t time);
    void deliver(const Sample& sample, const Watched& thread, capture::Source source, double weight,
                 std::uint64_t paused);
    [[nodiscard]] std::int64_t round_interval() const;

    // A thread with too little CPU time to hold its few samples against shares this with all such threads.
    Account& cpu_account(Watched& thread) { return thread.has_own_account ? thread.account : shared_account_; }

    Roster roster_;
    GapDetector gap_detector_;
    Batch batch_;
    Account shared_account_;
    std::int64_t shared_grain_ = 0;
    std::unique_ptr<capture::Memory::Copies> copies_;
    Random random_;
    std::int64_t last_round_ = 0, last_full_round_ = 0, last_poll_ = 0, next_poll_ = 0;
    std::int64_t flush_end_time_ = 0;
    std::vector<Watched*> polled_;
    unsigned polled_version_ = 0, known_modules_ = 0;
};

}  // namespace wick::sampler
