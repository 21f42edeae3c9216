// A profile while it is gathered: stacks of places that have no names yet. Each table has a limit, past which the
// detail goes and the time stays.
#pragma once

#include <tsl/robin_map.h>

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <wick/trust.hpp>

#include "sampler/sink.hpp"
#include "scope/timeline.hpp"

namespace wick::scope {

// Places in no module stand for these. A `sampler::Gap` is `first_gap` plus its number.
enum Marker : capture::Place { unknown_code, frames_cut, incomplete, too_many_stacks, unsampled, first_gap };

struct RawProfile {
    static constexpr std::size_t frame_limit = 1 << 20, context_limit = 1 << 16, thread_limit = 4096;
    static constexpr std::size_t open_run_limit = 1 << 15;

    struct Stack {
        std::uint32_t callers = 0;
        capture::Place place = 0;

        bool operator==(const Stack&) const = default;
    };

    struct Thread {
        pid_t pid = 0;  // Both 0 where it stands for all later threads of its name.
        pid_t tid = 0;
        std::string name;
        std::string program;
        bool ended = false;
    };

    RawProfile(sampler::Request request, std::int64_t start);

    // Gives the index that its samples are to be added under.
    std::uint32_t add_thread(Thread thread);
    void update_thread(std::uint32_t index, const std::string& name, bool ended);

    void add(const sampler::Sample& sample, std::uint32_t thread);
    // Joins the parts of a run that was reported while it was open.
    void add_step(const sampler::StepRun& run, std::uint32_t thread);
    void add(const sampler::Progress& progress);
    // Time that is known to have been used, and of which nothing else is known.
    void add_unsampled(sampler::Gap gap, std::int64_t time, std::int64_t amount);
    void note(std::string_view text);

    // Gives all that has been gathered, closed, and goes on as the next piece.
    RawProfile cut();

    sampler::Request request;
    std::int64_t start = 0, end = 0;  // On the monotonic clock.
    Trust trust;
    Timeline timeline;
    Timeline steps{Timeline::usual_limit / 2};
    std::vector<Stack> stacks{1};
    std::vector<Thread> threads{1};
    std::map<std::string, std::uint32_t, std::less<>> contexts{{"", 0}};
    // In the order in which they were first seen.
    std::vector<capture::ModuleId> modules;

private:
    struct StackHash {
        std::size_t operator()(const Stack& stack) const;
    };

    // Adds the open step runs, and a box for what the clocks measured beyond the samples if that is more than rounding.
    void close();

    std::uint32_t stack_of(const sampler::Sample& sample);
    std::uint32_t extend(std::uint32_t callers, capture::Place place);
    std::uint32_t context_of(std::string_view bytes);

    tsl::robin_map<Stack, std::uint32_t, StackHash> stack_indexes_;
    std::map<std::pair<std::string, std::string>, std::uint32_t> merged_threads_;
    std::map<sampler::Gap, std::int64_t> unsampled_;
    std::map<sampler::Gap, std::int64_t> unsampled_end_times_;
    // The runs that may be continued, by their end time, tid and sequence id.
    std::map<std::tuple<std::int64_t, pid_t, std::uint64_t>, Timeline::Entry> open_runs_;
    // Of the first metric.
    double total_ = 0, with_stack_ = 0;
    // What earlier pieces hold beyond their clocks. A sample can land in one piece and its time in the next.
    double surplus_ = 0;
};

}  // namespace wick::scope
