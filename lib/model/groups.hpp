// The roots that group samples by process, thread, step, label or state.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <wick/filter.hpp>

#include "model/data.hpp"

namespace wick::model {

// In the order of `State`, and spelled as there.
constexpr std::array<std::string_view, 5> state_names{"running", "runnable", "lock", "io", "sleep"};

// "worker (4242)", or as much of it as is known.
std::string thread_title(std::string_view name, std::int64_t tid);

// Leaves one thread for each name, with no pid and no tid.
void merge_threads_by_name(Data& data);

// Returns `data` without pids and tids, in its thread table and in root frames such as `app (pid 12)`, so that threads
// and processes of one name merge.
Data remove_ids(Data data);

// For `Rewrite::roots`. It refers to both arguments.
std::function<std::vector<std::string>(const Sample&)> group_roots(const Data& data, const Filter& filter);

}  // namespace wick::model
