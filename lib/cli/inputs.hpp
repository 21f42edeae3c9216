// Reading the profiles that a command is given.
#pragma once

#include <string>
#include <vector>

#include <wick/filter.hpp>
#include <wick/recording.hpp>

namespace wick::cli {

// Reads and merges `files`, and reports the readers' warnings. No files, or `-`, means standard input. Throws `Error`
// if the result has neither samples nor a sampling summary, as after a recorder that failed.
Recording load_profiles(const std::vector<std::string>& files);

// `Recording::filtered`, with a warning if `filter` matches no sample.
Recording filter_with_warning(const Recording& recording, const Filter& filter);

// `Recording::filtered`, for a result that replaces an output. Throws `Error` if `filter` matches no sample.
Recording filter_for_output(const Recording& recording, const Filter& filter);

}  // namespace wick::cli
