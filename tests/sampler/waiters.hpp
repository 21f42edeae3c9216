// Functions that block a few calls deep. waiters.cpp is built once for each way of keeping frames.
#pragma once

#include <functional>

namespace wick::test {

using Wait = std::function<void()>;

// Each runs `wait` under `outer`, `middle` and `inner` in its own namespace.
namespace unoptimised {
void outer(const Wait& wait);
}
namespace optimised {
void outer(const Wait& wait);
}
namespace with_frame_pointers {
void outer(const Wait& wait);
}

}  // namespace wick::test
