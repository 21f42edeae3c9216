#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <wick/clock.hpp>
#include <wick/export.hpp>

namespace wick {

/// What samples can be grouped by.
enum class By : std::uint8_t {
    process,  ///< The process.
    thread,   ///< The thread.
    step,     ///< The step, under the steps that hold it.
    label,    ///< The value of one label.
    state,    ///< The thread's state.
};

/// One level of roots, put before each sample's functions.
struct Group {
    By by = By::thread;      ///< What each root stands for.
    std::string label = {};  ///< With `By::label`, its key.

#if __cplusplus >= 202002L
    /// Compares every field. It needs C++20.
    bool operator==(const Group&) const = default;
#endif
};

/// The part of a recording to keep, and how to arrange it: see `Recording::filtered`.
///
/// A sample stays if it passes every field that is set, and it matches a list if it matches any entry. Functions are
/// matched by RE2 expressions, anywhere in the name. Threads, steps and label values are matched whole, with the
/// shell's `*`, `?` and `[]`. Text that is exactly a name always matches it.
///
/// `from` and `to` clip: a wait or a step's run that crosses either keeps the part inside the range.
struct Filter {
    std::vector<std::string> focus = {};   ///< Keeps the samples whose stack has such a function.
    std::vector<std::string> ignore = {};  ///< Drops the samples whose stack has such a function.
    std::vector<std::string> hide = {};  ///< Takes such functions out of the stacks. Their callers get their own time.

    std::vector<std::string> threads = {};       ///< Keeps these threads, by name or id.
    std::vector<std::string> hide_threads = {};  ///< Drops these threads.
    std::vector<std::string> steps = {};         ///< Keeps what ran inside these steps, at any depth.
    std::vector<std::string> hide_steps = {};    ///< Drops what ran inside these steps.
    std::vector<std::string> labels = {};  ///< `KEY=VALUE`, or `KEY` for any value. Each key that is named must match.
    std::vector<std::string> hide_labels = {};  ///< Drops the samples with any of these labels.

    std::optional<std::chrono::nanoseconds> from = {};  ///< Since the start. It becomes the start of the result.
    std::optional<std::chrono::nanoseconds> to = {};    ///< Since the start, and not included.

    std::vector<State> states = {};  ///< Keeps the samples in these states.
    bool off_cpu = false;            ///< Keeps every state but `running`.

    bool own_code = false;            ///< Hides the functions of libraries and of the system.
    bool collapse_recursion = false;  ///< Makes one frame of a function that calls itself.
    bool full_names = false;          ///< Names and matches functions with their templates and arguments.

    std::string metric = {};  ///< The one of `Recording::metrics` that gives widths. Empty keeps the first.
    std::string per = {};     ///< Another metric, to colour by the ratio of the two.

    std::vector<Group> groups = {};  ///< Outermost first.
    bool ids = true;                 ///< Keeps pids and tids. Without them, threads or processes of one name merge.

    /// Throws `Error` for a bad expression, label or time range. `Recording::filtered` checks this too.
    WICK_API void check() const;

#if __cplusplus >= 202002L
    /// Compares every field. It needs C++20.
    bool operator==(const Filter&) const = default;
#endif
};

/// The state that is spelled `name` in `State`. Throws `Error`, with the known names, if there is none.
WICK_API State state_named(const std::string& name);

}  // namespace wick
