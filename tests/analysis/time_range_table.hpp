// Reads time_ranges.txt.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include <wick/recording.hpp>
#include <wick/totals.hpp>

namespace wick::test {

struct TimeRangeCase {
    std::chrono::nanoseconds from{0}, to{0};
    std::map<std::string, double> expected_self;  // In nanoseconds, by function.
    std::vector<StepTotal> expected_steps;
};

struct TimeRangeTable {
    Recording recording;
    std::vector<TimeRangeCase> cases;
};

TimeRangeTable read_time_range_table();

}  // namespace wick::test
