#include "model/rewrite.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>

namespace wick::model {
namespace {

constexpr std::uint32_t not_copied = std::numeric_limits<std::uint32_t>::max();

template <class Copy>
std::uint32_t once(std::uint32_t& slot, const Copy& copy) {
    if (slot == not_copied) slot = copy();
    return slot;
}

std::vector<std::size_t> indexes_below(std::size_t count) {
    std::vector<std::size_t> indexes(count);
    std::iota(indexes.begin(), indexes.end(), 0);
    return indexes;
}

// The stack of root markers for each of the `kept` samples.
std::vector<StackId> root_stacks(const Data& data, std::span<const std::size_t> kept, const Rewrite& rewrite,
                                 Builder& builder) {
    std::vector<StackId> roots(kept.size(), empty_stack);
    if (!rewrite.roots) return roots;
    std::map<std::tuple<ThreadId, ContextId, State>, StackId> known;
    for (std::size_t i = 0; i < kept.size(); ++i) {
        const Sample& sample = data.samples[kept[i]];
        const auto [place, is_new] = known.try_emplace({sample.thread, sample.context, sample.state}, empty_stack);
        if (is_new) {
            for (const std::string& name : rewrite.roots(sample)) {
                place->second = builder.stack(place->second, builder.named_frame(name, Owner::marker));
            }
        }
        roots[i] = place->second;
    }
    return roots;
}

// The callers of the frame that `next` repeats, if only a library's helpers stand between the two. Or else `stack`.
StackId before_cycle(const Data& data, StackId stack, FrameId next) {
    constexpr int most_helpers = 8;
    // Code without a name goes by its library's, in brackets, and may be many functions.
    if (data.function_of(next).owner != Owner::library || data.name_of(next).starts_with('[')) return stack;
    StackId at = stack;
    for (int helpers = 0; helpers <= most_helpers; ++helpers) {
        const auto [callers, frame] = data.stacks[at];
        if (data.function_of(frame).owner != Owner::library) break;
        if (data.function_of(frame).name == data.function_of(next).name) return callers;
        if (!data.frames[frame].inlined && !data.name_of(frame).starts_with("std::")) break;
        at = callers;
    }
    return stack;
}

}  // namespace

Copier::Copier(const Data& from, Builder& to, StackRules rules)
    : from_(from),
      to_(to),
      rules_(std::move(rules)),
      strings_(from.strings.size(), not_copied),
      frames_(from.frames.size(), not_copied),
      threads_(from.threads.size(), not_copied),
      contexts_(from.contexts.size(), not_copied),
      stacks_(from.stacks.size(), {not_copied, not_copied}) {}

StringId Copier::string(StringId string) {
    return once(strings_[string], [&] { return to_.string(from_.strings[string]); });
}

FrameId Copier::frame(FrameId frame) {
    return once(frames_[frame], [&] {
        Function function = from_.function_of(frame);
        if (rules_.full_names && function.full_name != no_string) {
            function.name = std::exchange(function.full_name, no_string);
        }
        const auto renamed = rules_.renamed.find(from_.strings[function.name]);
        function.name = renamed != rules_.renamed.end() ? to_.string(renamed->second) : string(function.name);
        for (StringId* text : {&function.full_name, &function.file, &function.module}) *text = string(*text);
        Frame copy = from_.frames[frame];
        copy.function = to_.function(function);
        return to_.frame(copy);
    });
}

ThreadId Copier::thread(ThreadId thread) {
    return once(threads_[thread], [&] {
        Thread copy = from_.threads[thread];
        copy.name = string(copy.name);
        return to_.thread(copy);
    });
}

ContextId Copier::context(ContextId context) {
    return once(contexts_[context], [&] {
        Context copy = from_.contexts[context];
        for (StringId& step : copy.steps) step = string(step);
        for (auto& label : copy.labels) label = {string(label.first), string(label.second)};
        return to_.context(copy);
    });
}

// Adds the innermost frame of `original` to `copy`, by the rules.
StackId Copier::push(StackId copy, StackId original, StackId root) {
    if (rules_.keep_frame && !rules_.keep_frame(original)) return copy;
    const FrameId next = frame(from_.stacks[original].frame);
    if (rules_.collapse_recursion && copy != root) {
        const Data& data = to_.data();
        const Stack last = data.stacks[copy];
        if (data.function_of(last.frame).name == data.function_of(next).name) {
            return rules_.reverse ? copy : to_.stack(last.callers, next);
        }
    }
    return to_.stack(rules_.collapse_cycles ? before_cycle(to_.data(), copy, next) : copy, next);
}

StackId Copier::stack(StackId stack, StackId root) {
    if (stacks_[stack].root == root) return stacks_[stack].copy;
    StackId copy = root;
    if (rules_.reverse) {
        for (StackId at = stack; at != empty_stack; at = from_.stacks[at].callers) copy = push(copy, at, root);
        stacks_[stack] = {root, copy};
        return copy;
    }
    for (; stack != empty_stack && stacks_[stack].root != root; stack = from_.stacks[stack].callers) {
        pending_.push_back(stack);
    }
    if (stack != empty_stack) copy = stacks_[stack].copy;
    for (; !pending_.empty(); pending_.pop_back()) {
        const StackId original = pending_.back();
        copy = push(copy, original, root);
        stacks_[original] = {root, copy};
    }
    return copy;
}

Sample Copier::sample(Sample sample, StackId root) {
    const bool had_frames = sample.stack != empty_stack;
    sample.stack = stack(sample.stack, root);
    if (had_frames && sample.stack == root && !rules_.placeholder.empty()) {
        sample.stack = to_.stack(root, to_.named_frame(rules_.placeholder, Owner::marker));
    }
    sample.thread = thread(sample.thread);
    sample.context = context(sample.context);
    return sample;
}

StepRun Copier::step(StepRun run) {
    run.thread = thread(run.thread);
    run.context = context(run.context);
    return run;
}

std::optional<Ratio> ratio_among(std::optional<Ratio> ratio, std::span<const std::size_t> columns) {
    if (!ratio) return std::nullopt;
    for (std::size_t* metric : {&ratio->numerator, &ratio->denominator}) {
        *metric = static_cast<std::size_t>(std::ranges::find(columns, *metric) - columns.begin());
        if (*metric == columns.size()) return std::nullopt;
    }
    return ratio;
}

void copy_heading(const Data& from, Data& to) {
    to.title = from.title;
    to.name = from.name;
    to.trust = from.trust;
    to.comparison = from.comparison;
    to.start_time = from.start_time;
    to.duration = from.duration;
    to.iterations = from.iterations;
    to.timed = from.timed;
}

Data rewritten(const Data& data, const Rewrite& rewrite) {
    const std::vector<std::size_t> metrics =
        rewrite.metrics.empty() ? indexes_below(data.metrics.size()) : rewrite.metrics;
    std::vector<std::size_t> kept = indexes_below(data.samples.size());
    if (rewrite.keep_sample) std::erase_if(kept, std::not_fn(std::cref(rewrite.keep_sample)));

    Builder builder({});
    Data& copy = builder.data();
    copy_heading(data, copy);
    for (const std::size_t metric : metrics) copy.metrics.push_back(data.metrics[metric]);
    copy.ratio = ratio_among(data.ratio, metrics);
    copy.values.reserve(kept.size() * metrics.size());
    for (const std::size_t sample : kept) {
        for (const std::size_t metric : metrics) copy.values.push_back(data.value(sample, metric));
    }

    // One root at a time, so that the copier walks each stack once for each root.
    const std::vector<StackId> roots = root_stacks(data, kept, rewrite, builder);
    std::vector<std::size_t> order = indexes_below(kept.size());
    if (rewrite.roots) std::ranges::stable_sort(order, {}, [&](std::size_t i) { return roots[i]; });
    Copier copier(data, builder, rewrite.stacks);
    copy.samples.resize(kept.size());
    for (const std::size_t i : order) copy.samples[i] = copier.sample(data.samples[kept[i]], roots[i]);

    for (const StepRun& run : data.steps) {
        if (!rewrite.keep_step || rewrite.keep_step(run)) copy.steps.push_back(copier.step(run));
    }
    return std::move(builder).finish();
}

}  // namespace wick::model
