// A listening socket, and a thread for each connection. None of their descriptors is in the host's table.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include <wick/background.hpp>

#include "address.hpp"

namespace wick::remote {

class Port {
public:
    // It throws nothing.
    using Handler = std::function<void(int socket)>;

    // Returns once it listens, with the port's number in `address`, or throws `Error`.
    Port(Address& address, Handler serve);
    Port(const Port&) = delete;
    Port& operator=(const Port&) = delete;

    // Each connection reads an end of file, and has a moment to answer before it is cut.
    ~Port();

private:
    void run(Address& address);
    void accept_all(int listener);

    Handler serve_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<int> error_;  // Set once it listens or has failed.
    bool closing_ = false;
    std::optional<Background> thread_;
};

}  // namespace wick::remote
