#include "time_range_table.hpp"

#include <cmath>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include <wick/filter.hpp>

#include "sketch.hpp"

namespace wick::test {
namespace {

using std::chrono::nanoseconds;

template <class Value>
Value read_field(std::istream& fields) {
    Value value{};
    if (!(fields >> value)) throw std::runtime_error("a row of time_ranges.txt has a missing or invalid field");
    return value;
}

std::int64_t read_time(std::istream& fields) { return std::llround(read_field<double>(fields) * Sketch::ms); }

std::vector<std::string> read_steps(std::istream& fields) {
    std::vector<std::string> steps;
    std::istringstream path(read_field<std::string>(fields));
    for (std::string step; std::getline(path, step, '/') && step != "-";) steps.push_back(step);
    return steps;
}

void read_sample(std::istream& fields, Sketch& sketch) {
    const auto tid = read_field<std::int64_t>(fields);
    const auto function = read_field<std::string>(fields);
    const State state = state_named(read_field<std::string>(fields));
    const Where attributes{
        .tid = tid, .steps = read_steps(fields), .state = state, .ms = read_field<std::int64_t>(fields)};
    const auto weight = static_cast<double>(read_time(fields));
    sketch.add(function, {weight}, read_field<std::uint64_t>(fields), attributes);
    sketch.data().samples.back().duration = read_time(fields);
}

void read_run(std::istream& fields, Sketch& sketch) {
    const Where attributes{
        .tid = read_field<std::int64_t>(fields), .steps = read_steps(fields), .ms = read_field<std::int64_t>(fields)};
    const auto duration_ms = read_field<std::int64_t>(fields);
    const auto self_ms = read_field<std::int64_t>(fields);
    sketch.run(attributes, duration_ms, self_ms, read_field<std::uint64_t>(fields));
    sketch.data().steps.back().idle_time = read_time(fields);
}

StepTotal read_step_total(std::istream& fields) {
    StepTotal step{.name = read_field<std::string>(fields), .start = nanoseconds(read_time(fields))};
    step.count = read_field<std::uint64_t>(fields);
    step.duration = nanoseconds(read_time(fields));
    step.self = nanoseconds(read_time(fields));
    step.sampled = static_cast<double>(read_time(fields));
    return step;
}

}  // namespace

TimeRangeTable read_time_range_table() {
    Sketch sketch({{"wall", "nanoseconds", 10 * Sketch::ms}});
    sketch.data().timed = true;
    sketch.data().start_time = 1'700'000'000'000 * Sketch::ms;
    sketch.data().duration = 400 * Sketch::ms;
    sketch.data().trust = Trust{.clock = Clock::wall, .rate = 100};
    std::vector<TimeRangeCase> cases;
    std::ifstream file(TIME_RANGE_TABLE_PATH);
    for (std::string line; std::getline(file, line);) {
        std::istringstream fields(line);
        std::string kind;
        fields >> kind;
        if (kind == "sample") read_sample(fields, sketch);
        if (kind == "run") read_run(fields, sketch);
        if (kind == "range") cases.push_back({nanoseconds(read_time(fields)), nanoseconds(read_time(fields))});
        if (kind == "step") cases.back().expected_steps.push_back(read_step_total(fields));
        if (kind == "function") {
            const auto name = read_field<std::string>(fields);
            cases.back().expected_self[name] = static_cast<double>(read_time(fields));
        }
    }
    if (cases.empty()) throw std::runtime_error("cannot read any range from " TIME_RANGE_TABLE_PATH);
    return {sketch.done(), cases};
}

}  // namespace wick::test
