#include "scope/raw_profile.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "capture/walk.hpp"
#include "sampler/context.hpp"

namespace wick::scope {

RawProfile::RawProfile(sampler::Request asked, std::int64_t start_time)
    : request(std::move(asked)),
      start(start_time),
      end(start_time),
      trust{.clock = request.clock, .rate = request.rate} {}

std::size_t RawProfile::StackHash::operator()(const Stack& stack) const {
    const std::uint64_t mixed = (stack.place * 0x9e3779b97f4a7c15 + stack.callers) * 0xbf58476d1ce4e5b9;
    return mixed ^ (mixed >> 32);
}

std::uint32_t RawProfile::add_thread(Thread thread) {
    const auto index = static_cast<std::uint32_t>(threads.size());
    if (index >= thread_limit) {
        note("threads after the first 4,096 are merged by name");
        if (merged_threads_.size() >= thread_limit && !merged_threads_.contains({thread.program, thread.name}))
            return 0;
        const auto [found, is_new] = merged_threads_.try_emplace({thread.program, thread.name}, index);
        if (!is_new) return found->second;
        thread = {.name = thread.name, .program = thread.program, .ended = true};
    }
    threads.push_back(std::move(thread));
    return index;
}

void RawProfile::update_thread(std::uint32_t index, const std::string& name, bool ended) {
    if (threads[index].tid == 0) return;
    if (!name.empty()) threads[index].name = name;
    threads[index].ended = ended;
}

std::uint32_t RawProfile::extend(std::uint32_t callers, capture::Place place) {
    const auto [found, is_new] =
        stack_indexes_.try_emplace({callers, place}, static_cast<std::uint32_t>(stacks.size()));
    if (!is_new) return found->second;
    stacks.push_back({callers, place});
    const capture::ModuleId module = capture::module_of(place);
    if (module != capture::no_module && std::ranges::find(modules, module) == modules.end()) modules.push_back(module);
    return found->second;
}

std::uint32_t RawProfile::stack_of(const sampler::Sample& sample) {
    if (sample.gap != sampler::Gap::none)
        return extend(extend(0, unsampled), first_gap + static_cast<unsigned>(sample.gap));
    std::uint32_t stack = sample.whole ? 0 : extend(0, incomplete);
    for (std::size_t outer = sample.places.size(); outer > 0; --outer) {
        if (sample.cut && outer == capture::Trace::capacity / 2) stack = extend(stack, frames_cut);
        const capture::Place place = sample.places[outer - 1];
        if (stacks.size() >= frame_limit && !stack_indexes_.contains({stack, place})) {
            note("stacks that were new after the first million frames end in [too many stacks]");
            return extend(stack, too_many_stacks);
        }
        stack = extend(stack, place);
    }
    return stack;
}

std::uint32_t RawProfile::context_of(std::string_view bytes) {
    if (bytes.empty()) return 0;
    bool lost = false;
    const std::uint32_t index = sampler::intern_context(
        bytes, contexts.size(), context_limit, lost,
        [&](std::string_view wanted) {
            const auto found = contexts.find(wanted);
            return found != contexts.end() ? std::optional(found->second) : std::nullopt;
        },
        [&](std::string_view added) { return contexts.emplace(added, contexts.size()).first->second; });
    if (lost) note(sampler::too_many_contexts_note);
    return index;
}

void RawProfile::add_step(const sampler::StepRun& run, std::uint32_t thread) {
    Timeline::Entry entry{.time = run.start,
                          .length = run.end - run.start,
                          .value = run.duration,
                          .self = run.self,
                          .hits = run.count,
                          .context = context_of(run.context),
                          .thread = thread,
                          .is_continuation = run.is_continuation};
    const pid_t tid = threads[thread].tid;
    const auto open_run = run.is_continuation ? open_runs_.find({run.start, tid, run.sequence_id}) : open_runs_.end();
    if (open_run != open_runs_.end()) {
        const Timeline::Entry& first_part = open_run->second;
        entry.time = first_part.time;
        entry.length += first_part.length;
        entry.value += first_part.value;
        entry.self += first_part.self;
        entry.is_continuation = first_part.is_continuation;
        open_runs_.erase(open_run);
    }
    if (!run.is_open || !open_runs_.try_emplace({run.end, tid, run.sequence_id}, entry).second) steps.add(entry);
    // A process that exits inside a step never continues it, so the oldest open run is the one to close.
    if (open_runs_.size() > open_run_limit) steps.add(open_runs_.extract(open_runs_.begin()).mapped());
}

void RawProfile::add(const sampler::Sample& sample, std::uint32_t thread) {
    const std::int64_t length = request.metrics[sample.metric] == sampler::time_metric ? sample.value : 0;
    timeline.add({.time = sample.time - length,
                  .length = length,
                  .value = sample.value,
                  .hits = sample.hits,
                  .stack = stack_of(sample),
                  .context = context_of(sample.context),
                  .thread = thread,
                  .state = sample.state,
                  .metric = sample.metric});
    if (sample.metric != 0) return;
    total_ += static_cast<double>(sample.value);
    if (sample.gap != sampler::Gap::none) return;
    with_stack_ += static_cast<double>(sample.value);
    trust.samples += sample.hits;
    trust.cut += sample.cut ? sample.hits : 0;
    trust.incomplete += sample.whole ? 0 : sample.hits;
}

void RawProfile::add(const sampler::Progress& progress) {
    end = std::max(end, progress.time);
    trust.used += std::chrono::nanoseconds(progress.used);
    trust.dropped += progress.dropped;
}

void RawProfile::add_unsampled(sampler::Gap gap, std::int64_t time, std::int64_t amount) {
    add(sampler::Progress{.time = time, .used = amount});
    unsampled_[gap] += amount;
    unsampled_end_times_[gap] = time;
}

void RawProfile::note(std::string_view text) {
    if (std::ranges::find(trust.notes, text) == trust.notes.end()) trust.notes.emplace_back(text);
}

void RawProfile::close() {
    for (const auto& [key, entry] : std::exchange(open_runs_, {})) steps.add(entry);
    const auto used = static_cast<double>(trust.used.count());
    if (request.metrics.front() != sampler::time_metric) {
        double counted = used;
        for (const auto& [gap, amount] : unsampled_) counted -= static_cast<double>(amount);
        trust.sampled = std::chrono::nanoseconds(total_ > 0 ? std::llround(counted * with_stack_ / total_) : 0);
        return;
    }
    trust.sampled = std::chrono::nanoseconds(std::llround(with_stack_));
    const auto period = static_cast<double>(request.period());
    const auto add_box = [&](sampler::Gap gap, double amount) {
        const std::int64_t periods = std::llround(amount / period);
        const std::int64_t time = unsampled_end_times_.try_emplace(gap, end).first->second;
        if (periods > 0) add({.time = time, .value = periods * request.period(), .gap = gap}, 0);
    };
    for (const auto& [gap, amount] : unsampled_) add_box(gap, static_cast<double>(amount));
    const double missing = used - total_ - surplus_;
    if (missing > std::max(2 * period, used / 100)) add_box(sampler::Gap::too_brief, missing);
    surplus_ = std::clamp(surplus_ + total_ - used, 0.0, 20 * period);
}

RawProfile RawProfile::cut() {
    close();
    RawProfile next(request, end);
    next.surplus_ = surplus_;
    return std::exchange(*this, std::move(next));
}

}  // namespace wick::scope
