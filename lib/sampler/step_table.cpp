#include "sampler/step_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <optional>

#include "sampler/step_stack.hpp"

namespace wick::sampler {
namespace {

// In one round. Later runs are added to the last of their kind.
constexpr std::size_t single_runs = 1024;
constexpr std::size_t context_limit = 4096;

// Gives each step's ticket and the bytes up to its end, from the outermost on.
template <class Visit>
void for_each_step(const Slot& slot, Visit visit) {
    const std::uint32_t size = slot.context.size.load(std::memory_order_acquire);
    for (std::uint32_t offset = 0, end = 0; offset < size; offset = end) {
        const EntryHeader header = header_at(slot, offset);
        end = offset + header.entry_size();
        if (header.kind == EntryKind::step) visit(ticket_at(slot, offset), context_up_to(slot, end));
    }
}

}  // namespace

std::size_t StepTable::Hash::operator()(std::string_view bytes) const {
    return XXH3_64bits(bytes.data(), bytes.size());
}

void StepTable::read_open_steps() {
    knows_open_steps_ = true;
    for_each_step(slot, [&](std::uint64_t ticket, std::string_view) { open_.push_back({ticket, start_}); });
}

void StepTable::begin_step(std::uint64_t ticket, std::int64_t time) {
    const Stopwatch::Reading reading = stopwatch_.read(time);
    open_.push_back({ticket, time, reading.elapsed, 0, reading.running});
}

[[gnu::flatten]] void StepTable::end_step(std::uint64_t ticket, std::string_view context, std::int64_t time) {
    const auto step = std::ranges::find(open_.rbegin(), open_.rend(), ticket, &OpenStep::ticket);
    if (step == open_.rend()) return;
    const auto depth = open_.rend() - step - 1;
    book(static_cast<std::size_t>(depth), context, time, false);
    open_.erase(open_.begin() + depth);
}

[[gnu::noinline]] StepRun& StepTable::new_run(std::string_view context, std::int64_t start, bool is_partial) {
    const auto last = intern_context(
        context, last_runs_.size(), context_limit, booked_.has_lost_contexts,
        [&](std::string_view bytes) {
            const auto found = last_runs_.find(bytes);
            return found != last_runs_.end() ? std::optional(found) : std::nullopt;
        },
        [&](std::string_view bytes) { return last_runs_.emplace(booked_.contexts.emplace_back(bytes), no_run).first; });
    // A partial run never merges with others, since it is joined to its other parts later.
    if (is_partial) return booked_.runs.emplace_back(StepRun{.context = last->first, .start = start});
    if (last->second == no_run || booked_.runs.size() < single_runs) {
        booked_.runs.push_back({.context = last->first, .start = start});
        last.value() = booked_.runs.size() - 1;
    }
    return booked_.runs[last->second];
}

StepRun& StepTable::run_for(std::string_view context, std::int64_t start) {
    if (booked_.runs.size() >= single_runs) {
        const auto last = last_runs_.find(context);
        if (last != last_runs_.end() && last->second != no_run) return booked_.runs[last->second];
    }
    return new_run(context, start, false);
}

void StepTable::book(std::size_t depth, std::string_view context, std::int64_t time, bool is_open) {
    const OpenStep& step = open_[depth];
    const Stopwatch::Reading reading = stopwatch_.read(time);
    const std::int64_t duration = std::max<std::int64_t>(0, reading.elapsed - step.elapsed);
    if (duration == 0 && !step.began_running) return;
    if (depth > 0) open_[depth - 1].inner += duration;

    const bool is_partial = is_open || step.is_continuation;
    StepRun& run = is_partial ? new_run(context, step.start, true) : run_for(context, step.start);
    if (is_partial) [[unlikely]] {
        run.sequence_id = step.ticket;
        run.is_continuation = step.is_continuation;
        run.is_open = is_open;
    }
    run.end = time;
    run.duration += duration;
    run.self += std::max<std::int64_t>(0, duration - step.inner);
    ++run.count;
}

void StepTable::cut(std::int64_t time) {
    learn_open_steps();
    const Stopwatch::Reading reading = stopwatch_.read(time);
    for (std::size_t depth = open_.size(); depth-- > 0;) {
        OpenStep& step = open_[depth];
        for_each_step(slot, [&](std::uint64_t ticket, std::string_view context) {
            if (ticket == step.ticket) book(depth, context, time, true);
        });
        step = {step.ticket, time, reading.elapsed, 0, reading.running, true};
    }
}

void StepTable::harvest(Harvest& into) {
    booked_.has_overflowed = std::exchange(has_overflowed, false);
    last_runs_.clear();
    std::swap(booked_, into);
}

}  // namespace wick::sampler
