#include "scope/call_stack.hpp"

#include <boost/stacktrace/stacktrace.hpp>

#include "sampler/sampler.hpp"

namespace wick::scope {

std::vector<capture::Place> call_stack(std::size_t limit) {
    constexpr std::size_t own_frames = 4;
    sampler::prepare_places();
    capture::Memory memory;
    const capture::Mapping own = capture::find_mapping(reinterpret_cast<std::uint64_t>(&call_stack), memory);
    capture::Mapping mapping;
    std::vector<capture::Place> places;
    for (const boost::stacktrace::frame& frame : boost::stacktrace::stacktrace(0, own_frames + limit)) {
        const std::uint64_t address = reinterpret_cast<std::uint64_t>(frame.address()) - 1;
        if ((places.empty() && own.holds(address)) || places.size() == limit) continue;
        if (!mapping.holds(address)) mapping = capture::find_mapping(address, memory);
        places.push_back(mapping.place_of(address));
    }
    return places;
}

}  // namespace wick::scope
