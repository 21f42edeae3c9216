// Recordings with known contents.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <wick/recording.hpp>

#include "model/builder.hpp"

namespace wick::test {

// All of a sample but its stack and its weight.
struct Where {
    std::string thread;
    std::int64_t tid = 0;
    std::vector<std::string> steps;
    std::map<std::string, std::string> labels;
    State state = State::running;
    std::int64_t ms = 0;
};

class Sketch {
public:
    static constexpr std::int64_t pid = 100;
    static constexpr std::int64_t ms = 1'000'000;

    // By default CPU time, sampled each millisecond.
    explicit Sketch(std::vector<model::Metric> metrics = {{"cpu", "nanoseconds", ms}});

    // `stack` is as in folded text. A frame `f<int>@12` is the line 12 of a function with the short name `f`. Names
    // that start with `lib_` are a library's.
    Sketch& add(std::string_view stack, std::uint64_t periods, const Where& where = {});
    Sketch& add(std::string_view stack, const std::vector<double>& values, std::uint64_t hits, const Where& where = {});
    Sketch& run(const Where& where, std::int64_t duration_ms, std::int64_t self_ms, std::uint64_t count = 1);

    model::Data& data() { return builder_.data(); }
    Recording done();

private:
    model::Sample sample(const Where& where);

    model::Builder builder_;
};

// 100 ms on the wall clock of a server with three threads, steps, labels and a line of trust.
Recording server();

// The recording as folded text.
std::string folded(const Recording& recording);

}  // namespace wick::test
