// The profiles that are saved when the process exits, unless they have ended by then.
#pragma once

#include <memory>

#include "scope/open_profile.hpp"

namespace wick::scope {

void finish_at_exit(std::shared_ptr<OpenProfile> profile);
void cancel_finish_at_exit(const std::shared_ptr<OpenProfile>& profile);

}  // namespace wick::scope
