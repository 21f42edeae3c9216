#include "symbols/die_tree.hpp"

#include <dwarf.h>

#include <algorithm>

namespace wick::symbols {

Dwarf_Word number_of(Dwarf_Die die, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(&die, attribute, &found), &number) == 0 ? number : 0;
}

std::optional<Dwarf_Die> follow(Dwarf_Die die, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Die target;
    if (dwarf_formref_die(dwarf_attr(&die, attribute, &found), &target) == nullptr) return std::nullopt;
    return target;
}

std::span<void* const> DieTree::children(const Dwarf_Die& die) {
    if (!children_.contains(die.addr)) list_children(die);
    return children_[die.addr];
}

// Clang records no siblings, so stepping over a namespace reads all that is in it. Its children are listed on the way.
void DieTree::list_children(Dwarf_Die die) {
    std::vector<std::vector<void*>*> lists{&children_[die.addr]};
    Dwarf_Die child;
    if (dwarf_child(&die, &child) != 0) return;
    for (const void* previous = nullptr; child.addr > previous;) {
        previous = child.addr;
        lists.back()->push_back(child.addr);
        Dwarf_Die next{};
        if (dwarf_tag(&child) == DW_TAG_namespace && !children_.contains(child.addr) &&
            dwarf_child(&child, &next) == 0) {
            lists.push_back(&children_[child.addr]);
            child = next;
            continue;
        }
        // After the last child, libdw gives the place of the one-byte entry that ends the list.
        for (int status = dwarf_siblingof(&child, &next); status != 0;
             status = dwarf_tag(&next) == DW_TAG_invalid ? 1 : 0) {
            lists.pop_back();
            if (status < 0 || next.addr == nullptr || lists.empty()) return;
            next = die_at(static_cast<char*>(next.addr) + 1, die);
        }
        child = next;
    }
}

std::optional<Dwarf_Die> DieTree::parent(Dwarf_Die die) {
    Dwarf_Die unit;
    if (dwarf_diecu(&die, &unit, nullptr, nullptr) == nullptr) return std::nullopt;
    // An entry lies after its ancestors, and before their next siblings.
    for (std::optional<Dwarf_Die> ancestor;;) {
        const auto places = children(ancestor.value_or(unit));
        const auto next = std::ranges::upper_bound(places, die.addr);
        if (next == places.begin()) return std::nullopt;
        if (next[-1] == die.addr) return ancestor;
        ancestor = die_at(next[-1], die);
    }
}

}  // namespace wick::symbols
