// Moves about the tree of DWARF entries (DIEs), where libdw only steps to a child or a sibling.
#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace wick::symbols {

template <class Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
    Dwarf_Die child;
    if (dwarf_child(&parent, &child) != 0) return;
    for (const void* previous = nullptr; child.addr > previous;) {
        previous = child.addr;
        visit(child);
        if (dwarf_siblingof(&child, &child) != 0) return;
    }
}

// The entry's own attribute, or 0.
Dwarf_Word number_of(Dwarf_Die die, unsigned attribute);

// The entry that one of its own attributes refers to.
std::optional<Dwarf_Die> follow(Dwarf_Die die, unsigned attribute);

// The entry at `place` in the unit of `relative`.
inline Dwarf_Die die_at(void* place, const Dwarf_Die& relative) { return {.addr = place, .cu = relative.cu}; }

class DieTree {
public:
    // Their places, in rising order. They are listed once.
    std::span<void* const> children(const Dwarf_Die& die);

    // Nothing for an entry at the top of its unit.
    std::optional<Dwarf_Die> parent(Dwarf_Die die);

private:
    void list_children(Dwarf_Die die);

    std::unordered_map<const void*, std::vector<void*>> children_;
};

}  // namespace wick::symbols
