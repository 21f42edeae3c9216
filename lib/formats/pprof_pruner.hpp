// Reduces a profile's detail, but not its total, for a server that takes one body of a limited size.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/data.hpp"

namespace wick::formats {

// An entry is a call path from the root, or a label set (a thread and a context). Entries are ranked by their inclusive
// weight. A call path that is kept has its exact inclusive and self weights, and a label set its exact total.
class PprofPruner {
public:
    struct Result {
        model::Data data;
        std::vector<std::string> warnings;  // What was merged or omitted.
    };

    // Drops line numbers, so that a function's weight is not spread over many light entries.
    explicit PprofPruner(model::Data data);

    [[nodiscard]] std::size_t get_entry_count() const { return ranks_.size(); }

    // Keeps the `kept_count` heaviest entries. The callees that a call path loses become one marker frame, and the
    // other label sets become one. The result is valid until the next call.
    const Result& prune(std::size_t kept_count);

private:
    void rank_entries();
    std::vector<model::StackId> prune_stacks(std::size_t kept_count);

    Result result_;
    std::vector<model::Sample> original_samples_;
    std::size_t original_stack_count_ = 0;
    // Entries are indexed by StackId, and the label sets follow the stacks.
    std::vector<std::size_t> ranks_;
    std::vector<std::size_t> label_set_entries_;  // For each sample.
    model::FrameId marker_frame_ = 0;
    model::ThreadId marker_thread_ = model::no_thread;
    bool had_line_numbers_ = false;
};

}  // namespace wick::formats
