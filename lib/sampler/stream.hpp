// Sends this process's samples to `wick run` as they come, so that they outlive it however it ends.
#pragma once

// Both are exported, so that the preloaded library can leave the work to a program's own copy of wick.
extern "C" {

// At load time. It does nothing with a bad invitation.
[[gnu::visibility("default")]] void wick_join_run(const char* invitation);

// Before the process ends or is replaced. Safe in a signal handler.
[[gnu::visibility("default")]] void wick_flush_run();
}
