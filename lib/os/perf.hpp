// Perf events of one thread. They count in user mode only, which is all that an ordinary user may request.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

namespace wick::os {

struct PerfEvent {
    std::uint32_t type = 0;
    std::uint64_t config = 0;
    double usual_rate = 0;  // For each CPU second. It sets the first period.

    [[nodiscard]] bool is_hardware() const;
    // Compares what is counted, and ignores `usual_rate`.
    [[nodiscard]] bool is_same_event(const PerfEvent& other) const {
        return type == other.type && config == other.config;
    }
    bool operator==(const PerfEvent&) const = default;
};

// A thread's CPU time, by a timer that is not tied to the kernel's tick.
PerfEvent task_clock();

// By perf's names: `cycles`, `page-faults`, `LLC-load-misses`, or `r01c2` for a raw event.
std::optional<PerfEvent> find_perf_event(std::string_view name);
std::string perf_event_names();

// The processor's PMUs, as sysfs lists them.
struct CorePmus {
    bool has_pmu = false;
    std::vector<std::uint32_t> hybrid_types;  // One for each core type of a hybrid processor, otherwise empty.
};
CorePmus find_core_pmus(const std::string& devices_directory = "/sys/bus/event_source/devices");

// The events to open so that `event` is counted on every core.
std::vector<PerfEvent> expand_for_core_types(const PerfEvent& event, const CorePmus& pmus);

// The cause and the remedy, for the errno value of a counter that could not be opened.
std::string explain_perf_failure(const PerfEvent& event, int error, const CorePmus& pmus = find_core_pmus());

// RLIMIT_SIGPENDING, which all processes of the user share.
std::int64_t get_pending_signal_limit();

// The highest rate in Hz that stays clear of the kernel's throttling. The kernel lowers its limit at run time.
int read_max_sampling_rate();

// The counts of one event on each kind of core.
struct PerfCount {
    std::uint64_t value = 0;
    std::uint64_t time_enabled = 0;
    std::uint64_t time_running = 0;  // Less, while events take turns on the hardware.

    // Each kind of core counts only while the thread is there, though all are enabled throughout.
    void add_core_kind(const PerfCount& other);
    // What a count since `before` is multiplied by, to stand for all of that time. 0 if the event never ran.
    [[nodiscard]] double scale_since(const PerfCount& before) const;
};

class PerfCounter {
public:
    // Opens a disabled event that sends `signal` to the thread every `period` events, or only counts if `period` is 0.
    // Returns 0 or an errno value.
    int open(const PerfEvent& event, pid_t tid, std::int64_t period, int signal);
    // With a `signal_limit` above 0, the kernel disables the event after that many signals in total. Never set one for
    // `task_clock()`: reaching it hangs Linux 6.16 and 6.17. Returns 0 or an errno value.
    int start(int signal_limit = 0);
    [[nodiscard]] std::optional<PerfCount> read() const;

    // One for each kind of core, three at most.
    [[nodiscard]] const std::vector<Descriptor>& descriptors() const { return descriptors_; }
    [[nodiscard]] bool is_open() const { return !descriptors_.empty(); }
    // Whether too few descriptors remain for reading /proc and for replacing a sampling event.
    [[nodiscard]] bool is_near_descriptor_limit() const;

private:
    std::vector<Descriptor> descriptors_;
};

// Calls `open(period)` until it returns anything but EINVAL, and doubles `period` each time. Several Intel processors
// reject periods below 32 or 128.
template <class Open>
int open_with_supported_period(std::int64_t& period, Open open) {
    for (;; period *= 2) {
        const int error = open(period);
        if (error != EINVAL || period >= 128) return error;
    }
}

}  // namespace wick::os
