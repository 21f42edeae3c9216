// Verifies that the linker has applied --wrap to Google Benchmark's `State`.
#pragma once

namespace wick::integrations {

// Throws `Error`, with the cause and the remedy, unless each call that starts or stops the timer reaches its wrapper.
// A partly wrapped loop would give a profile with untimed code in it.
void check_wrappers();

}  // namespace wick::integrations
