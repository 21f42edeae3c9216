// Copies of a profile with other stacks or fewer samples. Filters, pictures, merging and diffs are built on these.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/builder.hpp"

namespace wick::model {

// What becomes of each stack. The fields apply in their order, and all indexes are those of the original.
struct StackRules {
    // Whether the innermost frame of this stack stays. A dropped frame's own weight goes to its caller.
    std::function<bool(StackId)> keep_frame;
    // Names functions by their full names, so that overloads and template instances part.
    bool full_names = false;
    // New names for functions, by their present ones.
    std::map<std::string, std::string> renamed;
    // Makes one frame, the innermost, of neighbours that share a name.
    bool collapse_recursion = false;
    // Also where a library's function calls itself through a few inlined or standard helpers, as std::regex does. The
    // helpers then keep only the time after the last such call.
    bool collapse_cycles = false;
    // Puts the innermost frame at the root.
    bool reverse = false;
    // The marker for a sample that has lost all its frames. Without one, its stack is empty.
    std::string placeholder;
};

struct Rewrite {
    StackRules stacks;
    // By the sample's index. Empty keeps all.
    std::function<bool(std::size_t)> keep_sample;
    std::function<bool(const StepRun&)> keep_step;
    // The names of the markers to put before a sample's frames, outermost first. It is asked once for each
    // combination of thread, context and state.
    std::function<std::vector<std::string>(const Sample&)> roots;
    // The metrics to keep, in their new order. Empty keeps all.
    std::vector<std::size_t> metrics;
};

// The copy holds only the table entries that it uses. Samples keep their order.
Data rewritten(const Data& data, const Rewrite& rewrite);

// The same ratio where only the metrics at `columns` remain, in that order.
std::optional<Ratio> ratio_among(std::optional<Ratio> ratio, std::span<const std::size_t> columns);

// Gives `to` the fields of `from` that are about neither its tables nor its metrics.
void copy_heading(const Data& from, Data& to);

// Carries table entries from one profile into another as they are asked for, and gives their new indexes.
class Copier {
public:
    Copier(const Data& from, Builder& to, StackRules rules = {});

    // Puts the stack on top of `root`, a stack of the new profile. It is quickest while `root` stays the same.
    StackId stack(StackId stack, StackId root = empty_stack);
    Sample sample(Sample sample, StackId root = empty_stack);
    StepRun step(StepRun run);

private:
    struct CopiedStack {
        StackId root;
        StackId copy;
    };

    StringId string(StringId string);
    FrameId frame(FrameId frame);
    ThreadId thread(ThreadId thread);
    ContextId context(ContextId context);
    StackId push(StackId copy, StackId original, StackId root);

    const Data& from_;
    Builder& to_;
    StackRules rules_;
    std::vector<std::uint32_t> strings_, frames_, threads_, contexts_;
    std::vector<CopiedStack> stacks_;
    std::vector<StackId> pending_;
};

}  // namespace wick::model
