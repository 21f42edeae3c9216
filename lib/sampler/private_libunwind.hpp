// libunwind keeps locks, caches and a pipe's descriptor numbers in globals, and exports functions that can replace the
// exception runtime. So wick loads a copy into a link-map namespace of its own, where no host, hook or sanitizer
// can see it.
#pragma once

namespace wick::sampler {

// Fills `capture::libunwind`. It takes the loader's lock, so call it at load time.
void load_private_libunwind();

// Throws `Error` with the loader's message if that failed.
void check_libunwind_is_loaded();

}  // namespace wick::sampler
