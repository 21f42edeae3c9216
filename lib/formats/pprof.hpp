// The field numbers of pprof's profile.proto, and the labels that wick gives its samples.
#pragma once

#include <protozero/types.hpp>

#include <array>
#include <string_view>

namespace wick::formats::pprof {

using Tag = protozero::pbf_tag_type;

namespace profile {
constexpr Tag sample_type = 1, sample = 2, mapping = 3, location = 4, function = 5, string_table = 6, time_nanos = 9,
              duration_nanos = 10, period_type = 11, period = 12, comment = 13, default_sample_type = 14;
// Not pprof's: other readers skip it. See saved_form.hpp.
constexpr Tag saved_form = 7769;
}  // namespace profile

namespace value_type {
constexpr Tag type = 1, unit = 2;
}
namespace sample {
constexpr Tag location_id = 1, value = 2, label = 3;
}
namespace label {
constexpr Tag key = 1, str = 2, num = 3, num_unit = 4;
}
namespace mapping {
constexpr Tag id = 1, filename = 5, has_functions = 7, has_inline_frames = 10;
}
namespace location {
constexpr Tag id = 1, mapping_id = 2, line = 4;
}
namespace line {
constexpr Tag function_id = 1, number = 2;
}
namespace function {
constexpr Tag id = 1, name = 2, system_name = 3, filename = 4, start_line = 5;
}

constexpr std::string_view pid_key = "pid", tid_key = "thread_id", thread_key = "thread_name", state_key = "state";
constexpr std::string_view step_key = "step", step_separator = " > ";
// In the order of `wick::State`.
constexpr std::array<std::string_view, 5> state_names{"running", "runnable", "lock", "io", "sleep"};

}  // namespace wick::formats::pprof
