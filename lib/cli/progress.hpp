#pragma once

#include <string>
#include <thread>

namespace wick::cli {

// Once the command has run for a second, shows what it is doing on a line of standard error, if that is a terminal.
// The line is wiped when this ends, so print nothing until then.
class Progress {
public:
    explicit Progress(const std::string& activity);

private:
    std::jthread thread_;
};

template <class Work>
auto with_progress(const std::string& activity, const Work& work) {
    const Progress progress(activity);
    return work();
}

}  // namespace wick::cli
