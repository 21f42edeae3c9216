// Hooks on the calls that would go wrong beside wick's collector, which ends for as long as they take.
#pragma once

namespace wick::sampler {

// At load time.
void prepare_lone_calls();

}  // namespace wick::sampler
