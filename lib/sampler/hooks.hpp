// wick stands in front of the few libc functions by which a host starts threads or could notice a profiler.
#pragma once

namespace wick::sampler {

// Call it at load time. Until then, and in a copy of wick that leaves the work to another, the hooks only pass calls
// on.
void activate();

// False where the host finds libc before wick: when it has loaded wick by dlopen, or through another library.
bool hooks_are_in_effect();

}  // namespace wick::sampler
