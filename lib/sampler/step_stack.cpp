#include "sampler/step_stack.hpp"

#include <mutex>
#include <optional>
#include <utility>

#include "os/own_thread.hpp"
#include "sampler/step_log.hpp"

namespace wick::sampler {
namespace {

// It never cuts a UTF-8 character in two.
std::string_view shortened(std::string_view text) {
    std::size_t size = detail::longest_name;
    if (text.size() <= size) return text;
    while (size > 0 && (text[size] & 0xc0) == 0x80) --size;
    return text.substr(0, size);
}

// Only the slot's own thread may move entries.
void take_out_ended_entries(Slot& slot) {
    slot.steps.has_ended_entries = false;
    const std::uint32_t size = slot.context.size.load(std::memory_order_relaxed);
    std::uint32_t kept = 0;
    for (std::uint32_t offset = 0, length = 0; offset < size; offset += length) {
        const EntryHeader header = header_at(slot, offset);
        length = header.entry_size();
        if (header.kind == EntryKind::ended) continue;
        if (kept != offset) {
            slot.context.size = kept;
            std::memmove(&slot.context.words[kept / 8], &slot.context.words[offset / 8], length);
            slot.context.tickets[kept / 8] = slot.context.tickets[offset / 8].exchange(0);
        }
        kept += length;
    }
    slot.context.size.store(kept, std::memory_order_release);
}

inline void tidy_own(Slot& slot) {
    if (slot.steps.has_ended_entries) take_out_ended_entries(slot);
    if (slot.steps.tables == nullptr) change_mode(slot.context, StepMode::locked, StepMode::plain);
}

template <class Visit>
void for_each_table(const Slot& slot, Visit visit) {
    try {
        for (StepTable* table = slot.steps.tables; table != nullptr; table = table->next) visit(*table);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the run is lost, and the program goes on.
    }
}

// Where the entry lies now. It is gone if its thread has ended.
std::optional<std::uint32_t> find_entry(const Slot& slot, std::uint64_t ticket) {
    const std::uint32_t size = slot.context.size.load(std::memory_order_acquire);
    for (std::uint32_t offset = 0; offset < size; offset += header_at(slot, offset).entry_size()) {
        if (ticket_at(slot, offset) == ticket) return offset;
    }
    return {};
}

}  // namespace

std::string copy_own_context() {
    Slot* slot = own_slot();
    if (slot == nullptr || InsideSteps::is_set()) return {};
    const InsideSteps inside;
    const std::lock_guard lock(slot->steps);
    return ContextView(context_up_to(*slot, slot->context.size)).bytes();
}

}  // namespace wick::sampler

namespace wick::detail {

using namespace sampler;

Entry push_locked(EntryKind kind, std::string_view key, std::string_view text) noexcept {
    Entry entry{};
    if (os::acting_for_wick || InsideSteps::is_set()) return entry;
    if ((key.size() | text.size()) > longest_name && kind != EntryKind::carried) [[unlikely]] {
        key = shortened(key);
        text = shortened(text);
    }
    const InsideSteps inside;
    Slot* slot = own_slot();
    if (slot == nullptr || slot->context.mode.load(std::memory_order_relaxed) == StepMode::unused) {
        slot = adopt_this_thread();
        if (slot == nullptr) return entry;
        StepLog::enlist(*slot);
    }
    const std::lock_guard lock(slot->steps);
    tidy_own(*slot);
    for_each_table(*slot, [](StepTable& table) { table.learn_open_steps(); });
    if (!slot->context.append(kind, key, text, entry)) {
        for_each_table(*slot, [](StepTable& table) { table.has_overflowed = true; });
    } else if (kind == EntryKind::step && slot->steps.tables != nullptr) {
        const std::int64_t time = slot->steps.clock.now();
        for_each_table(*slot, [&](StepTable& table) { table.begin_step(entry.ticket, time); });
    }
    return entry;
}

void pop_locked(StepStack* stack, std::uint64_t ticket, std::uint32_t begin, std::uint32_t end) noexcept {
    if (stack == nullptr) return;
    Slot& slot = *static_cast<Slot*>(static_cast<capture::ThreadSlot*>(stack->slot));
    const bool is_own = &slot == own_slot();
    const InsideSteps inside;
    // In the child of a fork, or on a thread that has taken over the slot.
    if (is_own && slot.context.mode.load(std::memory_order_relaxed) == StepMode::unused) StepLog::enlist(slot);

    const std::lock_guard lock(slot.steps);
    const bool is_last = is_own && slot.context.ends_with({stack, ticket, begin, end});
    const std::optional<std::uint32_t> offset = is_last ? begin : find_entry(slot, ticket);
    if (!offset) return;
    EntryHeader header = header_at(slot, *offset);
    const std::int64_t time =
        header.kind == EntryKind::step && slot.steps.tables != nullptr ? slot.steps.clock.now() : 0;
    for_each_table(slot, [&](StepTable& table) {
        table.learn_open_steps();
        if (time != 0) table.end_step(ticket, context_up_to(slot, *offset + header.entry_size()), time);
    });

    if (is_last) {
        slot.context.size.store(*offset, std::memory_order_release);
    } else {
        header.kind = EntryKind::ended;
        std::atomic_ref(slot.context.words[*offset / 8]).store(std::bit_cast<std::uint64_t>(header));
        slot.steps.has_ended_entries = true;
        change_mode(slot.context, StepMode::plain, StepMode::locked);
    }
    if (is_own) tidy_own(slot);
}

}  // namespace wick::detail
