// The changes to a thread's steps and labels that need its lock. <wick/step_stack.hpp> has the others.
#pragma once

#include "sampler/context.hpp"
#include "sampler/slot.hpp"

namespace wick::sampler {

inline EntryHeader header_at(const Slot& slot, std::uint32_t offset) {
    return std::bit_cast<EntryHeader>(slot.context.words[offset / 8]);
}

inline std::uint64_t ticket_at(const Slot& slot, std::uint32_t offset) {
    return slot.context.tickets[offset / 8].load(std::memory_order_relaxed);
}

inline std::string_view context_up_to(const Slot& slot, std::uint32_t end) {
    return {reinterpret_cast<const char*>(slot.context.words.data()), end};
}

// The calling thread's steps and labels, as the text of a carried entry.
std::string copy_own_context();

}  // namespace wick::sampler
