// The flags that commands share. What they fill must outlive the parsing.
#pragma once

#include <string>

#include <wick/filter.hpp>

#include "commands.hpp"
#include "outputs.hpp"

namespace wick::cli {

// `-o`, `--format`, and flamegraph.pl's flags.
void add_output_flags(CLI::App& command, Outputs& outputs);

// After parsing.
bool has_drawing_flags(const CLI::App& command);

void add_filter_flags(CLI::App& command, Filter& filter);

// `-n`
void add_rows_flag(CLI::App& command, std::size_t& rows);

// "5" or "5%". Throws `Error`, which names `flag`.
double parse_percent(const std::string& flag, const std::string& text);

}  // namespace wick::cli
