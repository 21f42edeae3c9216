// From a raw profile to a recording. It reads files, so it is for wick's own threads.
#pragma once

#include <string>
#include <vector>

#include <wick/recording.hpp>

#include "scope/module_table.hpp"
#include "scope/raw_profile.hpp"

namespace wick::scope {

// Where a title and a name come from.
struct Origin {
    std::string name;
    std::string title;                   // If empty, the name.
    std::vector<capture::Place> places;  // If there is no name: the calls that opened the profile, innermost first.
    bool process_roots = true;           // Pieces have none, so that their stacks match whichever processes ran.
};

Recording name_profile(RawProfile&& raw, ModuleTable& modules, const Origin& origin);

}  // namespace wick::scope
