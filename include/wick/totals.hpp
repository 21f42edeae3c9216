#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wick {

/// What one function, or one of its lines, weighs. Amounts are in `Recording::unit`.
struct FunctionTotal {
    std::string name;                   ///< The function.
    std::string file;                   ///< From `Recording::lines` alone.
    std::uint32_t line = 0;             ///< From `Recording::lines` alone.
    double self = 0;                    ///< In its own code.
    double total = 0;                   ///< With all that it calls. A recursion counts once.
    std::optional<double> self_ratio;   ///< The CPI, or other ratio, of `self`, if there are samples enough to tell.
    std::optional<double> total_ratio;  ///< The same of `total`.
};

/// What one thread weighs.
struct ThreadTotal {
    std::string name;      ///< Empty if unknown.
    std::int64_t pid = 0;  ///< 0 if unknown.
    std::int64_t tid = 0;  ///< 0 if unknown, or if it stands for many ended threads of one name.
    double total = 0;      ///< In `Recording::unit`.
};

/// All runs of one step inside the same steps, on any thread. Its times are exact wall time.
struct StepTotal {
    std::string name;                      ///< The step.
    std::size_t depth = 0;                 ///< The number of steps that hold it.
    std::uint64_t count = 0;               ///< Its runs.
    std::chrono::nanoseconds start{0};     ///< Of its first run, since the start of the recording.
    std::chrono::nanoseconds duration{0};  ///< Of all runs.
    std::chrono::nanoseconds self{0};      ///< `duration` less that of the steps inside it.
    double sampled = 0;                    ///< What the samples inside it weigh, in `Recording::unit`.
};

}  // namespace wick
