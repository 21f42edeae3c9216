// The last minutes' pieces of a process and of all that it forks, in memory that they share. Any of them may be the
// one that serves, and any may be killed at any moment.
#pragma once

#include <chrono>
#include <vector>

#include <wick/continuous.hpp>

namespace wick::remote {

// Each member throws `Error`.
class History {
public:
    using Time = std::chrono::steady_clock::time_point;

    static constexpr std::chrono::seconds length{300};

    History();
    History(const History&) = delete;
    History& operator=(const History&) = delete;
    ~History();

    void add(const Piece& piece);

    // Whether each process that is still heard from has added a piece that ends after `time`.
    [[nodiscard]] bool is_past(Time time) const;

    struct Stretch {
        std::vector<Recording> pieces;
        bool whole = true;  // False if its start has had to make room.
    };

    // The pieces that end after `from`, and not after `to`.
    [[nodiscard]] Stretch between(Time from, Time to) const;

private:
    struct Ring;
    Ring* ring_;
};

}  // namespace wick::remote
