// The JSON of Ruby's stackprof.
#pragma once

#include <string>
#include <vector>

#include "formats/json.hpp"
#include "formats/remarks.hpp"
#include "model/data.hpp"

namespace wick::formats {

// As it stands in the text.
struct StackprofFile {
    struct Frame {
        std::string id, name, file;
        std::uint32_t line = 0;
    };

    bool has_frames = false;
    std::string mode;
    double interval = 0, missed_samples = 0;
    std::vector<Frame> frames;
    std::vector<std::uint64_t> raw;        // For each run: its depth, that many ids from the root, and its samples.
    std::vector<std::uint32_t> raw_lines;  // In the same shape, with lines in place of ids.
    std::vector<double> deltas;            // The microseconds before each sample.

    // They fill this object.
    std::vector<JsonField> fields();
};

model::Data to_data(const StackprofFile& file, Remarks& remarks);

}  // namespace wick::formats
