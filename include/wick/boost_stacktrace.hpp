#pragma once

// For programs that hold stacks of Boost.Stacktrace. <wick/wick.hpp> does not include it.

#include <boost/stacktrace/stacktrace.hpp>
#include <cstdint>
#include <vector>

#include <wick/events.hpp>

namespace wick {

/// Records `stack` as an event. Its libraries must still be loaded. This allocates, unlike `Events::record`.
template <class Allocator>
void record(Events& events, const boost::stacktrace::basic_stacktrace<Allocator>& stack, std::uint64_t weight = 1) {
    std::vector<const void*> addresses;
    addresses.reserve(stack.size());
    for (const boost::stacktrace::frame& frame : stack) addresses.push_back(frame.address());
    events.record_stack(addresses.data(), addresses.size(), weight);
}

}  // namespace wick
