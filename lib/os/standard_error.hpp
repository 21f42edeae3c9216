// The host's standard error, as the destination of wick's messages.
#pragma once

#include <string_view>

namespace wick::os {

// Records which file descriptor 2 is. Call it at load time.
void record_standard_error();

// Writes `text` to descriptor 2. It writes nothing if that descriptor may now be one of the host's data files or
// sockets, if it stays full, or on a thread that has a descriptor table of its own. It raises no SIGPIPE and is no
// cancellation point.
void write_standard_error(std::string_view text);

}  // namespace wick::os
