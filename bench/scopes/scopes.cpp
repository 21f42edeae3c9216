// What it costs to mark work and to open and close a profile. Each job prints nanoseconds.
#include <gperftools/profiler.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <vector>

#include <wick/wick.hpp>

namespace {

// The median of `batches` means, so that a preemption does not count.
template <class Work>
double time_of(int batches, int calls, Work work) {
    std::vector<double> times;
    for (int batch = 0; batch < batches; ++batch) {
        const auto start = std::chrono::steady_clock::now();
        for (int call = 0; call < calls; ++call) work();
        times.push_back(std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    std::ranges::sort(times);
    return times[times.size() / 2] / calls;
}

template <class Work>
double time_of_small(Work work) {
    return time_of(501, 2000, work);
}

template <class Work>
double time_of_large(Work work) {
    return time_of(301, 1, work);
}

double step() {
    const wick::Step outer("request");
    return time_of_small([] {
               std::ignore = wick::Step("query");
               std::ignore = wick::Step("render page");
           }) /
           2;
}

double label() {
    return time_of_small([] { const wick::Label route("route", "/orders/recent"); });
}

// Of one call.
double pause_and_resume() {
    wick::Profile profile;
    return time_of_small([&] { profile.pause(), profile.resume(); }) / 2;
}

double pause_in_step() {
    const wick::Step step("request");
    return pause_and_resume();
}

double event() {
    wick::Events events("queries");
    return time_of(101, 200, [&] { events.record(); });
}

// A profile that is neither stopped nor saved looks up no names.
void open_and_close(const wick::Options& options = {}) { const wick::Profile profile(options); }

void start_and_stop_peer() {
    ProfilerStart("/dev/null");
    ProfilerStop();
}

template <class Job>
double while_profiled(Job job) {
    const wick::Profile profile;
    return job();
}

}  // namespace

int main(int argc, char** argv) {
    const auto opening = [](const wick::Options& options = {}) {
        return time_of_large([&] { open_and_close(options); });
    };
    const std::map<std::string, std::function<double()>> jobs{
        {"clock", [] { return time_of_small([] { std::chrono::steady_clock::now(); }); }},
        {"pause", pause_and_resume},
        {"pause-in-step", pause_in_step},
        {"step-off", step},
        {"step-on", [] { return while_profiled(step); }},
        {"label-off", label},
        {"label-on", [] { return while_profiled(label); }},
        {"event", event},
        {"first", [] { return time_of(1, 1, [] { open_and_close(); }); }},
        {"cold", opening},
        {"nested", [&] { return while_profiled(opening); }},
        {"nested-current",
         [&] { return while_profiled([&] { return opening({.threads = wick::Threads::current}); }); }},
        {"peer-first", [] { return time_of(1, 1, start_and_stop_peer); }},
        {"peer", [] { return time_of_large(start_and_stop_peer); }}};
    if (argc != 2 || !jobs.contains(argv[1])) return std::fputs("usage: bench_scopes JOB, as in run.sh\n", stderr), 2;
    std::printf("%f\n", jobs.at(argv[1])());
}
