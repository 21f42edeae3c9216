#include "formats/pprof_pruner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <string_view>
#include <utility>

#include "model/rewrite.hpp"

namespace wick::formats {
namespace {

using namespace model;

constexpr std::string_view merged_stacks_marker = "[merged stacks]", merged_labels_marker = "[merged labels]";

template <class Entry>
std::uint32_t append_entry(std::vector<Entry>& table, Entry entry) {
    table.push_back(std::move(entry));
    return static_cast<std::uint32_t>(table.size() - 1);
}

}  // namespace

PprofPruner::PprofPruner(Data data) {
    for (Frame& frame : data.frames) had_line_numbers_ |= std::exchange(frame.line, 0) != 0;
    // The copy gives frames, stacks and contexts that have become equal the same index.
    Data& copy = result_.data = rewritten(data, {});
    original_samples_ = copy.samples;
    original_stack_count_ = copy.stacks.size();
    rank_entries();

    const StringId frame_name = append_entry(copy.strings, std::string(merged_stacks_marker));
    const FunctionId function = append_entry(copy.functions, {.name = frame_name, .owner = Owner::marker});
    marker_frame_ = append_entry(copy.frames, {.function = function});
    const StringId thread_name = append_entry(copy.strings, std::string(merged_labels_marker));
    marker_thread_ = append_entry(copy.threads, {.name = thread_name});
}

void PprofPruner::rank_entries() {
    const Data& data = result_.data;
    std::vector<double> weights(data.stacks.size());
    std::map<std::pair<ThreadId, ContextId>, std::size_t> label_sets;
    for (std::size_t index = 0; index < data.samples.size(); ++index) {
        const Sample& sample = data.samples[index];
        const auto [it, is_new] = label_sets.try_emplace({sample.thread, sample.context}, weights.size());
        if (is_new) weights.push_back(0);
        label_set_entries_.push_back(it->second);
        weights[it->second] += std::abs(data.value(index));
        weights[sample.stack] += std::abs(data.value(index));
    }
    for (std::size_t stack = data.stacks.size() - 1; stack > 0; --stack) {
        weights[data.stacks[stack].callers] += weights[stack];
    }

    // A caller has a lower index than its callees and no less weight, so a stable sort ranks it before them.
    std::vector<std::size_t> order(weights.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t entry) { return weights[entry]; });
    ranks_.resize(order.size());
    for (std::size_t rank = 0; rank < order.size(); ++rank) ranks_[order[rank]] = rank;
}

// Returns the replacement of each original stack.
std::vector<StackId> PprofPruner::prune_stacks(std::size_t kept_count) {
    std::vector<Stack>& stacks = result_.data.stacks;
    stacks.resize(original_stack_count_);
    std::vector<StackId> replacements(original_stack_count_), marker_stacks(original_stack_count_);
    for (StackId stack = 1; stack < original_stack_count_; ++stack) {
        const StackId callers = stacks[stack].callers;
        if (replacements[callers] != callers) {
            replacements[stack] = replacements[callers];
        } else if (ranks_[stack] < kept_count) {
            replacements[stack] = stack;
        } else {
            StackId& marker_stack = marker_stacks[callers];
            if (marker_stack == empty_stack) marker_stack = append_entry(stacks, {callers, marker_frame_});
            replacements[stack] = marker_stack;
        }
    }
    return replacements;
}

const PprofPruner::Result& PprofPruner::prune(std::size_t kept_count) {
    const std::vector<StackId> replacements = prune_stacks(kept_count);
    Data& data = result_.data;
    data.samples = original_samples_;
    double total_weight = 0, merged_stack_weight = 0, merged_label_weight = 0;
    for (std::size_t index = 0; index < data.samples.size(); ++index) {
        Sample& sample = data.samples[index];
        const double weight = std::abs(data.value(index));
        total_weight += weight;
        if (replacements[sample.stack] != sample.stack) {
            sample.stack = replacements[sample.stack];
            merged_stack_weight += weight;
        }
        if (ranks_[label_set_entries_[index]] >= kept_count) {
            sample.thread = marker_thread_;
            sample.context = no_context;
            merged_label_weight += weight;
        }
    }

    std::vector<std::string>& warnings = result_.warnings;
    warnings.clear();
    if (had_line_numbers_) warnings.emplace_back("line numbers are omitted");
    if (merged_stack_weight > 0) {
        warnings.push_back(fmt::format("the lightest call paths, {:.3g}% of the total, end in {}",
                                       100 * merged_stack_weight / total_weight, merged_stacks_marker));
    }
    if (merged_label_weight > 0) {
        warnings.push_back(fmt::format("the lightest label sets, {:.3g}% of the total, have only thread_name={}",
                                       100 * merged_label_weight / total_weight, merged_labels_marker));
    }
    return result_;
}

}  // namespace wick::formats
