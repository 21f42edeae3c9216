// Messages for exceptions from users' callbacks, which may be of any type.
#pragma once

#include <string>

namespace wick::scope {

// For a `catch (...)` block. The message is never empty.
std::string describe_current_exception() noexcept;

}  // namespace wick::scope
