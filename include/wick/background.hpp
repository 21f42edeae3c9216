#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <wick/export.hpp>

namespace wick {

/// A thread that the program cannot notice, for code that extends wick. It blocks every signal, its time is in no
/// profile, and it does not keep the process alive. It has none of the program's descriptors: its standard
/// streams discard what is written, and the descriptors that it opens are shared only with the `Background` threads
/// that it starts. It does not exist in the child of a fork.
class WICK_API Background {
public:
    /// Starts `work`, or throws `Error`.
    explicit Background(std::function<void()> work);
    Background(const Background&) = delete;             ///< It cannot be copied.
    Background& operator=(const Background&) = delete;  ///< It cannot be copied.

    /// Waits for the work to end, and drops what it threw.
    ~Background();

    /// Waits for the work to end, and throws what it threw.
    void join();

private:
    struct Inner;
    std::unique_ptr<Inner> inner_;
};

/// Prints "wick: MESSAGE" on standard error, with no SIGPIPE. It prints nothing from a `Background` thread, if that
/// stays a full pipe, or if the program has since put anything but a file that is open for appending in the place of
/// standard error.
WICK_API void notify(std::string_view message) noexcept;

}  // namespace wick
