// Standard output and standard error.
#pragma once

#include <functional>
#include <string_view>

#include <wick/terminal.hpp>

namespace wick::cli {

// Prints "wick: MESSAGE" on standard error, as one line that is safe on a terminal.
void report(std::string_view message);

bool takes_control_codes(int descriptor);

// The width and colours of a descriptor. COLUMNS overrides the width, and NO_COLOR turns colour off.
Terminal terminal_of(int descriptor);

// Runs `write`, which writes to standard output. A reader that has gone, as after `| head`, is no error.
// SIGPIPE stays ignored, so start other programs first.
void to_standard_output(const std::function<void()>& write);

// Prints a table or other text that the library has made safe.
void print(std::string_view text);

}  // namespace wick::cli
