// Gets rules from libunwind. Its accessors are ours, so it never takes the loader's lock and every read is checked.
// It takes one lock of its own, always with signals blocked, which only a fork could leave held.
#pragma once

#include "capture/modules.hpp"
#include "capture/rule.hpp"

namespace wick::capture {

// False if libunwind may not be entered now. Code without a rule gets one of the kind `none`.
bool find_rule(const Mapping& mapping, std::uint64_t address, Memory& memory, RuleRange& range);

// Between the first two calls, no other thread is inside libunwind. The child calls the last instead of the second.
void close_rule_finder_for_fork();
void open_rule_finder_in_parent();
void open_rule_finder_in_child();

}  // namespace wick::capture
