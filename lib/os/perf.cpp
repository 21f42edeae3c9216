#include "os/perf.hpp"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "os/proc.hpp"

namespace wick::os {
namespace {

struct Named {
    std::string_view name;
    PerfEvent event;
};

constexpr PerfEvent read_misses(std::uint64_t cache, double usual_rate) {
    return {PERF_TYPE_HW_CACHE, cache | (PERF_COUNT_HW_CACHE_OP_READ << 8) | (PERF_COUNT_HW_CACHE_RESULT_MISS << 16),
            usual_rate};
}

constexpr auto known_events = std::to_array<Named>({
    {"cycles", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 3e9}},
    {"instructions", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 4e9}},
    {"ref-cycles", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, 3e9}},
    {"branches", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 6e8}},
    {"branch-misses", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 1e7}},
    {"cache-references", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, 5e7}},
    {"cache-misses", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 1e7}},
    {"stalled-cycles-frontend", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, 5e8}},
    {"stalled-cycles-backend", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, 1e9}},
    {"L1-dcache-load-misses", read_misses(PERF_COUNT_HW_CACHE_L1D, 5e7)},
    {"L1-icache-load-misses", read_misses(PERF_COUNT_HW_CACHE_L1I, 1e7)},
    {"LLC-load-misses", read_misses(PERF_COUNT_HW_CACHE_LL, 5e6)},
    {"dTLB-load-misses", read_misses(PERF_COUNT_HW_CACHE_DTLB, 5e6)},
    {"iTLB-load-misses", read_misses(PERF_COUNT_HW_CACHE_ITLB, 1e6)},
    {"page-faults", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1e4}},
    {"minor-faults", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, 1e4}},
    {"major-faults", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, 1e2}},
});

rlim_t limit_on(int resource) {
    rlimit limit{};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

}  // namespace

bool PerfEvent::is_hardware() const { return type != PERF_TYPE_SOFTWARE; }

PerfEvent task_clock() { return {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 1e9}; }

std::optional<PerfEvent> find_perf_event(std::string_view name) {
    const auto known = std::ranges::find(known_events, name, &Named::name);
    if (known != known_events.end()) return known->event;
    PerfEvent raw{PERF_TYPE_RAW, 0, 1e8};
    if (!name.starts_with('r')) return {};
    const auto [end, error] = std::from_chars(name.data() + 1, name.data() + name.size(), raw.config, 16);
    return error == std::errc{} && end == name.data() + name.size() ? std::optional(raw) : std::nullopt;
}

std::string perf_event_names() {
    std::string names;
    for (const Named& known : known_events) names.append(known.name).append(", ");
    return names + "or a raw event such as r01c2";
}

CorePmus find_core_pmus(const std::string& devices_directory) {
    CorePmus pmus;
    for (const char* name : {"cpu_core", "cpu_atom", "cpu_lowpower"}) {
        if (const auto type = read_small_file((devices_directory + "/" + name + "/type").c_str())) {
            pmus.hybrid_types.push_back(static_cast<std::uint32_t>(std::strtoul(type->c_str(), nullptr, 10)));
        }
    }
    pmus.has_pmu = !pmus.hybrid_types.empty() || read_small_file((devices_directory + "/cpu/type").c_str());
    return pmus;
}

std::vector<PerfEvent> expand_for_core_types(const PerfEvent& event, const CorePmus& pmus) {
    if (!event.is_hardware() || pmus.hybrid_types.empty()) return {event};
    std::vector<PerfEvent> events;
    events.reserve(pmus.hybrid_types.size());
    for (const std::uint32_t type : pmus.hybrid_types) {
        events.push_back(event.type == PERF_TYPE_RAW
                             ? PerfEvent{type, event.config}
                             : PerfEvent{event.type, event.config | (std::uint64_t{type} << PERF_PMU_TYPE_SHIFT)});
    }
    return events;
}

std::int64_t get_pending_signal_limit() {
    return static_cast<std::int64_t>(std::min<rlim_t>(limit_on(RLIMIT_SIGPENDING), INT_MAX));
}

// The kernel enforces its limit in each tick. Half of it leaves a margin for jitter.
int read_max_sampling_rate() {
    const std::optional<std::string> limit = read_small_file("/proc/sys/kernel/perf_event_max_sample_rate");
    return limit ? std::max(1, std::atoi(limit->c_str()) / 2) : INT_MAX;
}

std::string explain_perf_failure(const PerfEvent& event, int error, const CorePmus& pmus) {
    if (event.is_hardware() && pmus.has_pmu && (error == ENOENT || error == EINVAL)) {
        return std::string(pmus.hybrid_types.empty() ? "this processor" : "a core type of this processor") +
               " does not support the event. `perf list` shows the supported events";
    }
    if (event.is_hardware() && pmus.has_pmu && error == EOPNOTSUPP) {
        return "this processor's PMU cannot sample the event. Use a software event such as page-faults";
    }
    if (event.is_hardware() && (error == ENOENT || error == EOPNOTSUPP || error == ENODEV)) {
        return "this machine has no hardware counter (PMU) for it, as in most virtual machines. Run on bare metal or "
               "turn on the virtual PMU, or use a software event such as page-faults";
    }
    if (error == EACCES || error == EPERM || error == ENOSYS) {
        return "perf events are denied. Set kernel.perf_event_paranoid to 2 or less, and in a container allow "
               "perf_event_open (Docker: --cap-add PERFMON)";
    }
    if (error == ENODEV) return "this kernel has no perf events";
    if (error == EOVERFLOW) {
        return "the limit of " + std::to_string(get_pending_signal_limit()) +
               " pending signals is too low. Raise `ulimit -i`";
    }
    return std::string("perf_event_open failed: ") + std::strerror(error);
}

void PerfCount::add_core_kind(const PerfCount& other) {
    value += other.value;
    time_running += other.time_running;
    time_enabled = std::max(time_enabled, other.time_enabled);
}

double PerfCount::scale_since(const PerfCount& before) const {
    if (time_enabled == before.time_enabled) return 1;
    if (time_running == before.time_running) return 0;
    return std::max(1.0, static_cast<double>(time_enabled - before.time_enabled) /
                             static_cast<double>(time_running - before.time_running));
}

// Events are not grouped. A group is scheduled whole or never, and its members' counts at a sample would give each
// function the events of whatever ran before it.
int PerfCounter::open(const PerfEvent& event, pid_t tid, std::int64_t period, int signal) {
    std::vector<Descriptor> opened;
    for (const PerfEvent& kind : expand_for_core_types(event, event.is_hardware() ? find_core_pmus() : CorePmus{})) {
        perf_event_attr attributes{.type = kind.type, .size = sizeof attributes, .config = kind.config};
        attributes.sample_period = static_cast<std::uint64_t>(period);
        attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attributes.disabled = attributes.exclude_kernel = attributes.exclude_hv = 1;
        const auto number =
            static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC));
        if (number < 0) return errno;
        opened.emplace_back(number);
        if (period == 0) continue;
        const f_owner_ex owner{F_OWNER_TID, tid};
        if (fcntl(number, F_SETOWN_EX, &owner) != 0 || fcntl(number, F_SETSIG, signal) != 0 ||
            fcntl(number, F_SETFL, O_ASYNC) != 0) {
            return errno;
        }
    }
    // When the queue of signals is full, the kernel sends SIGIO, which kills.
    if (get_pending_signal_limit() < 1024) return EOVERFLOW;
    descriptors_ = std::move(opened);
    return 0;
}

int PerfCounter::start(int signal_limit) {
    for (const Descriptor& descriptor : descriptors_) {
        const int descriptor_limit = std::max(1, signal_limit / static_cast<int>(descriptors_.size()));
        const int result = signal_limit > 0 ? ioctl(descriptor.get(), PERF_EVENT_IOC_REFRESH, descriptor_limit)
                                            : ioctl(descriptor.get(), PERF_EVENT_IOC_ENABLE, 0);
        if (result != 0) return errno;
    }
    return 0;
}

bool PerfCounter::is_near_descriptor_limit() const {
    constexpr rlim_t spare_descriptor_count = 6;
    return is_open() &&
           static_cast<rlim_t>(descriptors_.back().get()) + spare_descriptor_count >= limit_on(RLIMIT_NOFILE);
}

std::optional<PerfCount> PerfCounter::read() const {
    PerfCount sum;
    for (const Descriptor& descriptor : descriptors_) {
        PerfCount count;
        if (::read(descriptor.get(), &count, sizeof count) != sizeof count) return {};
        sum.add_core_kind(count);
    }
    return sum;
}

}  // namespace wick::os
