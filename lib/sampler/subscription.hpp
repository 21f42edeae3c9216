// One profile's share of the samples: those of its threads and of its stretch of time, at its own rate.
#pragma once

#include <array>
#include <atomic>

#include "sampler/account.hpp"
#include "sampler/sink.hpp"
#include "sampler/step_log.hpp"
#include "sampler/watched.hpp"

namespace wick::sampler {

class Subscription {
public:
    Subscription(Request request, Sink& sink);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

    // These two take no lock. The first pause throws `Error` if too many other profiles use pauses.
    void pause();
    void resume();
    // Once it has had its last sample. Later ones would pass for paused with the next profile that gets its bit.
    void clear_pause_bit();

    [[nodiscard]] const Request& request() const { return request_; }
    [[nodiscard]] Sink& sink() const { return sink_; }
    [[nodiscard]] std::int64_t start() const { return start_; }
    // False in the child of a fork.
    [[nodiscard]] bool is_of_this_process() const;

    // All else needs the sampler's lock.

    void keep_to(Slot& slot);
    [[nodiscard]] Slot* slot() const { return slot_; }
    [[nodiscard]] std::uint32_t serial() const { return serial_; }
    [[nodiscard]] bool covers(const Watched& thread) const { return slot_ == nullptr || serial_ == thread.info.serial; }

    // The source's samples go to this metric.
    void take_from(capture::Source source, std::size_t metric) { metrics_[source] = static_cast<int>(metric); }
    [[nodiscard]] bool takes(capture::Source source) const { return metrics_[source] >= 0; }
    // What it needs of the tick timer.
    [[nodiscard]] std::int64_t timer_period() const;
    [[nodiscard]] bool needs_fine_clock() const;
    // Its rounds read files or perf events.
    [[nodiscard]] bool needs_collector() const;

    // `fork_time` is 0 unless it is to count from the start of this process.
    void begin(std::int64_t fork_time);
    [[nodiscard]] bool began_at_fork() const { return began_at_fork_; }
    // Samples after this moment are not its own.
    void end();

    // `weight` is exact; `paused` is the mask of that moment.
    void deliver(Sample sample, const Watched& thread, capture::Source source, double weight, std::uint64_t paused);
    void count_dropped(std::uint64_t samples) { dropped_ += samples; }
    // Books a thread's wall time up to `until`.
    void count_life(const Watched& thread, std::int64_t until);
    void thread_ended(const Watched& thread);
    // See `StepLog::deliver`.
    void deliver_steps(const std::map<std::uint32_t, Watched>& threads, bool cut) {
        steps_.deliver(sink_, threads, cut);
    }
    void close_steps() { steps_.close(); }
    // When it has ended, or now.
    [[nodiscard]] std::int64_t latest() const { return std::min(end_, capture::now()); }
    // Tells the sink what was used up to `time`, to which the live threads have been booked.
    void report_progress(std::int64_t time);

private:
    [[nodiscard]] bool holds_pause_bit() const;
    [[nodiscard]] std::atomic<std::uint64_t>* pause_mask() const;
    void read_cpu_clock();

    Request request_;
    Sink& sink_;
    pid_t pid_;
    unsigned process_generation_;
    Resampler resampler_;
    std::array<int, capture::source_count> metrics_;
    Slot* slot_ = nullptr;
    std::uint32_t serial_ = 0;
    pid_t tid_ = 0;
    std::atomic<std::uint64_t> pause_bit_ = 0;
    StepLog steps_;

    bool began_at_fork_ = false;
    std::int64_t start_ = never, end_ = never, reported_at_ = never;
    std::int64_t cpu_ = 0, reported_cpu_ = 0, life_ = 0;
    double weight_running_ = 0, weight_paused_ = 0;
    std::uint64_t dropped_ = 0;
};

void forget_pauses_in_child();

}  // namespace wick::sampler
