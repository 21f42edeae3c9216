#include "scope/request.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <map>

#include <wick/error.hpp>

#include "capture/handler.hpp"
#include "os/own_thread.hpp"
#include "os/perf.hpp"

namespace wick {
namespace scope {
namespace {

constexpr int highest_rate = 10'000;

void check_rate(std::string_view option, int rate, std::string_view given) {
    if (rate >= 1 && rate <= highest_rate) return;
    throw Error(fmt::format("{} must be a whole number from 1 to 10,000 Hz, not '{}'", option, given));
}

std::string metric_for(std::string_view option, const std::string& name) {
    if (name == "cpu" || name == "cpu-clock" || name == "task-clock") return std::string(sampler::time_metric);
    const std::optional<os::PerfEvent> event = os::find_perf_event(name);
    if (!event) throw Error(fmt::format("{} must be cpu, {}, not '{}'", option, os::perf_event_names(), name));
    os::run_aside([&] {
        if (const int error = os::PerfCounter().open(*event, gettid(), 1 << 30, capture::reserved_signal)) {
            throw Error(fmt::format("cannot count {}: {}", name, os::explain_perf_failure(*event, error)));
        }
    });
    return name;
}

}  // namespace

sampler::Request request_for(const Options& options) {
    check_rate("rate", options.rate, std::to_string(options.rate));
    if (options.clock != Clock::cpu && options.clock != Clock::wall) throw Error("clock must be cpu or wall");
    if (options.threads != Threads::all && options.threads != Threads::current) {
        throw Error("threads must be all or current");
    }
    sampler::Request request{.rate = options.rate,
                             .clock = options.clock,
                             .this_thread_only = options.threads == Threads::current,
                             .paused = options.paused};
    const bool names_events = !options.event.empty() || !options.per.empty();
    if (!options.cpi && !names_events) return request;

    if (options.cpi && names_events)
        throw Error("cpi is short for event cycles per instructions: give one or the other");
    if (options.clock == Clock::wall)
        throw Error("events are counted on the processor, so they need clock cpu, not wall");
    request.metrics = {metric_for("event", options.cpi ? "cycles" : options.event.empty() ? "cpu" : options.event)};
    if (options.cpi || !options.per.empty()) {
        request.metrics.push_back(metric_for("per", options.cpi ? "instructions" : options.per));
        if (request.metrics[0] == request.metrics[1]) throw Error("event and per must differ");
    }
    return request;
}

}  // namespace scope

int parse_rate(std::string_view option, std::string_view text) {
    int rate = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), rate);
    scope::check_rate(option, error == std::errc{} && end == text.end() ? rate : 0, text);
    return rate;
}

Clock parse_clock(std::string_view option, std::string_view text) {
    if (text != "cpu" && text != "wall") throw Error(fmt::format("{} must be cpu or wall, not '{}'", option, text));
    return text == "cpu" ? Clock::cpu : Clock::wall;
}

std::chrono::nanoseconds parse_time(std::string_view option, std::string_view text) {
    const std::map<std::string_view, double> units{{"ns", 1}, {"us", 1e3}, {"µs", 1e3},   {"ms", 1e6},  {"s", 1e9},
                                                   {"", 1e9}, {"m", 6e10}, {"min", 6e10}, {"h", 3.6e12}};
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    std::string_view unit(end, text.end());
    if (unit.starts_with(' ')) unit.remove_prefix(1);
    const double time = error == std::errc{} && units.contains(unit) ? number * units.at(unit) : -1;
    if (time >= 0 && time <= 3.6e18) return std::chrono::nanoseconds(std::llround(time));
    throw Error(fmt::format("{} must be a time in ns, us, ms, s, m or h, such as 30s, not '{}'", option, text));
}

std::optional<std::string> setting(const char* variable) {
    const char* value = secure_getenv(variable);
    return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

Options options_from_environment() {
    Options options;
    if (const auto rate = setting("WICK_RATE")) options.rate = parse_rate("WICK_RATE", *rate);
    if (const auto clock = setting("WICK_CLOCK")) options.clock = parse_clock("WICK_CLOCK", *clock);
    return options;
}

}  // namespace wick
