// The loader's table of libraries with thread-local data, from which `pthread_create` sets up a thread.
#pragma once

namespace wick::os {

// It takes the loader's lock, so call it at load time.
void find_tls_table();

// For the child of a fork, while it has one thread. A `dlopen` or `dlclose` on another of the parent's threads may have
// been halfway through the table, and glibc ends a process that then starts a thread.
bool tls_table_is_torn();

}  // namespace wick::os
