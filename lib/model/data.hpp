// The one form of a profile, which every reader fills and every writer reads. `Builder` makes it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <wick/basis.hpp>
#include <wick/clock.hpp>
#include <wick/trust.hpp>

namespace wick::model {

// Indexes into the tables of `Data`. Equal entries have equal indexes.
using StringId = std::uint32_t;
using FunctionId = std::uint32_t;
using FrameId = std::uint32_t;
using StackId = std::uint32_t;
using ThreadId = std::uint32_t;
using ContextId = std::uint32_t;

// Entry 0 of every table is its empty value.
constexpr StringId no_string = 0;
constexpr StackId empty_stack = 0;
constexpr ThreadId no_thread = 0;
constexpr ContextId no_context = 0;

// Whose code a function is.
enum class Owner : std::uint8_t {
    unknown,  // Imported, with nothing to tell by.
    user,
    library,  // Third-party code, and the C++ standard library wherever it is inlined.
    system,   // The C library, the loader, the vDSO and the kernel.
    marker,   // Not code: a process, a thread, a step, or one of the names below.
};

// The markers that stand for what a profile lacks.
constexpr std::string_view unsampled_marker = "[unsampled]";          // A root; its child gives the reason.
constexpr std::string_view incomplete_marker = "[incomplete stack]";  // A root, in place of the unknown callers.
constexpr std::string_view cut_marker = "[frames cut]";               // The middle of a very deep stack.

struct Function {
    StringId name = no_string;       // Short. Trees merge by it.
    StringId full_name = no_string;  // With templates and arguments; none if `name` says it all.
    StringId file = no_string;
    StringId module = no_string;  // The path of its executable or library.
    std::uint32_t line = 0;       // Where it is declared; 0 if unknown.
    Owner owner = Owner::unknown;

    bool operator==(const Function&) const = default;
};

// A place in a function.
struct Frame {
    FunctionId function = 0;
    std::uint32_t line = 0;  // In the function's file; 0 if unknown.
    bool inlined = false;    // Into the frame that calls it.

    bool operator==(const Frame&) const = default;
};

// A stack is its innermost frame and the stack of its callers, which always has a lower index.
struct Stack {
    StackId callers = empty_stack;
    FrameId frame = 0;
};

struct Thread {
    std::int64_t pid = 0;
    std::int64_t tid = 0;  // 0 if unknown, or if it stands for many ended threads of one name.
    StringId name = no_string;

    auto operator<=>(const Thread&) const = default;
};

// What the program said that it was doing.
struct Context {
    std::vector<StringId> steps;                        // Outermost first.
    std::vector<std::pair<StringId, StringId>> labels;  // Key and value; each key stands once.

    auto operator<=>(const Context&) const = default;
};

// One column of values, named as in pprof: cpu or wall in nanoseconds, cycles in count, a user's own in bytes.
struct Metric {
    std::string name;
    std::string unit;
    double period = 0;  // What one sample weighs, if it was sampled. wick records whole multiples of it.

    bool operator==(const Metric&) const = default;
};

// Asks for colour by one metric over another, as cycles over instructions. Both are indexes into `Data::metrics`.
struct Ratio {
    std::size_t numerator = 0;
    std::size_t denominator = 1;

    bool operator==(const Ratio&) const = default;
};

struct Sample {
    StackId stack = empty_stack;
    ThreadId thread = no_thread;
    ContextId context = no_context;
    State state = State::running;
    // The independent observations behind it, which set its noise. 0 for time that was measured and not sampled.
    std::uint64_t hits = 1;
    // Nanoseconds from the start to the end of the interval that it represents. It is negative for a sample that
    // arrived after the previous file of a rotation was cut. Without `Data::timed`, only the order of samples is known.
    std::int64_t time = 0;
    // The length of that interval, or 0 if it is to be derived. Read it through `get_sample_durations`.
    std::int64_t duration = 0;

    bool operator==(const Sample&) const = default;
};

// One run of a step. Times are exact, in nanoseconds of wall time.
struct StepRun {
    ContextId context = no_context;  // Its last step is the one that ran.
    ThreadId thread = no_thread;
    std::int64_t start = 0;  // Can be negative, like `Sample::time`.
    std::int64_t duration = 0;
    std::int64_t self = 0;    // `duration` less that of its child steps.
    std::uint64_t count = 1;  // Above 1 where a long timeline has merged runs: times are then the first start and sums.
    // The time from `start` to the last end, minus `duration`: pauses of the profile, and gaps between merged runs.
    std::int64_t idle_time = 0;
    bool is_continuation = false;  // Its first part is in the preceding recording. Merging joins the two.

    bool operator==(const StepRun&) const = default;
};

// Marks a diff: see diff.hpp.
struct Comparison {
    Basis basis = Basis::absolute;
    std::string trust_before;  // The earlier profile's line of trust. `Data::trust` is the later one's.

    bool operator==(const Comparison&) const = default;
};

struct Data {
    std::string title;  // The default heading.
    std::string name;   // Of the scope, benchmark or program: a path's %n.
    std::optional<Trust> trust;
    std::optional<Comparison> comparison;
    std::int64_t start_time = 0;   // Nanoseconds since 1970; 0 if unknown.
    std::int64_t duration = 0;     // Nanoseconds; 0 if unknown.
    std::uint64_t iterations = 0;  // Of a benchmark's loop; 0 for anything else.
    bool timed = false;            // Samples have times, and are sorted by them.

    std::vector<std::string> strings{1};
    std::vector<Function> functions{1};
    std::vector<Frame> frames{1};
    std::vector<Stack> stacks{1};
    std::vector<Thread> threads{1};
    std::vector<Context> contexts{1};

    std::vector<Metric> metrics;  // At least one. The first gives widths.
    std::optional<Ratio> ratio;
    std::vector<Sample> samples;
    std::vector<double> values;  // One for each metric, sample after sample.
    std::vector<StepRun> steps;

    [[nodiscard]] std::span<const double> values_of(std::size_t sample) const {
        return std::span(values).subspan(sample * metrics.size(), metrics.size());
    }
    [[nodiscard]] double value(std::size_t sample, std::size_t metric = 0) const {
        return values[sample * metrics.size() + metric];
    }
    [[nodiscard]] const Function& function_of(FrameId frame) const { return functions[frames[frame].function]; }
    [[nodiscard]] const std::string& name_of(FrameId frame) const { return strings[function_of(frame).name]; }
};

}  // namespace wick::model
