// The continuous profiles of this process.
#pragma once

namespace wick::scope {

// Whether the program defines `wick_ignores_environment`.
bool is_environment_ignored();

// At load time, once the sampler is active. `wick::remote` starts its own feeds, so this only says if it is missing.
void feeds_from_environment();

}  // namespace wick::scope
