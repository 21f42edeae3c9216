// The subcommands. Each adds its flags to `command`, and returns what to do once they are parsed.
#pragma once

#include <functional>

namespace CLI {
class App;
}

namespace wick::cli {

// Returns the exit status. What it throws is reported, with the status `error_status`.
using Action = std::function<int()>;

constexpr int error_status = 2;

Action run_command(CLI::App& command);
Action convert_command(CLI::App& command);
Action top_command(CLI::App& command);
Action diff_command(CLI::App& command);

}  // namespace wick::cli
