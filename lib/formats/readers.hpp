// A reader for each format. Each throws `Error` with a cause that reads on from "cannot read FILE: ".
#pragma once

#include <string_view>

#include "formats/input.hpp"
#include "formats/remarks.hpp"
#include "model/data.hpp"

namespace wick::formats {

// Tells the format by the content.
model::Data read_any(const Source& source, Remarks& remarks);

model::Data read_folded(Input& input, Remarks& remarks);
model::Data read_perf_script(Input& input, Remarks& remarks);
// speedscope's or stackprof's, as its keys tell.
model::Data read_json_profile(std::string_view text, Remarks& remarks);
model::Data read_pprof(std::string_view bytes);

}  // namespace wick::formats
