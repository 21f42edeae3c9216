#include "sampler/step_log.hpp"

#include <mutex>

#include "os/per_process.hpp"
#include "sampler/context.hpp"
#include "sampler/watched.hpp"

namespace wick::sampler {
namespace {

struct Logs {
    std::mutex mutex;  // It guards each log's list of tables too.
    std::vector<StepLog*> open;
};
os::PerProcess<Logs> logs;

// With the lock of the slot's steps. The slot's next thread may have done it already.
void detach(StepTable& table) {
    StepTable** link = &table.slot.steps.tables;
    while (*link != nullptr && *link != &table) link = &(*link)->next;
    if (*link != nullptr) *link = table.next;
}

}  // namespace

void StepLog::attach(Slot& slot) {
    if (serial_ != 0 && serial_ != slot.serial) return;
    const std::lock_guard lock(slot.steps);
    StepTable& table = *tables_.emplace_back(std::make_unique<StepTable>(slot, stopwatch_, start_));
    table.next = std::exchange(slot.steps.tables, &table);
    change_mode(slot.context, StepMode::plain, StepMode::locked);
}

void StepLog::enlist(Slot& slot) noexcept {
    any_steps = true;
    detail::own_stack = &slot.context;
    const std::lock_guard lock(logs->mutex);
    slot.steps.lock();
    slot.steps.tables = nullptr;
    slot.context.mode = StepMode::locked;
    slot.steps.unlock();
    try {
        for (StepLog* log : logs->open) log->attach(slot);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): its samples still carry its steps.
    }
}

void StepLog::open(std::uint32_t serial, std::int64_t start) {
    serial_ = serial;
    start_ = start;
    stopwatch_.start(start);
    const InsideSteps inside;
    const std::lock_guard lock(logs->mutex);
    logs->open.push_back(this);
    if (!any_steps) return;
    for_each_slot([&](Slot& slot) {
        if (slot.context.mode != StepMode::unused) attach(slot);
    });
}

void StepLog::deliver(Sink& sink, const std::map<std::uint32_t, Watched>& threads, bool cut) {
    const InsideSteps inside;
    const std::lock_guard lock(logs->mutex);
    for (std::size_t index = tables_.size(); index-- > 0;) {
        StepTable& table = *tables_[index];
        StepTable::Harvest harvest;
        std::unique_lock slot_lock(table.slot.steps);
        const bool has_ended = table.slot.serial != table.serial;
        if (cut && !has_ended) table.cut(capture::now());
        table.harvest(harvest);
        if (has_ended) detach(table);
        slot_lock.unlock();

        const auto watched = threads.find(table.serial);
        const Thread thread = watched != threads.end() ? watched->second.info : Thread{table.serial, table.tid};
        if (has_ended) {
            std::swap(tables_[index], tables_.back());
            tables_.pop_back();
        }
        for (const StepRun& run : harvest.runs) sink.step(run, thread);
        if (harvest.has_overflowed) sink.note("steps and labels beyond 2 KiB on one thread are left out");
        if (harvest.has_lost_contexts) sink.note(too_many_contexts_note);
    }
}

void StepLog::close() noexcept {
    const InsideSteps inside;
    const std::lock_guard lock(logs->mutex);
    std::erase(logs->open, this);
    for (const auto& table : tables_) {
        const std::lock_guard slot_lock(table->slot.steps);
        detach(*table);
    }
    tables_.clear();
}

}  // namespace wick::sampler
