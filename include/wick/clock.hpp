#pragma once

#include <cstdint>

namespace wick {

/// The kind of time that a profile measures.
enum class Clock : std::uint8_t {
    cpu,   ///< Time on a processor, in the program or in the kernel on its behalf.
    wall,  ///< Each thread's elapsed time, whether it runs or waits.
};

/// What a thread was doing when it was sampled. On the CPU clock it is always `running`.
enum class State : std::uint8_t {
    running,   ///< On a processor.
    runnable,  ///< Waiting for a processor.
    lock,      ///< Waiting for a mutex, a condition, a thread or a child process.
    io,        ///< Waiting for a file, a socket or a page.
    sleep,     ///< Waiting for time to pass, or for a signal.
};

}  // namespace wick
