// A function as a module's file describes it, before it enters a profile.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wick::symbols {

struct Function {
    std::string name;       // Short. Empty if the file gives none.
    std::string full_name;  // May equal `name`.
    std::string_view file;
    std::uint32_t line = 0;
};

}  // namespace wick::symbols
