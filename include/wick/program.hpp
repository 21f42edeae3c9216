#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include <wick/continuous.hpp>
#include <wick/error.hpp>
#include <wick/export.hpp>
#include <wick/options.hpp>
#include <wick/recording.hpp>

namespace wick {

/// Thrown for a program that could not be started.
class WICK_API StartError : public Error {
public:
    /// `status` is what a shell would exit with.
    StartError(const std::string& message, int status) : Error(message), status_(status) {}

    /// 127 if the program was not found, and otherwise 126.
    [[nodiscard]] int status() const { return status_; }

private:
    int status_;
};

/// Who gets a `Program`'s profile. Each gets all of it.
struct Takers {
    std::vector<Feed> feeds = {};  ///< Opened before the program starts. Their last pieces come at the destruction.
    bool caller = true;            ///< Whether to gather for `take()` too, which is otherwise empty.
};

/// Another program, unchanged, profiled together with all that it forks and execs. This is `wick run`.
///
/// The calling thread stands in for the program: it blocks signals from construction to destruction, and `wait()`
/// passes on those that were sent to this process. If that thread dies, the program is killed.
class WICK_API Program {
public:
    /// Starts `command`, with this process's environment and descriptors. Throws `StartError` if it cannot be run,
    /// and `Error` for a bad option or for a program that cannot be profiled because it is static or setuid.
    explicit Program(const std::vector<std::string>& command, const Options& options = {}, const Takers& takers = {});
    Program(const Program&) = delete;             ///< It cannot be copied.
    Program& operator=(const Program&) = delete;  ///< It cannot be copied.

    /// Kills the program if it has not been waited for.
    ~Program();

    /// Waits for the program to end, and returns its status as `waitpid` gives it. Throws `Error` if the status is
    /// lost, as when another wait call has reaped the program. `take()` still works then.
    int wait();

    /// After `wait()`: waits for the processes that it has left running, or for a signal such as SIGINT.
    void wait_for_descendants();

    /// Gives what has arrived since the start or the last call. Any thread may call it.
    Recording take();

private:
    struct Inner;
    std::unique_ptr<Inner> inner_;
};

}  // namespace wick
