// The one sampler of the process, which all profiles share. Its thread and its timers exist only while one is open.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

namespace wick::sampler {

class Subscription;

// At load time.
void prepare_sampler();

// Makes `capture::find_mapping` usable with no profile open. Throws `Error` without memory.
void prepare_places();

// Returns once the profile's threads are being sampled. Throws `Error` if they cannot be.
void subscribe(Subscription& subscription);

// Gives the sink all that was sampled up to now, and then runs `take` with the sampler's lock held.
void catch_up(Subscription& subscription, const std::function<void()>& take);

// Gives the sink the rest of its samples, and then no more. It does nothing in the child of a fork.
void unsubscribe(Subscription& subscription);

// Has the collector run an urgent round, and waits for that, though not for long. Safe in a signal handler.
void flush();

// Profiles do not live on in the child of a fork. This has `restart` called on the child's own collector, where it
// can open new ones, which then count from the fork.
void restart_in_children(void (*restart)());

// Nothing if there is no collector. One that is only starting gives 0, or the id of the one before it.
std::optional<pid_t> collector_tid();

// Ends the collector's thread for a moment. False, with nothing to undo, if there was none.
bool park_collector();
void unpark_collector();

}  // namespace wick::sampler
